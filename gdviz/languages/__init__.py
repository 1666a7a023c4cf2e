"""The words that gdviz shows and says: English, and a catalogue for each other language."""
