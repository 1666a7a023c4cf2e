"""The errors that bad input raises."""

from collections.abc import Iterable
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
