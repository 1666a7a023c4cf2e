"""Formulas as people type them. They are read into a tree by gdviz's own parser, and never run as Python."""
