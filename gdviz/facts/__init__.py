"""What is true of a run, worked out from its trace. Nothing here has words or draws."""
