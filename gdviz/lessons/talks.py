"""From a scene, a recipe or a lesson to slides."""

from collections.abc import Mapping
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gdviz.api.clips import stage_request, worker_count
from gdviz.api.targets import read_request
from gdviz.config.settings import LookSettings, flag
from gdviz.config.themes import theme_named
from gdviz.errors import GdvizError
from gdviz.experiments.experiment import run_experiment
from gdviz.files import home_expanded
from gdviz.lessons.asking import ask_for
from gdviz.lessons.reading import is_a_lesson
from gdviz.outputs import Outputs
from gdviz.rendering.workers import Workers, core_count, usual_worker_count
from gdviz.reporting import Advance, Tell

if TYPE_CHECKING:
    from gdviz.export.slides.deck import Deck


SUFFIXES = (".html", ".pptx", ".pdf")
_OF_THE_PACE = ("duration", "short")


def write_talk(
    target: str,
    given: Mapping[str, Any],
    output: str | None,
    tell: Tell,
    advance: Advance,
    *,
    workers: int | str | None = None,
    allow_code: bool = False,
    single_file: bool = False,
) -> tuple[list[Path], int]:
    """The files, and the number of slides."""
    named, count = None if output is None else home_expanded(output), worker_count(workers)
    if (kind := named.suffix.lower() if named else ".html") not in SUFFIXES:
        raise GdvizError(f"cannot write '{output}'. End the name in {', '.join(SUFFIXES)}.")
    if kind == ".pptx" and not find_spec("pptx"):
        raise GdvizError("a .pptx needs the slides extra. Install it with: pip install 'gdviz[slides]'")
    if single_file and kind != ".html":
        raise GdvizError(f"--single-file is for a page, and a {kind} is one file anyway. Leave it out.")
    for name in _OF_THE_PACE:
        if given.get(name):
            raise GdvizError(f"{flag(name)} has no effect on slides, which wait for you. Leave it out.")
    if kind == ".pdf" and any(given.get(name) for name in ("narrate", "voice", "recordings")):
        raise GdvizError("a PDF has no sound. Leave out --narrate, --voice and --recordings.")
    silence = {"narrate": False} if kind == ".pdf" else {}
    deck, settings, inputs = _deck(
        target, {**given, **silence, "waits_at_steps": True}, count or core_count(), tell, advance, allow_code
    )
    # These import Manim, which staging has now done in isolation.
    from gdviz.export.slides import handout, page

    path = named or Path("renders", f"{Path(target).stem.lower()}-slides.html")
    paths = [path]
    count = (
        1 if kind == ".pdf" else count or usual_worker_count(replace(settings, duration=deck.film.seconds))
    )
    with Workers(count) as pool, Outputs(path.parent, inputs) as outputs:
        if kind == ".pdf":
            handout.write_handout(deck, outputs.stage(path), advance)
        elif kind == ".pptx":
            from gdviz.export.slides.powerpoint import write_powerpoint

            write_powerpoint(deck, outputs.stage(path), pool, advance)
        else:
            paths += page.write_slides(deck, path, outputs, pool, advance, is_single_file=single_file)
    for note in (*outputs.notes, *pool.notes):
        tell(note)
    return paths, len(deck.slides)


def _deck(
    target: str, given: Mapping[str, Any], threads: int, tell: Tell, advance: Advance, allow_code: bool
) -> tuple["Deck", LookSettings, list[Path]]:
    """With its settings, and the files that it was made from."""
    outline = None
    if is_a_lesson(target):
        asked = ask_for(target, given, allow_code=allow_code, without=_OF_THE_PACE)
        outline, inputs = asked.outline(tell).narrated(threads, tell, advance), asked.input_files
    else:
        request = read_request(target, given, LookSettings).without_its_files()
        request = replace(request, ignored=request.ignored | dict.fromkeys(_OF_THE_PACE, ""))
        staged = stage_request(*run_experiment(request, tell=tell))
        for note in staged.notes:
            tell(note)
        frames, inputs = staged.narrated(threads, tell, advance).clips[0], staged.request.input_files
    from gdviz.export.publishing import description_of, film_of
    from gdviz.export.slides.deck import Deck, slides_of
    from gdviz.graphics.colors import as_bytes
    from gdviz.languages.language import language_named

    if outline:
        film, slides, title, settings = outline.film, outline.slides, outline.title, outline.settings
    else:
        film, slides, settings = film_of(frames, ""), slides_of(frames), frames.settings
        title = description_of(frames, request.info.name).title
    background = as_bytes(theme_named(settings.theme)["background"])
    return Deck(film, slides, title, language_named(settings.lang), background), settings, inputs
