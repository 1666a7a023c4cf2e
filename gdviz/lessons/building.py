"""From a lesson to its video: render the clips that have changed, join them, and watch for changes."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gdviz.api.clips import worker_count
from gdviz.config.recipes.writing import way_to
from gdviz.config.resolver import files_read_for
from gdviz.errors import GdvizError
from gdviz.export.companions import ForPhones
from gdviz.export.destination import check_outputs
from gdviz.files import digest, home_expanded
from gdviz.ledger import short_hash
from gdviz.lessons.asking import ask_for
from gdviz.lessons.reading import lesson_file, read_lesson
from gdviz.outputs import Outputs
from gdviz.rendering.workers import Workers, core_count, usual_worker_count
from gdviz.reporting import Advance, Tell, ignore
from gdviz.speech.recordings import sound_files

_SECONDS_BETWEEN_LOOKS = 0.3


def build_lesson(
    target: str,
    given: Mapping[str, Any],
    output: str | None,
    tell: Tell,
    advance: Advance,
    *,
    workers: int | str | None = None,
    allow_code: bool = False,
) -> tuple[list[Path], float]:
    """The lesson's files, its video first, and its length in seconds."""
    count, asked = worker_count(workers), ask_for(target, given, allow_code=allow_code)
    check_outputs(asked.settings)
    folder = Path("renders", asked.lesson.name) if output is None else home_expanded(output)
    if folder.suffix.lower() in (".mp4", ".webm", ".mov", ".gif"):
        raise GdvizError(f"a lesson is several files. Give -o a folder, such as {folder.with_suffix('')}.")
    # Two lessons may share a folder, and even a name.
    purpose = short_hash(way_to(file, folder) if (file := asked.lesson.file) else asked.lesson.name)
    with (
        Workers(count or usual_worker_count(asked.settings, len(asked.lesson.chapters))) as pool,
        Outputs(folder, asked.input_files, purpose) as outputs,
    ):
        outline = asked.outline(tell)
        pool.start()
        outline = outline.narrated(count or core_count(), tell, advance)
        # These import Manim, which planning has now done in isolation.
        from gdviz.lessons.parts import write_parts
        from gdviz.lessons.publishing import publish_lesson, stills_of

        stills_of(outline)  # A mistake in --at is reported before the work.
        parts = write_parts(outline, outputs, pool, tell, advance)
        phone = None
        if size := asked.settings.phone_pixels:
            # The lesson's notes were told as it was first planned.
            narrow = ask_for(target, {**given, "size": size}, allow_code=allow_code).outline(ignore)
            narrow = narrow.narrated(count or core_count(), ignore, advance)
            phone = ForPhones(narrow.film, narrow.caption_line)
        written = publish_lesson(outline, phone, parts, outputs, pool, advance)
    for note in (*written.notes, *pool.notes, *outputs.notes):
        tell(note)
    return [*written.paths, *(folder / f"{stem}.mp4" for stem in outline.stems)], outline.film.seconds


def changes_to(lesson: str, flags: Mapping[str, Any]) -> Iterator[None]:
    """Yields at once, and then after each change, which may have come while the caller was at work."""
    file = lesson_file(lesson)
    while True:
        paths = {file, *files_read_for(flags)}
        with suppress(GdvizError):
            paths.update(read_lesson(lesson, allow_code=True).input_files)  # Reading it runs nothing.
        built = seen = state_of(paths)
        yield
        # A file that is still being written is left to settle.
        while (state := state_of(paths)) == built or state != seen:
            seen = state
            time.sleep(_SECONDS_BETWEEN_LOOKS)


def state_of(paths: set[Path]) -> dict[Path, str | None]:
    """A folder of recordings counts by its sound files."""
    sounds = {
        file: str(file.stat().st_mtime_ns) for path in paths for file in sound_files(path) if file.exists()
    }
    return {path: digest(path) for path in paths} | sounds
