"""Panels of words and numbers: working, tables and diagrams."""
