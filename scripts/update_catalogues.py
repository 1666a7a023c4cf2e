"""Bring gdviz/languages/*.po up to date with the English: python scripts/update_catalogues.py

A new entry is left empty. One whose English has changed keeps its translation, and is marked fuzzy.
"""

import ast
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import read_po

from gdviz.languages.catalogue import SPEECH, english_words, po_text

ROOT = Path(__file__).resolve().parents[1]


def _lines(source: Path) -> Iterator[tuple[str, str]]:
    """The name and the English of each caption and speech in a file, in order."""
    calls = (node for node in ast.walk(ast.parse(source.read_text("utf-8"))) if isinstance(node, ast.Call))
    for call in sorted(
        (call for call in calls if ast.unparse(call.func) == "Line"), key=lambda call: call.lineno
    ):
        texts = {each.arg: each.value for each in call.keywords}
        if not isinstance(call.args[0], ast.Constant):  # It is made of a user's words.
            continue
        if "name" not in texts:
            raise ValueError(f"{source.name}, line {call.lineno}: give the Line a name, to translate it by.")
        name = ast.literal_eval(texts["name"])
        yield name, ast.literal_eval(call.args[0])
        yield name + SPEECH, ast.literal_eval(texts["speech"]) if "speech" in texts else ""


def english() -> dict[str, tuple[str, str]]:
    """By name, each text with the file that holds it."""
    found: dict[str, tuple[str, str]] = {}
    for source in (*sorted(ROOT.glob("scenes/*.py")), *sorted(ROOT.glob("gdviz/**/*.py"))):
        for name, text in _lines(source):
            if text and found.setdefault(name, (text, source.relative_to(ROOT).as_posix()))[0] != text:
                raise ValueError(
                    f"{source.name} and {found[name][1]} have two texts named '{name}'. Rename one."
                )
    return found | {name: (text, "") for name, text in english_words().items()}


def updated(path: Path) -> bytes:
    with path.open("rb") as file:
        old = read_po(file)
    new = Catalog(old.locale, header_comment=old.header_comment, fuzzy=False)
    new.mime_headers = old.mime_headers
    earlier = {message.context: message for message in old}
    for name, (text, source) in english().items():
        message = new.add(text, "", [(source, 0)] if source else [], context=name)
        if before := earlier.get(name):
            message.string, message.user_comments = before.string, before.user_comments
            message.flags = {"fuzzy"} if before.fuzzy or before.id != text else set()
    return po_text(new)


if __name__ == "__main__":
    for catalogue in ROOT.glob("gdviz/languages/*.po"):
        catalogue.write_bytes(updated(catalogue))
