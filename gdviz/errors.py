"""The error that bad input raises, and phrases for its messages."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class GdvizError(Exception):
    """Bad input. The message names the cause and the cure."""


def nearest(word: str, known: Iterable[str]) -> str:
    """The known word that is most like this one, however little."""
    return get_close_matches(word.lower(), sorted(known), n=1, cutoff=0)[0]


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or all of them when none is near."""
    choices = list(known)
    if near := get_close_matches(word.lower(), choices, n=1):
        return f"Did you mean '{near[0]}'?"
    return f"Choose from {', '.join(choices)}."


def listed(names: Sequence[object], most: int) -> str:
    """The first few, for a message: "a, b and 3 more"."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + more
