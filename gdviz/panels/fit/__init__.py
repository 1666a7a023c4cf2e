"""Panels that draw the data and the model that is fitted to it."""
