"""A film as a talk that plays one beat and waits: for a browser, for PowerPoint, or on paper."""
