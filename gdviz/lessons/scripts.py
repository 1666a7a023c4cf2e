"""The beats of a scene, a recipe or a lesson, by the ids with which an author changes or records them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from gdviz.api.clips import stage_request
from gdviz.api.targets import read_request
from gdviz.config.settings import LookSettings
from gdviz.experiments.experiment import run_experiment
from gdviz.lessons.asking import ask_for
from gdviz.lessons.reading import is_a_lesson
from gdviz.storyboard.speech import spoken

if TYPE_CHECKING:
    from gdviz.lessons.outline import Outline
    from gdviz.rendering.frames import Frames


class Entry(NamedTuple):
    id: str
    caption: str
    speech: str


@dataclass(frozen=True)
class Section:
    """A scene, or the cards between two."""

    name: str
    """In a lesson, that of its clip, such as 02-slope; otherwise empty."""
    entries: list[Entry]
    panels: Sequence[str] = ()


def script_of(
    target: str, given: Mapping[str, Any], tell: Callable[[str], None], *, allow_code: bool
) -> list[Section]:
    """With --recordings, it is also saved in that folder."""
    from gdviz.speech.narrator import Script, notes_on_numbers, save_script

    script: Script
    if is_a_lesson(target):
        script = outline = ask_for(target, given, allow_code=allow_code).outline(tell)
        sections = list(_sections(outline))
    else:
        request = read_request(target, given, LookSettings).without_its_files()
        script = staged = stage_request(*run_experiment(request, tell=tell))
        for note in staged.notes:
            tell(note)
        sections = [_scene("", staged.prefix, staged.clips[0])]
    for note in notes_on_numbers(script.lines):
        tell(note)
    if folder := given.get("recordings"):
        save_script(script, folder, tell)
    return sections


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
