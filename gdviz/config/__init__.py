"""What was asked for: settings and their parsers, the resolver, recipes, and the catalogue of scenes."""
