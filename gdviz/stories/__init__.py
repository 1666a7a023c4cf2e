"""What may truly be said of a study, and the further runs that some scenes compare it with."""
