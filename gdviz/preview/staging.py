"""What a recipe or a lesson comes to: its film, and its script beat by beat."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gdviz.api.memory import Memory
from gdviz.api.targets import read_request
from gdviz.config.placeholders import QUOTABLE
from gdviz.config.settings import LookSettings
from gdviz.errors import GdvizError
from gdviz.export.film import Film
from gdviz.export.publishing import film_of
from gdviz.lessons.asking import ask_for
from gdviz.narration.notation import as_text
from gdviz.narration.quotes import own_caption
from gdviz.rendering.frames import Frames
from gdviz.speech.narrator import Script
from gdviz.storyboard.speech import likely_length, written


class Row(NamedTuple):
    """A card or a beat."""

    id: str
    caption: str
    speech: str
    frames: range | None
    """As far as one at rest. A hidden beat has none."""
    scene: int | None = None
    """Counted from 0. A card has none."""
    beat: str = ""
    """Its id within its scene."""


@dataclass(frozen=True)
class Staging:
    film: Film
    script: Script
    settings: LookSettings
    scenes: list[Frames]
    titles: list[str]
    rows: list[Row]
    notes: list[str]

    @property
    def seconds_with_speech(self) -> float:
        """An estimate, since no sound has been made yet."""
        starts = {row.id: row.frames.start for row in self.rows if row.frames}
        ends, lines = [*starts.values(), self.film.frame_count][1:], self.script.lines
        return sum(
            max((end - start) / self.film.fps, likely_length(lines.get(name, ())))
            for (name, start), end in zip(starts.items(), ends, strict=True)
        )

    def with_placeholders(self, text: str, row: Row) -> str:
        """A number that an author keeps from gdviz's own words goes on following the run."""
        scene = self.scenes[row.scene or 0].scene
        passage = next((each for each in scene.storyboard.script.passages if each.id == row.beat), None)
        names: dict[str, list[str]] = {}
        for name in QUOTABLE if passage else ():
            try:
                story = scene.story_of(passage.page).each[passage.beat.run or 0] if passage else scene.story
                names.setdefault(as_text(own_caption(f"{{{name}}}", story, math=False)), []).append(name)
            except GdvizError:  # This run has no such number.
                continue
        for number, (name, *others) in names.items():
            pattern = rf"(?<![\w.,−-]){re.escape(number)}(?![.,]?\d)"
            # A single digit, or a number that two names share, could stand for anything.
            is_plain = len(number) > 1 and {name, *others} in ({name}, {"loss", "metric"})
            if is_plain and re.search(pattern, f"{row.caption} {row.speech}"):
                text = re.sub(pattern, f"{{{name}}}", text)
        return text


def stage_recipe(path: Path, memory: Memory) -> Staging:
    notes: list[str] = []
    request = read_request(path, {}, LookSettings).without_its_files()
    staged = memory.stage(*memory.run(request, notes.append))
    frames = staged.clips[0]
    rows = list(
        _rows(frames, 0, staged.prefix, {staged.prefix + name: each for name, each in frames.beats.items()})
    )
    return Staging(
        film_of(frames, ""), staged, frames.settings, [frames], [request.info.name], rows, [*staged.notes]
    )


def stage_lesson(path: Path, memory: Memory, *, allow_code: bool) -> Staging:
    notes: list[str] = []
    outline = ask_for(str(path), {}, allow_code=allow_code).outline(notes.append, memory)
    rows, beats, scenes = list[Row](), outline.beats, [plan.frames for plan in outline.plans]
    for number, cards in enumerate(outline.cards):
        rows += (Row(card.id, as_text(card.words), written(card.line), beats[card.id]) for card in cards)
        rows += _rows(scenes[number], number, outline.prefixes[number], beats) if number < len(scenes) else ()
    titles = [chapter.title for chapter in outline.film.chapters]
    return Staging(outline.film, outline, outline.settings, scenes, titles, rows, notes)


def _rows(frames: Frames, scene: int, prefix: str, beats: dict[str, range]) -> Iterator[Row]:
    script = frames.scene.storyboard.script
    shown = {passage.id: passage for passage in script.passages}
    for passage in script.unedited or script.passages:
        name, own = prefix + passage.id, shown.get(passage.id)
        speech = written(frames.lines.get(passage.id, ()))
        yield Row(
            name, as_text((own or passage).phrase), speech, beats[name] if own else None, scene, passage.id
        )
