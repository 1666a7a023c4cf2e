"""An author's changes to a scene, in a recipe or a lesson: captions, single beats, and panels to hide."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gdviz.config.documents import Reader, edit_keys
from gdviz.config.placeholders import unknown_placeholders
from gdviz.errors import suggest

MOST_CAPTIONS, LONGEST_CAPTION, MOST_EXTRA_SECONDS = 60, 200, 120
LONGEST_SPEECH = 1000


class BeatEdit(NamedTuple):
    say: str | None = None
    longer: float = 0.0
    """Seconds."""
    skip: bool = False
    speech: str | None = None
    """What is said aloud. Empty for silence."""
    caption: str | None = None
    """It is only shown, where `say` is also spoken."""

    @property
    def shown(self) -> str | None:
        return self.say if self.caption is None else self.caption


@dataclass(frozen=True)
class Edits:
    captions: tuple[str, ...] = ()
    """They replace the scene's own by position."""
    math: bool = False
    """Whether what stands between two $ in the author's words is a formula."""
    beats: Mapping[str, BeatEdit] = field(default_factory=dict)
    hide_panels: tuple[str, ...] = ()

    @property
    def texts(self) -> list[str]:
        return [*self.captions, *(edit.shown or "" for edit in self.beats.values())]

    def as_typed(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The plain entries of a file, and those of its table of beats."""
        entries = {"captions": list(self.captions), "math": self.math, "hide-panels": list(self.hide_panels)}
        beats = {
            name: {key: value for key, value in edit._asdict().items() if value or value == ""}
            for name, edit in self.beats.items()
        }
        return {key: value for key, value in entries.items() if value}, beats


def read_edits(reader: Reader, where: str, table: dict[str, Any]) -> Edits:
    """It takes its entries out of the table."""
    found = {key: table.pop(key) for key in edit_keys(table)}
    if not isinstance(math := found.get("math", False), bool):
        reader.complain(where, "math should be true or false.")

    def caption(value: Any) -> str:
        return own_text(reader, where, "a caption", value, LONGEST_CAPTION, math=bool(math))

    def listed(key: str) -> list[Any]:
        values = found.get(key, [])
        if len(values := values if isinstance(values, list) else [values]) > MOST_CAPTIONS:
            reader.complain(where, f"it has {len(values)} {key}, and the limit is {MOST_CAPTIONS}.")
        return values[:MOST_CAPTIONS]

    beats = {}
    for name, entry in reader.section(where, found, "beats").items():
        entry = _checked(
            reader, f"{where}, beat '{name}'", {"say": entry} if isinstance(entry, str) else entry
        )
        if {"say", "caption"} <= entry.keys():
            reader.complain(
                where, f"beat '{name}' has both say and caption. Keep one, and add speech if need be."
            )
        entry |= {key: caption(entry[key]) for key in ("say", "caption") if key in entry}
        if "speech" in entry:
            entry["speech"] = own_text(
                reader, where, "a speech", entry["speech"], LONGEST_SPEECH, math=bool(math)
            )
        beats[name.strip().lower()] = BeatEdit(**entry)
    panels = (reader.text(where, "a panel's name", name, 60) for name in listed("hide_panels"))
    return Edits(tuple(map(caption, listed("captions"))), bool(math), beats, tuple(panels))


def own_text(reader: Reader, where: str, what: str, value: Any, longest: int, *, math: bool) -> str:
    """An author's words, which may quote the run."""
    text = reader.text(where, what, value, longest)
    reader.complain(where, *(unknown := unknown_placeholders(text, math=math)))
    return "" if unknown else text


def _checked(reader: Reader, where: str, entry: Any) -> dict[str, Any]:
    if not isinstance(entry, dict):
        reader.complain(where, 'write it as { say = "Your words." }, { longer = 2 } or { skip = true }.')
        return {}
    valid = {}
    for key, value in reader.plain_keys(where, entry).items():
        if key not in BeatEdit._fields:
            reader.complain(where, f"'{key}' is nothing that a beat takes. {suggest(key, BeatEdit._fields)}")
        elif key == "longer" and not (type(value) in (int, float) and 0 <= value <= MOST_EXTRA_SECONDS):
            reader.complain(where, f"longer should be a number of seconds, from 0 to {MOST_EXTRA_SECONDS}.")
        elif key == "skip" and not isinstance(value, bool):
            reader.complain(where, "skip should be true or false.")
        else:
            valid[key] = value
    return valid
