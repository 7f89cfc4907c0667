"""Clicks, boxes and their times."""
