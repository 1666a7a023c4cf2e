"""The functions that a program calls, `descend`, `render` and `plot`, and the command `play`."""
