"""The playground: one page on which a reader changes a run, and sees at once what it does."""
