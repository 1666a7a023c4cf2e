"""The errors that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class GdvizError(Exception):
    """Bad input. The message names the cause and the cure."""


class Misfit(GdvizError):
    """Settings that are sound, but cannot take effect here. A lesson then keeps them from this scene."""

    def __init__(self, message: str, *settings: str) -> None:
        super().__init__(message)
        self.settings = settings


class NoEffect(Misfit):
    """Settings that have nothing to act on, so that leaving them out changes nothing else."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or all of them when none is near."""
    choices = list(known)
    if near := get_close_matches(word.lower(), choices, n=1):
        return f"Did you mean '{near[0]}'?"
    return f"Choose from {', '.join(choices)}."
