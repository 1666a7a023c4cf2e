"""An exercise for each student, with a worked key."""
