"""Panels that draw the loss over its parameters."""
