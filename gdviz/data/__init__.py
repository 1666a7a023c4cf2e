"""Where the data comes from: built-in sets and the user's tables."""
