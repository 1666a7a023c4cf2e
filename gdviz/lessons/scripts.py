"""The beats of a scene, a recipe or a lesson, by the ids with which an author changes or records them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from gdviz.api.clips import stage_request
from gdviz.api.targets import read_request
from gdviz.config.catalog import SCENE_NAMES
from gdviz.config.settings import LookSettings
from gdviz.experiments.experiment import run_experiment
from gdviz.lessons.asking import ask_for
from gdviz.lessons.reading import is_a_lesson
from gdviz.reporting import Tell
from gdviz.storyboard.speech import spoken

if TYPE_CHECKING:
    from gdviz.lessons.outline import Outline
    from gdviz.rendering.frames import Frames


class Entry(NamedTuple):
    id: str
    caption: str
    speech: str
    start: float | None = None
    """The second at which it begins. With speech that depends on the voice, and is not known."""


@dataclass(frozen=True)
class Section:
    """A scene, or the cards between two."""

    name: str
    """In a lesson, that of its clip, such as 02-slope; otherwise empty."""
    entries: list[Entry]
    panels: Sequence[str] = ()


def script_of(target: str, given: Mapping[str, Any], tell: Tell, *, allow_code: bool) -> list[Section]:
    """With --recordings, it is also saved in that folder."""
    from gdviz.speech.narrator import Script, notes_on_numbers, save_script

    script: Script
    is_of_one_scene = target.lower() in SCENE_NAMES and (given.get("short") or given.get("beats"))
    if is_a_lesson(target) and not is_of_one_scene:
        script = outline = ask_for(target, given, allow_code=allow_code).outline(tell)
        sections = _timed(_sections(outline), outline.beats, outline.settings)
    else:
        request = read_request(target, given, LookSettings).without_its_files()
        script = staged = stage_request(*run_experiment(request, tell=tell))
        for note in staged.notes:
            tell(note)
        frames = staged.clips[0]
        beats = {staged.prefix + name: each for name, each in frames.beats.items()}
        sections = _timed([_scene("", staged.prefix, frames)], beats, frames.settings)
    for note in notes_on_numbers(script.lines):
        tell(note)
    if folder := given.get("recordings"):
        save_script(script, folder, tell)
    return sections


def _timed(sections: Iterable[Section], beats: Mapping[str, range], settings: LookSettings) -> list[Section]:
    def timed(entry: Entry) -> Entry:
        is_known = entry.id in beats and not settings.has_speech
        return (
            entry._replace(start=round(beats[entry.id].start / settings.frame_rate, 2)) if is_known else entry
        )

    return [replace(section, entries=list(map(timed, section.entries))) for section in sections]


def _sections(outline: "Outline") -> Iterator[Section]:
    from gdviz.narration.notation import as_text

    for index, cards in enumerate(outline.cards):
        if cards:
            yield Section("", [Entry(card.id, as_text(card.words), spoken(card.line)) for card in cards])
        if index < len(outline.plans):
            yield _scene(outline.stems[index], outline.prefixes[index], outline.plans[index].frames)


def _scene(name: str, prefix: str, frames: "Frames") -> Section:
    from gdviz.narration.notation import as_text
    from gdviz.panels.hiding import panel_names

    entries = [
        Entry(prefix + passage.id, as_text(passage.phrase), spoken(frames.lines[passage.id]))
        for passage in frames.scene.storyboard.script.passages
    ]
    return Section(name, entries, panel_names(frames.scene.layouts))
