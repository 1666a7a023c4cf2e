"""The sound of a script: a voice model's, or the teacher's own recordings."""
