"""Waiting for a lesson, its data or its own scenes to be saved."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gdviz.config.settings import named_files
from gdviz.config.themes import theme_named
from gdviz.errors import GdvizError
from gdviz.files import digest
from gdviz.lessons.reading import lesson_file, read_lesson
from gdviz.speech.recordings import sound_files

_SECONDS_BETWEEN_LOOKS = 0.3


def changes_to(lesson: str, flags: Mapping[str, Any]) -> Iterator[None]:
    """Yields at once, and then after each change, which may have come while the caller was at work."""
    file = lesson_file(lesson)
    while True:
        paths = {file, *named_files(flags).values()}
        with suppress(GdvizError):
            read = read_lesson(lesson, allow_code=True)  # Reading it runs nothing.
            paths.update(chapter.file for chapter in read.chapters if chapter.file)
            paths.update(card.image for card in read.cards if card.image)
            for settings in (read.settings, *(chapter.settings for chapter in read.chapters)):
                paths.update(named_files(settings).values())
            for theme in [each["theme"] for each in (flags, read.settings) if "theme" in each]:
                paths.update(theme_named(theme).files)
        built = seen = _state(paths)
        yield
        # A file that is still being written is left to settle.
        while (state := _state(paths)) == built or state != seen:
            seen = state
            time.sleep(_SECONDS_BETWEEN_LOOKS)


def _state(paths: set[Path]) -> dict[Path, str | None]:
    """A folder of recordings counts by its sound files."""
    sounds = {
        file: str(file.stat().st_mtime_ns) for path in paths for file in sound_files(path) if file.exists()
    }
    return {path: digest(path) for path in paths} | sounds
