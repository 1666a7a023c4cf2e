"""Panels that chart a quantity of the run."""
