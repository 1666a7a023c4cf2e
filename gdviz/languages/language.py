"""A language as gdviz uses it: its catalogues, with the teacher's word for the loss."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from gdviz.languages.catalogue import ENGLISH, SPEECH, Catalogue, catalogues_of, english_words
from gdviz.languages.templates import GENDERS, filled
from gdviz.phrases import Phrase, plain

_PLURAL_FORMS = ("zero", "one", "two", "few", "many", "other")


@dataclass(frozen=True, eq=False)
class Language:
    source: str
    """As --lang takes it."""
    catalogues: tuple[Catalogue, ...]
    loss_name: str | None = None
    """The teacher's word for the loss, with any article."""
    own_decimal_mark: str | None = None
    is_spoken: bool = False

    @property
    def code(self) -> str:
        return self.catalogues[0].locale.partition("_")[0]

    @property
    def decimal_mark(self) -> str:
        return self.own_decimal_mark or self.catalogues[0].decimal_mark

    @property
    def has_its_usual_decimal_mark(self) -> bool:
        return self.decimal_mark == self.catalogues[0].decimal_mark

    @property
    def notes(self) -> tuple[str, ...]:
        return self.catalogues[0].notes

    @cached_property
    def spoken(self) -> "Language":
        """The same language, which prefers the spoken form of a word."""
        return replace(self, is_spoken=True)

    def translated(self, name: str, english: str) -> str:
        """A template. English that no catalogue has is an author's, and stays as it is."""
        source = next((each for each in self.catalogues if (name, english) in each.texts), ENGLISH)
        noun, is_masculine, _ = _loss_noun(self, source)
        text = source.texts.get((name, english), english)
        text = GENDERS.sub(lambda forms: forms[2 if is_masculine else 1], text)
        if not self.loss_name and noun != _loss_noun(self, self.catalogues[0])[0]:
            return text
        # In English the word is also a role, as in [loss:…], and begins placeholders.
        return re.sub(rf"(?<![\[{{<\w-]){re.escape(noun)}(?![\w}}])", "{loss_word}", text)

    def word(self, name: str) -> str:
        """The template of an entry of english.toml."""
        name += SPEECH if self.is_spoken and name + SPEECH in english_words() else ""
        return _word(self, name)

    def section(self, part: str) -> dict[str, str]:
        """A table of english.toml, as plain text."""
        names = (name for name in english_words() if name.startswith(f"{part}."))
        return {name.partition(".")[2]: _look_up(self.catalogues, name) for name in names}

    def phrase(self, name: str, values: Mapping[str, Phrase] | None = None) -> Phrase:
        return self.filled(self.word(name), values)

    def filled(self, template: str, values: Mapping[str, Phrase] | None = None) -> Phrase:
        loss_word = plain(_loss_noun(self, self.catalogues[0])[2])
        return filled(template, {"loss_word": loss_word, **(values or {})}, self._plural_form)

    def _plural_form(self, count: int) -> int:
        """Its place among the forms that the language has, in Unicode's order."""
        from babel import Locale

        rule = Locale.parse(self.catalogues[0].locale).plural_form
        return [form for form in _PLURAL_FORMS if form in {*rule.tags, "other"}].index(rule(count))


def language_named(lang: str, loss_name: str | None = None, decimal_mark: str | None = None) -> Language:
    return _language(lang, catalogues_of(lang), loss_name, decimal_mark)


_language = lru_cache(maxsize=32)(Language)


@lru_cache(maxsize=2048)
def _word(language: Language, name: str) -> str:
    return language.translated(name, english_words()[name])


def _look_up(catalogues: tuple[Catalogue, ...], name: str) -> str:
    key = name, english_words()[name]
    return next((each.texts[key] for each in catalogues if key in each.texts), key[1])


@lru_cache(maxsize=64)
def _loss_noun(language: Language, source: Catalogue) -> tuple[str, bool, str]:
    """A catalogue's own word for the loss, whether the word in use is masculine, and that word."""
    below = language.catalogues[language.catalogues.index(source) :]
    noun, articles, endings = (
        _look_up(below, f"loss-noun.{key}") for key in ("word", "articles", "feminine")
    )
    first, _, rest = (name := language.loss_name or noun).partition(" ")
    feminine, *others = re.findall(r"\w+", articles.lower()) or [""]
    if rest and first.lower() in (feminine, *others):
        return noun, first.lower() != feminine, rest
    return noun, not first.lower().endswith(tuple(endings.split())), name
