"""Text as stretches of words and formulas, each with the meaning that colours it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Span:
    """A stretch of text in one style. Only gdviz's own formulas are ever `math`."""

    text: str
    role: str = ""
    """The meaning that gives it its colour; empty for the colour of the text around it."""
    math: bool = False


Phrase = tuple[Span, ...]


def tinted(phrase: Iterable[Span], role: str) -> Phrase:
    return tuple(replace(span, role=span.role or role) for span in phrase)


def plain(text: str, role: str = "") -> Phrase:
    return (Span(text, role),)


def formula(source: str, role: str = "") -> Phrase:
    return (Span(source, role, math=True),) if source else ()


def joined(phrases: Iterable[Phrase], separator: str) -> Phrase:
    return tuple(span for phrase in phrases for span in (Span(separator), *phrase))[1:]


def with_a_stop(phrase: Phrase) -> Phrase:
    """Ending as a sentence does."""
    is_ended = not phrase or (not phrase[-1].math and phrase[-1].text.rstrip().endswith(tuple(".,;:?!…")))
    return phrase if is_ended else (*phrase, Span("."))
