"""The command line. Nothing else prints."""

from gdviz.cli.commands import main

__all__ = ["main"]
