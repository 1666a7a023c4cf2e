"""Waiting for a lesson, its data or its own scenes to be saved."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gdviz.config.resolver import files_read_for
from gdviz.errors import GdvizError
from gdviz.files import digest
from gdviz.lessons.reading import lesson_file, read_lesson
from gdviz.speech.recordings import sound_files

_SECONDS_BETWEEN_LOOKS = 0.3


def changes_to(lesson: str, flags: Mapping[str, Any]) -> Iterator[None]:
    """Yields at once, and then after each change, which may have come while the caller was at work."""
    file = lesson_file(lesson)
    while True:
        paths = {file, *files_read_for(flags)}
        with suppress(GdvizError):
            paths.update(read_lesson(lesson, allow_code=True).input_files)  # Reading it runs nothing.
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
