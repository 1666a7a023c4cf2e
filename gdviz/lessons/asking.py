"""A lesson as a command asks for it: its file, with the flags over it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gdviz.api.memory import Memory
from gdviz.config.resolver import files_read_for
from gdviz.config.settings import LookSettings, Settings, checked, merge
from gdviz.config.themes import theme_named
from gdviz.errors import GdvizError
from gdviz.export.destination import formats_of
from gdviz.lessons.planning import plan_lesson
from gdviz.lessons.reading import Lesson, read_lesson
from gdviz.reporting import Tell

if TYPE_CHECKING:
    from gdviz.lessons.outline import Outline

_OF_THE_LOOK = {setting.name for setting in fields(LookSettings)}


@dataclass(frozen=True)
class AskedLesson:
    lesson: Lesson
    settings: Settings
    flags: dict[str, Any]
    """Those that go to its scenes."""
    complaints: list[str]

    @property
    def input_files(self) -> list[Path]:
        return [*self.lesson.input_files, *files_read_for(self.flags)]

    def outline(self, tell: Tell, memory: Memory | None = None) -> "Outline":
        plans = plan_lesson(self.lesson, self.flags, self.complaints, tell, memory)
        for note in dict.fromkeys(note for plan in plans for note in plan.notes):
            tell(note)
        # These import Manim, which planning has now done in isolation.
        from gdviz.graphics.fonts import note_on_missing_letters
        from gdviz.lessons.outline import Outline

        outline = Outline.of(self.lesson, self.settings, plans)
        text = "".join(
            span.text for cards in outline.cards for card in cards for span in card.words if not span.math
        )
        for note in note_on_missing_letters(text, theme_named(self.settings.theme)):
            tell(note)
        return outline


def ask_for(
    target: str, given: Mapping[str, Any], *, allow_code: bool, without: Collection[str] = ()
) -> AskedLesson:
    """Read a lesson, and merge the flags into it. Its settings that are named in `without` are ignored."""
    lesson = read_lesson(target, allow_code=allow_code)
    flags, complaints = checked(given, Settings)
    for settings in (lesson.settings, *(chapter.settings for chapter in lesson.chapters)):
        for name in without:
            settings.pop(name, None)
    lesson.title = flags.pop("title", lesson.title)
    values = merge(lesson.settings, flags)
    if values.get("sheet") or "at" in values:
        values["format"] = (*values.get("format", ()), "png")
    values["format"] = formats_of(values, "mp4")
    shared = Settings(**values)
    if shared.short:
        raise GdvizError("--short makes one scene into a clip. For a vertical lesson, give --size 1080x1920.")
    if "mov" in shared.format:
        raise GdvizError(
            "a .mov is one scene on a transparent background. Give gdviz render that scene's clip."
        )
    if shared.beats:
        raise GdvizError('--beats cuts one scene. In a lesson, write beats = "FIRST..LAST" under that scene.')
    if shared.slider:
        raise GdvizError("--slider switches between clips of one scene. Use it with gdviz render.")
    if shared.base_url and not shared.web:
        raise GdvizError("--base-url goes into the snippet that --web writes. Add --web.")
    lesson.settings, flags = (
        {name: value for name, value in each.items() if name in _OF_THE_LOOK}
        for each in (lesson.settings, flags)
    )
    return AskedLesson(lesson, shared, flags, complaints)
