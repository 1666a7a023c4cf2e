"""A training run with any number of parameters: recording it, and a plane through it."""
