"""From settings to finished files."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gdviz.arrays import Pixels
from gdviz.catalog import SceneInfo, scene_info
from gdviz.errors import GdvizError
from gdviz.experiment import Study, perform
from gdviz.isolation import manim_in_isolation
from gdviz.optim.trace import Trace
from gdviz.settings import RunSettings, Settings, read_settings

if TYPE_CHECKING:
    from gdviz.scene import DescentScene


@dataclass(frozen=True)
class Clip:
    """What `render` made."""

    paths: tuple[Path, ...]
    traces: tuple[Trace, ...]
    seconds: float
    notes: tuple[str, ...]

    @property
    def path(self) -> Path:
        return self.paths[0]

    @property
    def trace(self) -> Trace:
        return self.traces[0]


def descend(**settings: Any) -> Trace:
    """Run gradient descent and return every step. The keywords are the flags of `gdviz trace`."""
    runs = study_for(None, settings).runs
    if len(runs) > 1:
        raise GdvizError(
            f"descend returns one trace, and {runs[0].known_by[0]} has several values. Call it for each."
        )
    return runs[0].trace


def render(target: str, *, output: str | PathLike[str] | None = None, **settings: Any) -> Clip:
    """Render a scene. The keywords are the flags of `gdviz render`."""
    return make_clip(target, settings, output)


def study_for(target: str | None, given: Mapping[str, Any]) -> Study:
    info = scene_info(target) if target else SceneInfo()
    return perform(read_settings(given, info, RunSettings), info)


def make_clip(
    target: str,
    given: Mapping[str, Any],
    output: str | PathLike[str] | None,
    tell: Callable[[str], None] = lambda note: None,
    advance: Callable[[int, int], None] = lambda done, total: None,
) -> Clip:
    """`tell` gets each note before the slow work begins, and `advance` the count of frames."""
    info = scene_info(target)
    settings = read_settings(given, info, Settings)
    paths = _output_paths(info.name, settings, output)
    for path in paths:
        protect_data(path, settings.data)
    study = perform(settings, info)
    notes = notes_on(settings, study)
    for note in notes:
        tell(note)
    scene = build_scene(info, settings, study)
    stills = _still_frames(scene, settings)
    for path in paths:
        if path.suffix.lower() == ".mp4":
            write_video(path, scene, settings, advance)
        else:
            _write_still(path, scene, settings, stills)
    return Clip(
        tuple(paths), tuple(run.trace for run in scene.story.study.runs), scene.timeline.seconds, notes
    )


def notes_on(settings: Settings, study: Study) -> tuple[str, ...]:
    evened = "made the size {}x{}, because video needs even sides.".format(*settings.pixels)
    return (evened,) * (settings.size not in (None, settings.pixels)) + study.notes


def protect_data(output: Path, data: str) -> None:
    source = Path(data).expanduser()
    if output.exists() and source.exists() and output.samefile(source):
        raise GdvizError(f"{output} is the data file, and would be overwritten. Give -o another name.")


def build_scene(
    info: SceneInfo, settings: Settings, study: Study, captions: Sequence[str] = ()
) -> "DescentScene":
    with manim_in_isolation():
        module = import_module(f"gdviz.scenes.{info.module}")
        scene: DescentScene = getattr(module, info.class_name)(given=(settings, study), captions=captions)
    return scene


def _output_paths(name: str, settings: Settings, output: str | PathLike[str] | None) -> list[Path]:
    wants_still = settings.sheet or settings.at is not None
    formats = list(dict.fromkeys(settings.format))
    path = Path("renders") if output is None else Path(output).expanduser()
    if output is None or path.is_dir() or str(output).endswith("/"):
        path = path / name
    elif (suffix := path.suffix.lower()[1:]) in ("mp4", "png"):
        if formats and suffix not in formats:
            raise GdvizError(
                f"-o names a .{suffix} file, but --format asks for {formats[0]}. Make them agree."
            )
        formats = [suffix, *(other for other in formats if other != suffix)]
    elif suffix:
        raise GdvizError(f"cannot write '{path.name}'. End the name in .mp4 or .png.")
    formats = formats or ["png" if wants_still else "mp4"]
    if settings.sheet and settings.at is not None:
        raise GdvizError("--at picks one moment and --sheet shows them all. Leave one out.")
    if wants_still and "png" not in formats:
        raise GdvizError("--at and --sheet make a PNG. End -o in .png, or add --format png.")
    return [path if path.suffix.lower() == f".{kind}" else path.with_suffix(f".{kind}") for kind in formats]


def _still_frames(scene: "DescentScene", settings: Settings) -> list[int]:
    from gdviz.output.stills import SHEET_COLUMNS, SHEET_ROWS

    timeline = scene.timeline
    if settings.sheet:
        return timeline.telling_frames(SHEET_COLUMNS * SHEET_ROWS)
    if settings.at is None:
        return [timeline.frame_count - 1]
    if settings.at > timeline.seconds + 0.05:
        raise GdvizError(
            f"--at {settings.at:g} is past the end. The clip lasts {timeline.seconds:.1f} seconds."
        )
    return [min(round(settings.at * timeline.fps), timeline.frame_count - 1)]


def _write_still(path: Path, scene: "DescentScene", settings: Settings, frames: list[int]) -> None:
    from gdviz.output.stills import write_png, write_sheet

    if settings.sheet:
        write_sheet(path, (scene.draw(frame)[0] for frame in frames), settings.pixels)
    else:
        write_png(path, scene.draw(frames[0])[0])


def write_video(
    path: Path, scene: "DescentScene", settings: Settings, advance: Callable[[int, int], None]
) -> None:
    from gdviz.output.video import write_mp4

    def frames() -> Iterator[tuple[Pixels, bool]]:
        for frame in range(total := scene.timeline.frame_count):
            yield scene.draw(frame)
            advance(frame + 1, total)

    write_mp4(path, frames(), settings.pixels, settings.frame_rate)
