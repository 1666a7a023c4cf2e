"""The error that bad input raises, and phrases for its messages."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches


class GdvizError(Exception):
    """Bad input. The message names the cause and the cure."""

    answer: Sequence[str] = ()
    """For a question, the flags of its likeliest answer, if they can be added to the command as it is."""


def as_typed(words: Iterable[str]) -> str:
    """For a shell. Double quotes serve on Windows too, so they are used where nothing in them is special."""

    def quoted(word: str) -> str:
        if re.fullmatch(r"[\w@+=:,./-]+", word) or (os.name == "nt" and re.fullmatch(r"[\w:.\\-]+", word)):
            return word
        return shlex.quote(word) if os.name != "nt" and re.search(r'["$`\\!]', word) else f'"{word}"'

    return " ".join(map(quoted, words))


def question(
    doubt: str, answers: Mapping[str, Sequence[str]], *, suggests_the_first: bool = False
) -> GdvizError:
    """An error that shows each reading, with the flags to paste for it."""
    lines = (f"  {as_typed(flags)}    {reading}" for reading, flags in answers.items())
    error = GdvizError("\n".join([f"{doubt} Give{' one of' if len(answers) > 1 else ''}:", *lines]))
    error.answer = next(iter(answers.values())) if suggests_the_first else ()
    return error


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
