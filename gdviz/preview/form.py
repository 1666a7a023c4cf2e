"""What the page shows of a draft, and the changes that it may make to the file."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from gdviz.config.names import LANGUAGE_CODES
from gdviz.config.placeholders import QUOTABLE
from gdviz.data.cells import folded
from gdviz.data.names import name_and_unit
from gdviz.errors import GdvizError
from gdviz.languages.language import language_named
from gdviz.preview.document import ChangedElsewhereError, Document, Keys
from gdviz.preview.draft import Draft
from gdviz.preview.staging import Staging

_SETTINGS = {"title": str, "x": list, "y": str, "unit": list, "row-name": str, "lang": str, "narrate": bool}
_OF_A_BEAT = {"say": str, "speech": str, "skip": bool}
"""The page can set these and η. None of them names a file."""


def described(draft: Draft) -> dict[str, Any]:
    """`typed` has each entry that the page can change, as the file has it."""
    staging, document = draft.staging, draft.last_document
    words = language_named(staging.settings.lang if staging else "en")
    state: dict[str, Any] = {
        "revision": draft.revision,
        "file": draft.path.name,
        "error": draft.error,
        "errorLine": draft.error_line,
        "language": words.code,
        "languages": {code: language_named(code).section("language")["name"] for code in LANGUAGE_CODES},
        "words": words.section("preview"),
        "placeholders": QUOTABLE,
        "isReadable": draft.document is not None,
        "columns": draft.columns,
        "units": [name_and_unit(name)[1] for name in draft.columns],
        "hasAVoice": bool(document and document.value(document.setting("voice"))),
        "order": document.scene_names if document else [],
        "typed": {name: document.value(keys) for name, keys in _places(document, staging).items()}
        if document
        else {},
    }
    if not staging:
        return state | {"rows": [], "scenes": [], "notes": [], "frames": 0, "fps": 1, "x": [], "y": ""}
    takes = draft.takes
    rows = [
        row._asdict()
        | {"frames": row.frames and [row.frames[0], row.frames[-1]], "take": takes.get(row.id, "")}
        for row in staging.rows
        if row.frames or state["typed"].get(f"skip {row.id}")  # Others may lie outside its `beats`.
    ]
    scenes = [
        {"title": title, "eta": "; ".join(dict.fromkeys(f"{run.eta:.4g}" for run in frames.study.runs))}
        for title, frames in zip(staging.titles, staging.scenes, strict=True)
    ]
    film, notes = staging.film, list(dict.fromkeys(staging.notes))
    state |= {"rows": rows, "scenes": scenes, "notes": notes, "frames": film.frame_count, "fps": film.fps}
    state["spokenSeconds"] = staging.seconds_with_speech if staging.settings.has_speech else 0
    return state | _columns_in_use(staging, draft.columns)


def _columns_in_use(staging: Staging, columns: list[str]) -> dict[str, Any]:
    if not (data := staging.scenes[0].study.problem.data):
        return {"x": [], "y": ""}
    x = data.columns.x if data.columns else [data.meaning(name).header for name in data.x_names]
    y = data.columns.y if data.columns else data.meaning(data.y_name).header
    chosen = {folded(name) for name in x}
    return {"x": [name for name in columns if folded(name) in chosen], "y": y}


def _places(document: Document, staging: Staging | None) -> dict[str, Keys]:
    """By the names that the page has for them."""
    places = {name: document.setting(name) for name in _SETTINGS}
    with suppress(ChangedElsewhereError):  # The file may have lost scenes since it last worked.
        for number in range(len(staging.scenes) if staging else 0):
            places[f"eta {number}"] = document.setting("eta", number)
        for row in staging.rows if staging else ():
            if row.scene is None:
                places[f"speech {row.id}"] = ["speech", row.id]
            else:
                beat = [*document.scene(row.scene), "beats", row.beat]
                places |= {f"{key} {row.id}": [*beat, key] for key in _OF_A_BEAT}
                if document.value([*beat, "say"]) is None:  # That would replace the speech too.
                    places[f"say {row.id}"] = [*beat, "caption"]
    return places


def change(draft: Draft, request: Mapping[str, Any]) -> None:
    """Set one entry, unless it is no longer what the page says that it `was`."""
    draft.refresh()
    if not (document := draft.document):
        raise GdvizError(f"mend {draft.path.name} first: {draft.error}")
    name, value = str(request.get("name")), request.get("value")
    kind, _, row_id = name.partition(" ")
    if not (keys := _places(document, draft.staging).get(name)) or not _suits(kind, value):
        raise GdvizError(f"the preview cannot set '{name}' to that. Type it in {draft.path.name}.")
    has_moved = row_id and request.get("order") != document.scene_names
    if has_moved or document.value(keys) != request.get("was"):
        raise ChangedElsewhereError(
            f"that has been changed in {draft.path.name} since the page showed it, so nothing was saved."
        )
    if kind == "eta" and value is not None:
        value = _rates(value)
    row = next((row for row in (draft.staging.rows if draft.staging else ()) if row.id == row_id), None)
    if draft.staging and row and row.scene is not None and isinstance(value, str):
        value = draft.staging.with_placeholders(value, row)
    document.with_value(keys, value).save_over(document)


def _suits(kind: str, value: Any) -> bool:
    if value is None or kind == "lang":
        return value is None or value in LANGUAGE_CODES
    is_text = not isinstance(value, list) or all(isinstance(each, str) for each in value)
    return is_text and isinstance(value, (_SETTINGS | _OF_A_BEAT | {"eta": str})[kind])


def _rates(text: str) -> Any:
    """Several stand between semicolons or spaces. What is no plain number is left for the file's reader."""

    def rate(word: str) -> float | str:
        with suppress(ValueError):
            if math.isfinite(number := float(word.replace(",", ".") if word.startswith("0,") else word)):
                return number
        return word

    rates = [rate(word.rstrip(",")) for word in text.replace(";", " ").split()]
    return rates[0] if len(rates) == 1 else rates or None
