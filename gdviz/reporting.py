"""How work reports to whoever asked for it. Only the command line prints."""

from collections.abc import Callable

Tell = Callable[[str], None]
"""It gets each note as soon as that is known."""
Advance = Callable[[int, int], None]
"""It gets how much is done, and of how much."""


def ignore(*_: object) -> None:
    """In place of either."""
