"""Catalogues: gettext files in which an entry's context is its name, and its message the English.

A catalogue is only data. No pattern, format string or plural formula in it is ever evaluated.
"""

import io
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from gdviz.config.names import LANGUAGE_CODES
from gdviz.errors import GdvizError, listed
from gdviz.files import digest, home_expanded, read_text
from gdviz.languages.templates import faults_of

if TYPE_CHECKING:
    from babel.messages import Catalog

FORMAT_VERSION = 1
SPEECH = " (speech)"
"""It ends the name of what is said aloud."""
_LONGEST_TEXT, _MOST_NAMED = 1000, 10
_PO_LINE = re.compile(r'(?:(msgctxt|msgid|msgid_plural|msgstr(?:\[\d+])?)\s+)?"((?:[^"\\]|\\.)*)"')
_ORDERS = {"c", "i", "ci", "is", "sc", "si"}
"""Which keyword may follow which, by the letter after "msg"."""
_PREFACE = """\
# A language for gdviz. Give this file to --lang. Poedit and other translators' tools open it.
# Edit each msgstr. What you empty or delete comes from the language in the entry language.base.
# For a new language, put its code under Language below: it sets the decimal mark and how numbers are read.
# Keep every {placeholder}, [colour:...] and <cue> as it is spelt."""


@dataclass(frozen=True, eq=False)
class Catalogue:
    locale: str
    decimal_mark: str
    texts: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """Each translation, by its name and its English."""
    notes: tuple[str, ...] = ()


ENGLISH = Catalogue("en", ".")


@cache
def english_words() -> dict[str, str]:
    """By name, all the English that is no line of a script."""
    table = tomllib.loads(_packaged("english.toml"))
    return {f"{part}.{key}": text for part, entries in table.items() for key, text in entries.items()}


@cache
def english_entries() -> dict[str, str]:
    """By name, all of gdviz's English, lines included. Every built-in catalogue lists it."""
    return dict(built_in("es").texts.keys())


@cache
def built_in(code: str) -> Catalogue:
    if code == "en":
        return ENGLISH
    found = _parsed(_packaged(f"{code}.po"))
    return _catalogue(found, dict(_translations(found)))


def catalogues_of(lang: str) -> tuple[Catalogue, ...]:
    """For a value of --lang, where to look for a text, in order."""
    if lang in LANGUAGE_CODES:
        return tuple(dict.fromkeys([built_in(lang), ENGLISH]))
    return _own(path := home_expanded(lang), digest(path))


def starter_text(code: str) -> bytes:
    """A built-in language as a file for a user to edit."""
    catalog = _parsed(_packaged(f"{'es' if code == 'en' else code}.po"))
    catalog.locale, catalog.header_comment = built_in(code).locale, _PREFACE
    for message in filter(lambda message: message.id, catalog):
        message.locations = []
        message.string = (
            code if message.context == "language.base" else message.id if code == "en" else message.string
        )
    return po_text(catalog)


def po_text(catalog: "Catalog") -> bytes:
    from babel.messages.pofile import write_po

    for message in catalog:  # Babel takes "1% of" for a format, which an editor would then check.
        message.flags &= {"fuzzy"}
    write_po(text := io.BytesIO(), catalog, width=0, include_previous=True, ignore_obsolete=True)
    return text.getvalue().rstrip() + b"\n"


def _packaged(name: str) -> str:
    return files("gdviz.languages").joinpath(name).read_text(encoding="utf-8")


def _parsed(text: str) -> "Catalog":
    from babel.messages.pofile import read_po  # English needs no Babel.

    return read_po(io.StringIO(text), abort_invalid=True)


def _translations(catalog: "Catalog") -> Iterator[tuple[tuple[str, str], str]]:
    for message in catalog:
        if message.id and isinstance(message.string, str) and message.string.strip() and not message.fuzzy:
            yield (message.context or "", str(message.id)), re.sub(r"[\n\t\r]+", " ", message.string)


def _catalogue(catalog: "Catalog", texts: Mapping[tuple[str, str], str], *notes: str) -> Catalogue:
    from babel.numbers import get_decimal_symbol

    return Catalogue(str(catalog.locale), get_decimal_symbol(catalog.locale), texts, notes)


@lru_cache(maxsize=8)
def _own(path: Path, _content: str | None) -> tuple[Catalogue, ...]:
    source, text = path.name, read_text(path, megabytes=2)
    _check_syntax(source, text)
    try:
        catalog = _parsed(text)
    except Exception as error:  # Babel passes on whatever a bad header raises.
        raise GdvizError(f"{source} cannot be read as a .po file: {error}") from None
    entries = dict(_translations(catalog))
    about = {name: text.strip().lower() for (name, _), text in entries.items()}
    if about.get("language.format", "1") != str(FORMAT_VERSION):
        raise GdvizError(
            f"{source}: the entry 'language.format' is not {FORMAT_VERSION}. Upgrade gdviz, or correct it."
        )
    if (base := about.get("language.base", "en")) not in LANGUAGE_CODES:
        raise GdvizError(f"{source}: the entry 'language.base' has to be one of {', '.join(LANGUAGE_CODES)}.")
    if catalog.locale is None and catalog.locale_identifier:
        raise GdvizError(
            f"{source}: Language is '{catalog.locale_identifier}'. Give a code such as gl or es_MX."
        )
    catalog.locale = catalog.locale or built_in(base).locale
    texts, reworded, complaints = {}, list[str](), list[str]()
    unused = [message.context or str(message.id) for message in catalog if message.id and message.fuzzy]
    for (name, english), translation in entries.items():
        present = english_entries().get(name, english)
        faults = (
            faults_of(name, translation, english) if len(translation) <= _LONGEST_TEXT else ["is too long"]
        )
        complaints += [f"{source}: the entry '{name or english[:40]}' {fault}." for fault in faults]
        texts[name, english] = translation
        if present != english and not faults:  # It was translated for an earlier release.
            still_fits = not faults_of(name, translation, present)
            (reworded if still_fits else unused).append(name)
            texts = {(name, present): translation, **texts} if still_fits else texts
    if complaints:
        raise GdvizError("\n".join(complaints[:_MOST_NAMED]))
    notes = (
        f"{source}: {remark} {listed(names, _MOST_NAMED)}."
        for remark, names in (
            ("check these entries, whose English has changed:", reworded),
            (f"these entries are fuzzy or out of date, so {base} stands in:", unused),
        )
        if names
    )
    return _catalogue(catalog, texts, *notes), *catalogues_of(base)


def _check_syntax(source: str, text: str) -> None:
    """Babel drops the last letter of a text with no closing quote, and the second of two like entries."""
    name, names, keywords = "", set[str](), ""
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith("#"):
            continue
        where = f"{source}, line {number}" + (f", in the entry '{name}'," if name else "")
        if not (match := _PO_LINE.fullmatch(line)):
            raise GdvizError(
                f'{where} is not a keyword and a quoted text. Write a quote inside a text as \\".'
            )
        keywords += (keyword := match[1] or "")[3:4]
        if keyword == "msgctxt":
            if (name := match[2]) in names and name:
                raise GdvizError(f"{source}, line {number}: the entry '{name}' is there twice. Delete one.")
            names.add(name)
        if keyword and (keyword not in ("msgctxt", "msgid", "msgstr") or keywords[-2:] not in _ORDERS):
            raise GdvizError(
                f"{where} is out of place. An entry is a msgctxt, a msgid and a msgstr, in that order."
            )
    if not keywords.endswith("s"):
        raise GdvizError(f"{source} is empty or cut short. Begin with: gdviz new NAME --from es")
