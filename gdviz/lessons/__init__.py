"""Lesson files, and building them into one video. The built-in lessons are the TOML files here."""
