"""What may truly be said of a run, and how it is written in each language."""
