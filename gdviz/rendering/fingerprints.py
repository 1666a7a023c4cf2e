"""Telling that frames show the same without drawing them, so that those of an earlier render can be used."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import fields
from functools import cache
from hashlib import sha256

from gdviz.cache import state_of_the_code
from gdviz.config.parsers import is_supplied
from gdviz.config.settings import OUTPUT_SETTINGS, SPEECH_SETTINGS, named_files
from gdviz.config.themes import Theme
from gdviz.experiments.study import Study
from gdviz.files import digest
from gdviz.graphics.fonts import installed_font_files
from gdviz.rendering.scene import DescentScene

_NOT_DRAWN = {*OUTPUT_SETTINGS, *SPEECH_SETTINGS, "waits_at_steps"} - {"slider"}


def fingerprint(parts: Iterable[object]) -> str | None:
    """None stands for something that cannot be told, and so makes the whole None."""
    total = sha256()
    for part in parts:
        if part is None:
            return None
        total.update(sha256(part if isinstance(part, bytes) else ascii(part).encode()).digest())
    return total.hexdigest()


@cache
def _of_the_installation() -> str | None:
    return fingerprint([state_of_the_code(), installed_font_files()])


def of_the_look(theme: Theme) -> str | None:
    return fingerprint([_of_the_installation(), theme, list(map(digest, theme.files))])


def of_a_scene(scene: DescentScene, studies: Sequence[Study], theme: Theme, given: Set[str]) -> str | None:
    """Of all that decides a frame, besides its state. What a user's own objects do cannot be told."""
    values = {each.name: getattr(scene.settings, each.name) for each in fields(scene.settings)}
    values = {name: value for name, value in values.items() if name not in _NOT_DRAWN}
    if any(map(is_supplied, values.values())):
        return None
    # A recipe may keep choices that its settings do not show, so the runs themselves count.
    studies = [*studies, *(story.study for story in (scene.story, *scene.page_stories.values()))]
    runs = [run for study in studies for run in study.runs]
    tables = {id(data): data for run in runs if (data := run.problem.data)}.values()
    return fingerprint(
        [
            of_the_look(theme),
            (type(scene), values, sorted(given - _NOT_DRAWN)),
            list(map(digest, named_files(values).values())),
            scene.picture.from_the_script.content,
            [(data.x_names, data.y_name, data.classes) for data in tables],
            *(each.tobytes() for data in tables for each in (data.x, data.y)),
            [run.eta for run in runs],
            *(each.tobytes() for run in runs for each in (run.trace.position, run.trace.loss)),
        ]
    )
