"""Accuracy, time and memory of the methods, of refinement and of crops."""
