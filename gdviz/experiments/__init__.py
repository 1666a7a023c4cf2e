"""Problems, and the runs that are recorded on them. All descending starts here."""
