"""Text as stretches of words and formulas, each with the meaning that colours it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from unicodedata import bidirectional


@dataclass(frozen=True)
class Span:
    """A stretch of text in one style. Only gdviz's own formulas are ever `math`."""

    text: str
    role: str = ""
    """The meaning that gives it its colour; empty for the colour of the text around it."""
    math: bool = False


Phrase = tuple[Span, ...]

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def superscript(exponent: int | str) -> str:
    return str(exponent).translate(_SUPERSCRIPTS)


def tinted(phrase: Iterable[Span], role: str) -> Phrase:
    """With a role for each span that has none."""
    return tuple(replace(span, role=span.role or role) for span in phrase)


def plain(text: str, role: str = "") -> Phrase:
    return (Span(text, role),)


def formula(source: str, role: str = "") -> Phrase:
    return (Span(source, role, math=True),) if source else ()


def joined(phrases: Iterable[Phrase], separator: str) -> Phrase:
    return tuple(span for phrase in phrases for span in (Span(separator), *phrase))[1:]


def with_a_stop(phrase: Phrase) -> Phrase:
    """With a full stop, unless it already ends in punctuation."""
    is_ended = not phrase or (not phrase[-1].math and phrase[-1].text.rstrip().endswith(tuple(".,;:?!…")))
    return phrase if is_ended else (*phrase, Span("."))


def runs_right_to_left(text: str) -> bool:
    """Whether it has any letter of a script such as Hebrew or Arabic."""
    return not text.isascii() and any(bidirectional(letter) in ("R", "AL") for letter in text)
