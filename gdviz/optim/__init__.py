"""Gradient descent on models and functions, in NumPy alone."""
