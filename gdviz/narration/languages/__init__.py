"""All wording. A language is a TOML file in this folder, one in speech/ and one in pronunciation/."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from gdviz.phrases import Phrase, Span, tinted


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    decimal_mark: str
    wording: Mapping[str, str]
    loss_name: str = ""
    """The teacher's word for the loss, which stands where the wording has `{loss_word}`."""
    asked_name: str | None = None
    """That word as it was given, with any article."""

    @cached_property
    def caption_keys(self) -> frozenset[str]:
        return frozenset(key.removeprefix("say.") for key in self.wording if key.startswith("say."))

    def phrase(self, key: str, values: Mapping[str, Phrase] | None = None) -> Phrase:
        return self.filled(self.wording[key], values)

    def filled(self, template: str, values: Mapping[str, Phrase] | None = None) -> Phrase:
        """Fill in a template, where `{name}` is a value and `[role:words]` colours the words.

        Values go in after the template is split, so nothing in them is taken for markup.
        """
        spans: list[Span] = []
        values = {"loss_word": (Span(self.loss_name),), **(values or {})}
        for role, coloured, plain in re.findall(r"\[([\w-]+):([^]]*)]|([^[]+)", template):
            for index, piece in enumerate(re.split(r"{(\w+)}", coloured or plain)):
                spans += tinted(values[piece] if index % 2 else [Span(piece)], role)
        return tuple(span for span in spans if span.text)


def read_table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__name__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


@cache
def language(code: str, loss_name: str | None = None, *, spoken: bool = False) -> Language:
    table = read_table(code)
    for part, entries in read_table(f"speech/{code}").items() if spoken else ():
        table[part] = table.get(part, {}) | entries
    decimal_mark, noun = table.pop("decimal-mark"), table.pop("loss-noun")
    name = loss_name or noun["word"]
    is_masculine = not re.match(noun["feminine"], name, re.IGNORECASE)

    def agreeing(text: str) -> str:
        text = re.sub(r"‹([^|]*)\|([^›]*)›", lambda forms: forms[2 if is_masculine else 1], text)
        # In English the word is also a role, as in [loss:…], and begins placeholders.
        return re.sub(rf"(?<![\[{{\w-]){noun['word']}(?![\w}}])", "{loss_word}", text)

    wording = {f"{part}.{key}": agreeing(text) for part in table for key, text in table[part].items()}
    return Language(
        code, decimal_mark, wording, re.sub(rf"(?i)^(?:{noun['articles']}) ", "", name), loss_name
    )
