"""Panels for a classifier with a score for each class."""
