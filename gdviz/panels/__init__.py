"""The parts of the picture, and how they share a frame."""
