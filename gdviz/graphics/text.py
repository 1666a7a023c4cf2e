"""Setting phrases as lines of glyphs."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache

from gdviz.graphics import glyphs
from gdviz.graphics.fonts import EM, font_in_use
from gdviz.graphics.glyphs import Glyph
from gdviz.phrases import Phrase, Span

_NEEDS_SHAPING = re.compile("[\u0590-\u109f\u1780-\u18af\u200c-\u200f\ufb1d-\ufdff\ufe70-\ufefc]")
"""Hebrew, Arabic, the scripts of India and South-East Asia, and the marks that join or turn letters."""


@dataclass(frozen=True, eq=False)
class Text:
    """One line, ready to paint. Its pieces are a glyph, its offset at size `EM`, and its role."""

    phrase: Phrase
    size: float
    pieces: tuple[tuple[Glyph, float, str], ...]
    width: float
    ascent: float
    descent: float

    def __str__(self) -> str:
        return "".join(span.text for span in self.phrase)


def typeset(phrase: Phrase, size: float) -> Text:
    return _typeset(phrase, size, font_in_use())


@lru_cache(maxsize=4096)
def _typeset(phrase: Phrase, size: float, font: str) -> Text:
    pieces, pen = [], 0.0
    if any(_NEEDS_SHAPING.search(span.text) for span in phrase):
        from gdviz.graphics.shaping import shaped  # Most lines need neither of its libraries.

        for glyph, role in shaped(phrase, font):
            pieces.append((glyph, pen, role))
            pen += glyph.advance
    else:
        for span in phrase:
            previous = ""
            for item in [span.text] if span.math else unicodedata.normalize("NFC", span.text):
                glyph = glyphs.formula(item) if span.math else glyphs.letter(item, font)
                pen += glyphs.kerning(previous, item, font) if previous.isalpha() else 0
                pieces.append((glyph, pen, span.role))
                pen, previous = pen + glyph.advance, item
    ascent = max((glyph.ascent for glyph, _, _ in pieces), default=0)
    descent = max((glyph.descent for glyph, _, _ in pieces), default=0)
    return Text(phrase, size, tuple(pieces), *(length * size / EM for length in (pen, ascent, descent)))


def fitted(phrase: Phrase, size: float, width: float, smallest: float) -> Text:
    """The phrase on one line no wider than `width`: smaller if that is enough, else cut short."""
    if (text := typeset(phrase, size)).width <= width:
        return text
    size = max(smallest, size * width / text.width * 0.999)
    units = _letters(phrase)
    text = typeset(phrase, size)
    while text.width > width and units:
        units = units[:-1]
        text = typeset((*_joined(units), Span("…")), size)
    return text


def wrapped(phrase: Phrase, size: float, width: float) -> list[Text]:
    """As few lines as fit in `width`, of about equal length."""
    lines = _lines(phrase, size, width)
    if len(lines) > 1:
        even = typeset(phrase, size).width / len(lines)
        longest = max(typeset(_joined(word), size).width for word in _words(phrase))
        for slack in (1.05, 1.12, 1.2, 1.3):
            if len(balanced := _lines(phrase, size, min(width, max(longest, even * slack)))) == len(lines):
                return balanced
    return lines


def fits_in_lines(phrase: Phrase, size: float, width: float, most_lines: int) -> bool:
    """Whether a formula fits in so many lines, given that none of its terms can be broken."""
    lines = wrapped(phrase, size, width)
    return len(lines) <= most_lines and all(
        line.width <= width and line.ascent + line.descent < 3 * size for line in lines
    )


def _lines(phrase: Phrase, size: float, width: float) -> list[Text]:
    if (whole := typeset(phrase, size)).width <= width:
        return [whole]
    lines, line = [], list[Span]()
    for word in _words(phrase):
        too_long = typeset(_joined(word), size).width > width
        for index, part in enumerate([[letter] for letter in word] if too_long else [word]):
            longer = [*line, Span(" "), *part] if line and not index else [*line, *part]
            if line and typeset(_joined(longer), size).width > width:
                lines.append(line)
                longer = part
            line = longer
    return [typeset(_joined(spans), size) for spans in (*lines, line)]


def _letters(phrase: Phrase) -> list[Span]:
    return [replace(span, text=item) for span in phrase for item in ([span.text] if span.math else span.text)]


def _words(phrase: Phrase) -> list[list[Span]]:
    """Split at spaces, but not at those round an equals sign."""
    letters = _letters(phrase)
    outline = "".join("m" if span.math else span.text for span in letters)
    return [letters[word.start() : word.end()] for word in re.finditer(r"(?: = |[^ ])+", outline)]


def _joined(letters: list[Span]) -> Phrase:
    spans: list[Span] = []
    for span in letters:
        if spans and not span.math and not spans[-1].math and spans[-1].role == span.role:
            spans[-1] = replace(span, text=spans[-1].text + span.text)
        else:
            spans.append(span)
    return tuple(spans)
