"""A table's own things in a sentence: its columns, its rows, and amounts in their units."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.data.dataset import Dataset
from gdviz.languages.grammar import article_of, is_feminine, singular_of
from gdviz.languages.numbers import brief, count
from gdviz.narration.notation import ARTICLE, Notation
from gdviz.phrases import Phrase, Span, joined, plain

_MOST_NAMED = 3
_CURRENCIES = ("$", "R$", "US$", "£")
"""These stand before their amount."""


@dataclass(frozen=True)
class Subject:
    notation: Notation

    @property
    def data(self) -> Dataset:
        return self.notation.run.data

    @cached_property
    def quotes(self) -> dict[str, Phrase]:
        """What any line can say of it."""
        one, many = self.data.row_name or self._row_name
        word = self.notation.word
        gender = "-feminine" if is_feminine(one, self.notation.language) else ""

        def with_article(key: str, noun: str) -> Phrase:
            """The article stands apart, to be joined to a preposition."""
            first, *rest = word(f"subject.{key}{gender}", name=plain(noun))
            return (replace(first, role=ARTICLE), *rest) if rest else (first,)

        return {
            "target": self.noun(self.data.y_name),
            "features": self._features,
            "feature_count": self.notation.count(len(self.data.x_names)),
            "example": plain(one),
            "examples": plain(many),
            "one_example": with_article("one", one),
            "the_example": with_article("the-one", one),
            "the_examples": with_article("the-many", many),
            "a_new_example": with_article("a-new", one),
        }

    @property
    def _row_name(self) -> list[str]:
        table = "digits" if self.data.image_side else self.data.subject or "subject"
        words = self.notation.language.word(f"{table}.rows")
        return [word.strip() for word in [*words.split(","), words][:2]]

    def name(self, column: str, *, with_value: bool = True) -> Phrase:
        """As it stands within a sentence, with no article. A label stays as its author typed it."""
        meaning = self.data.meaning(column)
        name = self.notation.column(column, with_unit=False)
        if name[0].math or column in self.data.dates:
            return name
        text = name[0].text.removesuffix(f"={meaning.value}")
        if text.endswith("?"):  # A survey's question can only be quoted.
            text = f"“{text}”"
        elif not self.notation.symbols.label(meaning):
            text = _in_lower_case(text)
        return plain(
            f"{text} = {meaning.value}" if with_value and name[0].text.endswith(f"={meaning.value}") else text
        )

    def noun(self, column: str) -> Phrase:
        """With the article that the language gives it."""
        name, language = self.name(column), self.notation.language
        if name[0].math or self.data.meaning(column).value:
            return name
        if not article_of(name[0].text, language):
            name = self.notation.word("subject.value-of", name=name)
        article = article_of(name[0].text, language)
        return (Span(f"{article} ", ARTICLE), *name) if article else name

    @property
    def _features(self) -> Phrase:
        # A category's columns of 0 and 1 are one feature.
        names = {self.data.meaning(name).header: name for name in self.data.x_names}.values()
        if len(names) > _MOST_NAMED:
            return self.notation.word("subject.many-features", count=self.notation.count(len(names)))
        if len(names) == 1 and not self.data.meaning(*names).value:
            return self.noun(*names)
        return self._listed([self.name(name, with_value=False) for name in names])

    def _listed(self, items: Sequence[Phrase], separator: str = ", ") -> Phrase:
        *others, last = items
        return (
            self.notation.word("subject.and", first=joined(others, separator), second=last)
            if others
            else last
        )

    @property
    def _is_spoken(self) -> bool:
        return self.notation.language.is_spoken

    def unit(self, column: str) -> str:
        meaning = self.data.meaning(column)
        is_a_temperature = meaning.unit in ("C", "F") and "temp" in meaning.name.lower()
        return "" if meaning.value else "°" * is_a_temperature + meaning.unit

    def rounded(self, y: float, difference: float = 0.0) -> float:
        """A value in three digits, or enough to show a difference: by default, the target's spread."""
        ratio = abs(y) / (difference or float(self.data.y.std()) or abs(y) or 1.0)
        if ratio < 1e-9:  # It is zero, but for rounding.
            return 0.0
        return float(f"{y:.{int(np.clip(np.ceil(np.log10(ratio + 1e-9)) + 2, 3, 12))}g}")

    def amount(self, value: float, column: str, role: str = "", digits: int = 3) -> Phrase:
        """A number of the column's units, in as many digits as can be followed."""
        notation, unit = self.notation, self.unit(column)
        value = float(f"{value:.{notation.symbols.digits or digits}g}")
        text = brief(
            value, notation.language.decimal_mark, 12, grouped=self.data.meaning(column).kind != "date"
        )
        if 1e6 <= abs(value) < 1e12:
            text = count(round(value), notation.language.decimal_mark)
        unit = singular_of(unit, notation.language) if abs(value) == 1 else unit
        if unit in _CURRENCIES:
            space = "\N{NO-BREAK SPACE}" * (len(unit) > 1)
            return plain("−" * (value < 0) + unit + space + text.lstrip("−"), role)
        return plain(text + "\N{NO-BREAK SPACE}" * (unit not in ("", "%")) + unit, role)

    def case(self, x: Array) -> Phrase:
        """An example by its features, as in "area = 80 m² and rooms = 2"."""
        columns = [
            (column, self.data.meaning(column), value)
            for column, value in zip(self.data.x_names, x, strict=True)
        ]
        settled = {meaning.header for _, meaning, value in columns if meaning.value and value == 1}
        parts = []
        for column, meaning, value in columns:
            if not (meaning.value and value in (0, 1)):
                key = "subject.amount" if self.unit(column) else "subject.value"
                parts.append(
                    self.notation.word(
                        key, name=self.name(column), value=self.amount(value, column, digits=9)
                    )
                )
            elif value:
                parts.append(self.name(column))
            elif meaning.header not in settled:
                other = f" = {meaning.other_value}" if meaning.other_value else f" ≠ {meaning.value}"
                parts.append((*self.name(column, with_value=False), *plain(other)))
        has_decimal_commas = self.notation.language.decimal_mark == "," and not self._is_spoken
        return self._listed(parts, "; " if has_decimal_commas else ", ")


def _in_lower_case(name: str) -> str:
    """A header's capitals go, unless they look like those of an acronym or of a proper name within it."""
    words = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z]{2})", " ", name).split(" ")
    is_a_title = all(not word.islower() or len(word) < 4 for word in words)
    return " ".join(
        word.lower()
        if (word.istitle() and len(word) > 1 and (is_a_title or not place))
        or (name.isupper() and len(word) > 4)
        else word
        for place, word in enumerate(words)
    )
