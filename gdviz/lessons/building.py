"""From a lesson to its video: render the clips that have changed, and join them with title cards."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from gdviz.api.clips import worker_count
from gdviz.config.settings import LookSettings, Settings, checked, merge
from gdviz.errors import GdvizError
from gdviz.files import home_expanded
from gdviz.lessons.planning import plan_lesson
from gdviz.lessons.reading import read_lesson
from gdviz.rendering.workers import Workers, usual_worker_count


def build_lesson(
    target: str,
    given: Mapping[str, Any],
    output: str | None,
    tell: Callable[[str], None],
    advance: Callable[[int, int], None],
    *,
    workers: int | str | None = None,
    allow_code: bool = False,
) -> tuple[list[Path], float]:
    """The lesson's files, its video first, and its length in seconds."""
    count, lesson = worker_count(workers), read_lesson(target, allow_code=allow_code)
    flags, complaints = checked(given, LookSettings)
    lesson.title = flags.pop("title", lesson.title)
    shared = Settings(**merge(lesson.settings, flags))
    if shared.short:
        raise GdvizError("--short makes one scene into a clip. For a vertical lesson, give --size 1080x1920.")
    folder = Path("renders", lesson.name) if output is None else home_expanded(output)
    if folder.suffix.lower() == ".mp4":
        raise GdvizError(f"a lesson is several files. Give -o a folder, such as {folder.with_suffix('')}.")
    with Workers(count or usual_worker_count(shared, len(lesson.chapters))) as pool:
        plans = plan_lesson(lesson, flags, complaints, tell)
        for note in dict.fromkeys(note for plan in plans for note in plan.notes):
            tell(note)
        # These import Manim, which planning has now done in isolation.
        from gdviz.export.encoding import write_mp4s
        from gdviz.lessons.assembly import Assembly

        assembly = Assembly(lesson, plans, shared, folder)
        kept = assembly.reuse_clips()
        if kept:
            tell(f"kept {len(kept)} of {len(plans)} clips, which had not changed.")
        for path in write_mp4s(assembly.films(kept), pool, advance):
            assembly.finish(path)
    track, seconds = assembly.join()
    assembly.remove_stale_files()
    for note in (*pool.notes, *assembly.notes):
        tell(note)
    return [assembly.video, track, *assembly.recipes], seconds
