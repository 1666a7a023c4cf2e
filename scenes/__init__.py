"""The built-in scenes, one a file. Installed as `gdviz.scenes`."""
