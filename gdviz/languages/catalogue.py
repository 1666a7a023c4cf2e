"""Catalogues: gettext files in which an entry's context is its name, and its message the English.

A catalogue is only data. No pattern, format string or plural formula in it is ever evaluated.
"""

import io
import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping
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
    from babel.messages import Catalog, Message

FORMAT_VERSION = 1
SPEECH = " (speech)"
"""It ends the name of what is said aloud."""
_MOST_NAMED = 10
_PO_LINE = re.compile(r'(?:(msgctxt|msgid|msgid_plural|msgstr(?:\[\d+])?)\s+)?"((?:[^"\\]|\\.)*)"')
_ORDERS = {"c", "i", "ci", "is", "sc", "si"}
"""Which keyword may follow which, by the letter after "msg"."""
_UNUSED = "these entries are fuzzy, or their msgid is not gdviz's, so the base language stands in:"
_REWORDED = "check these entries, whose English has changed:"
_UNKNOWN = "no text of gdviz's has these names, so only a scene of your own uses them:"
_PREFACE = """\
# A language for gdviz. Give this file to --lang. Poedit and other translators' tools open it.
# Edit each msgstr. What you empty or delete comes from the language in language.base, so keep that entry.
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
    texts = {
        (each.context, str(each.id)): text for each in found if each.context and (text := _text_of(each))
    }
    return _catalogue(found, texts)


def catalogues_of(lang: str) -> tuple[Catalogue, ...]:
    """For a value of --lang, where to look for a text, in order."""
    if lang in LANGUAGE_CODES:
        return tuple(dict.fromkeys([built_in(lang), ENGLISH]))
    return _own(path := home_expanded(lang), digest(path))


def starter_text(code: str) -> bytes:
    """A built-in language as a file for a user to edit."""
    from babel.messages import Catalog

    source, version = built_in(code), f"from-{code}"
    catalog = Catalog(source.locale, header_comment=_PREFACE, project="gdviz", version=version, fuzzy=False)
    for name, english in english_entries().items():
        text = code if name == "language.base" else source.texts.get((name, english), english)
        catalog.add(english, text, context=name)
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


def _text_of(message: "Message") -> str:
    """Its translation on one line, or nothing if that is blank or fuzzy."""
    is_given = isinstance(message.string, str) and message.string.strip() and not message.fuzzy
    return re.sub(r"[\n\t\r]+", " ", str(message.string)) if is_given else ""


def _catalogue(catalog: "Catalog", texts: Mapping[tuple[str, str], str], *notes: str) -> Catalogue:
    from babel.numbers import get_decimal_symbol

    return Catalogue(str(catalog.locale), get_decimal_symbol(catalog.locale), texts, notes)


@lru_cache(maxsize=8)
def _own(path: Path, _content: str | None) -> tuple[Catalogue, ...]:
    source, catalog = path.name, _read(path)
    base = _base_of(source, catalog)
    catalog.locale = catalog.locale or built_in(base).locale
    english, texts, complaints = english_entries(), dict[tuple[str, str], str](), list[str]()
    remarks = defaultdict[str, list[str]](list)
    for message in filter(lambda message: message.id, catalog):
        name, original, translation = message.context or "", str(message.id), _text_of(message)
        label, present = name or original[:40], english.get(name, original)
        is_reworded = present != original  # As when it was translated for an earlier release.
        if faults := translation and faults_of(name, translation, original):
            complaints += [f"{source}: the entry '{label}' {fault}." for fault in faults]
        elif message.fuzzy or (is_reworded and (not translation or faults_of(name, translation, present))):
            remarks[_UNUSED].append(label)
        elif translation:
            texts[name, original] = texts[name, present] = translation
            if is_reworded or name not in english:
                remarks[_REWORDED if is_reworded else _UNKNOWN].append(label)
    if complaints:
        raise GdvizError("\n".join(complaints[:_MOST_NAMED]))
    notes = (f"{source}: {remark} {listed(names, _MOST_NAMED)}." for remark, names in remarks.items())
    return _catalogue(catalog, texts, *notes), *catalogues_of(base)


def _read(path: Path) -> "Catalog":
    lines = io.StringIO(read_text(path, megabytes=2), newline=None).read().split("\n")
    _check_syntax(path.name, lines)
    try:  # gettext's templates leave the count of plural forms open, and gdviz does not use it.
        catalog = _parsed("\n".join(lines).replace("nplurals=INTEGER", "nplurals=2"))
    except Exception as error:  # Babel passes on whatever a bad header raises.
        raise GdvizError(f"the header of {path.name} cannot be read: {error}") from None
    if catalog.locale is None and catalog.locale_identifier:
        raise GdvizError(
            f"{path.name}: Language is '{catalog.locale_identifier}'. Give a code such as gl or es_MX."
        )
    return catalog


def _base_of(source: str, catalog: "Catalog") -> str:
    """Without that entry, it is the one that the file was copied from, or else its own language."""
    about = {message.context: _text_of(message).strip().lower() for message in catalog}
    if (about.get("language.format") or "1") != str(FORMAT_VERSION):
        raise GdvizError(
            f"{source}: the entry 'language.format' is not {FORMAT_VERSION}. Upgrade gdviz, or correct it."
        )
    in_the_header = re.search(r"(?<=from-)\w+|$", catalog.version)
    base = about.get("language.base") or (in_the_header and in_the_header[0]) or str(catalog.locale)[:2]
    if base not in LANGUAGE_CODES:
        raise GdvizError(
            f"{source}: the entry 'language.base' has to be one of {', '.join(LANGUAGE_CODES)}, "
            'to fill the gaps. If it is gone, add the three lines msgctxt "language.base", '
            'msgid "en" and msgstr "es".'
        )
    return str(base)


def _check_syntax(source: str, lines: list[str]) -> None:
    """Babel drops the last letter of a text with no closing quote, and the second of two like entries."""
    name, names, keywords = "", set[str](), ""
    for number, line in enumerate(map(str.strip, lines), 1):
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
                cure = "Save the file as UTF-8." if "?" in name else "Delete one."
                raise GdvizError(f"{source}, line {number}: the entry '{name}' is there twice. {cure}")
            names.add(name)
        if keyword and (keyword not in ("msgctxt", "msgid", "msgstr") or keywords[-2:] not in _ORDERS):
            raise GdvizError(
                f"{where} is out of place. An entry is a msgctxt, a msgid and a msgstr, in that order."
            )
    if not keywords.endswith("s"):
        raise GdvizError(f"{source} is empty or cut short. Begin with: gdviz new NAME --from es")
