"""Curves, classes, weights and networks."""
