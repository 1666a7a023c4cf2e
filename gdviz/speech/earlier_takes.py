"""Whether a recording that was made for an earlier release's wording of a line is still true of the run."""

import re
from collections.abc import Iterable

from gdviz.languages.aloud import pronunciation
from gdviz.languages.catalogue import english_entries
from gdviz.languages.grammar import pairs_in
from gdviz.languages.language import Language
from gdviz.languages.number_words import numbers_among, spelled_out

_MOST_IN_PLAIN_SPEECH = 5
"""Lines count things up to this, as in "four things" and "theta two", whatever the run."""


def is_still_true(recorded: str, present: str, true_numbers: Iterable[str], language: Language) -> bool:
    """It is in the same language, all its numbers are the run's, and it does not say the opposite."""
    table = pronunciation(language)
    counts = (spelled_out(str(count), table.num2words) for count in range(_MOST_IN_PLAIN_SPEECH + 1))
    said, known = (
        numbers_among(text, table.num2words, table.signs["−"], table.decimal_mark)
        for text in (recorded, ". ".join([present, *true_numbers, *counts]))
    )
    old, new = _words(recorded), _words(present)
    is_contrary = any(
        {one, other} <= old ^ new and len({one, other} & old) == 1
        for one, other in pairs_in(language.word("voice.opposites")).items()
    )
    lines = " ".join(language.translated(*entry) for entry in english_entries().items())
    return said <= known and not is_contrary and 2 * len(old & _words(lines)) > len(old)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
