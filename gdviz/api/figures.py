"""From settings to a still figure."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from gdviz.api.targets import Target, read_request
from gdviz.config.resolver import Request
from gdviz.config.settings import FigureSettings
from gdviz.errors import GdvizError, suggest
from gdviz.experiments.experiment import run_experiment
from gdviz.export.destination import Output, destination
from gdviz.export.figures.kinds import KINDS, usual_kind
from gdviz.export.figures.sheet import Sheet, own_style
from gdviz.files import complete_file
from gdviz.narration.languages import language
from gdviz.narration.story import Story

_UNDATED: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def plot(target: Target, *, figure: str | None = None, output: Output = None, **settings: Any) -> Figure:
    """Draw a still figure, and save it if `output` is given. The keywords are the flags of `gdviz plot`."""
    request = read_request(target, settings, FigureSettings).without_its_files()
    drawn, kind = _draw(request, figure, lambda note: None)
    if output is not None:
        _save(drawn, _path(request, kind, output))
    return drawn


def write_figure(
    target: Target, figure: str | None, given: Mapping[str, Any], output: Output, tell: Callable[[str], None]
) -> Path:
    request = read_request(target, given, FigureSettings).without_its_files()
    drawn, kind = _draw(request, figure, tell)
    return _save(drawn, _path(request, kind, output))


def _draw(request: Request, figure: str | None, tell: Callable[[str], None]) -> tuple[Figure, str]:
    if figure is not None and str(figure).lower() not in KINDS:
        raise GdvizError(f"--figure cannot be '{figure}'. {suggest(str(figure), KINDS)}")
    request, study = run_experiment(request)
    settings = request.settings
    for note in (*request.notes, *study.notes):
        tell(note)
    story = Story(study, language(settings.lang), settings.symbol)
    kind = figure.lower() if figure else usual_kind(story, request.info.name)
    with own_style():
        sheet = Sheet(story, settings)
        KINDS[kind](sheet)
        sheet.finish()
    return sheet.figure, kind


def _path(request: Request, kind: str, output: Output) -> Path:
    place = destination(request, output, tuple(_UNDATED))
    return place.named or place.folder / f"{place.stem}-{kind}.png"


def _save(figure: Figure, path: Path) -> Path:
    kind = path.suffix.lower()[1:]
    with own_style(), complete_file(path) as file:
        figure.savefig(file, format=kind, metadata=_UNDATED[kind])
    return path
