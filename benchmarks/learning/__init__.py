"""Accuracy and time of `learn`."""
