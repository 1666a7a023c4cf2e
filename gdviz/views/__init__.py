"""Panels that draw a run, and the camera that paints them."""
