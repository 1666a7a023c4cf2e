"""A scene's beats with their words and times, and the state of each frame. It needs no Manim."""
