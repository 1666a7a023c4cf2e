"""Gradient descent on linear models, in NumPy alone."""
