"""One drawing of a film, into several files at once, each within a limit of size."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from gdviz.arrays import Pixels
from gdviz.errors import GdvizError
from gdviz.export.film import Film, Grade
from gdviz.export.gif import gif_sink
from gdviz.export.video import video_sink
from gdviz.files import complete_file

Advance = Callable[[int, int], None]

_FRAMES_WAITING = 8
_GIF_BESIDE_VIDEO = 800, 25
"""The longest side and the highest rate of a GIF that shares a video's frames."""
_FASTEST_GIF = 50
"""Browsers slow a delay under two hundredths of a second down to ten."""
_RETREAT = (
    (1.0, 120, 1),
    (1.0, 15, 1),
    (1.0, 10, 2),
    (0.8, 10, 2),
    (0.64, 10, 2),
    (0.64, 6.25, 3),
    (0.5, 6.25, 3),
    (0.5, 5, 4),
    (0.4, 5, 4),
    (0.32, 3, 4),
)
"""Scale, highest frame rate and softness. Smoothness goes before size, which is what makes text legible."""


@dataclass(frozen=True)
class _Draft:
    path: Path
    partial: str
    grade: Grade

    @property
    def kind(self) -> str:
        return self.path.suffix.lower()[1:]

    @property
    def weight(self) -> int:
        return Path(self.partial).stat().st_size


def write_film(
    film: Film, paths: Sequence[Path], limit: int | None = None, advance: Advance = lambda done, total: None
) -> list[str]:
    """No file appears unless all do. Returns a note for each that gave something up."""
    with ExitStack() as stack:
        drafts = [
            _Draft(path, stack.enter_context(complete_file(path)).name, _first_grade(film, path, len(paths)))
            for path in paths
        ]
        _encode(film, drafts, advance)
        return [_shrink(film, draft, limit, advance) for draft in drafts if limit and draft.weight > limit]


def _first_grade(film: Film, path: Path, files: int) -> Grade:
    if path.suffix.lower() != ".gif":
        return Grade()
    side, rate = _GIF_BESIDE_VIDEO if files > 1 else (max(film.size), _FASTEST_GIF)
    return Grade(min(1.0, side / max(film.size)), math.ceil(film.fps / rate))


def _encode(film: Film, drafts: Sequence[_Draft], advance: Advance) -> None:
    """Frames are drawn on this thread, and each file is encoded on another."""
    with ExitStack() as stack:
        sinks = [
            stack.enter_context(
                gif_sink(draft.partial, film, draft.grade)
                if draft.kind == "gif"
                else video_sink(draft.partial, draft.kind, film, draft.grade)
            )
            for draft in drafts
        ]
        workers = [stack.enter_context(ThreadPoolExecutor(1)) for _ in drafts]
        waiting, behind = deque[Future[None]](), set(range(len(drafts)))
        for frame in range(film.frame_count):
            if takers := [index for index, draft in enumerate(drafts) if draft.grade.keeps(frame, film)]:
                pixels, changed = film.draw(frame)
                behind = set(range(len(drafts))) if changed else behind
            for index in takers:
                news = _resized(pixels, drafts[index].grade.size(film)) if index in behind else None
                waiting.append(workers[index].submit(sinks[index](news)))
                behind.discard(index)
            while len(waiting) > _FRAMES_WAITING * len(drafts):
                waiting.popleft().result()
            advance(frame + 1, film.frame_count)
        for job in waiting:
            job.result()


def _resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    if pixels.shape[1::-1] == size:
        return pixels
    opaque = Image.frombuffer("RGBX", (pixels.shape[1], len(pixels)), pixels.tobytes())
    return np.array(opaque.resize(size, Image.Resampling.HAMMING))


def _shrink(film: Film, draft: _Draft, limit: int, advance: Advance) -> str:
    first = draft.grade
    grades = dict.fromkeys(
        Grade(first.scale * scale, max(first.stride, math.ceil(film.fps / rate)), softness)
        for scale, rate, softness in _RETREAT
        for softness in [softness * (draft.kind != "gif")]
    )
    *_, last = grades
    for grade in grades:
        # The estimate is hopeful, so that it passes over only what cannot fit.
        hope = (grade.scale / draft.grade.scale) ** 1.6 * (draft.grade.stride / grade.stride) ** 0.85
        hope *= 0.62 ** (grade.softness - draft.grade.softness)
        if grade != draft.grade and (draft.weight * hope <= limit or grade == last):
            draft = replace(draft, grade=grade)
            _encode(film, [draft], advance)
            if draft.weight <= limit:
                return f"{draft.path.name} fits in {_bytes(limit)} with {_losses(film, first, grade)}."
    raise GdvizError(
        f"{draft.path.name} still takes {_bytes(draft.weight)} with {_losses(film, first, last)}. "
        "Raise --max-size, or lower --duration or --orbit."
    )


def _losses(film: Film, first: Grade, grade: Grade) -> str:
    losses = ["harder compression"] * (grade.softness > 0)
    if grade.stride != first.stride:
        losses.append(
            f"{film.fps / grade.stride:.3g} frames a second in place of {film.fps / first.stride:.3g}"
        )
    if grade.scale != first.scale:
        losses.append("{}x{} pixels in place of {}x{}".format(*grade.size(film), *first.size(film)))
    return ", and ".join(losses)


def _bytes(count: int) -> str:
    return f"{count / 1e6:.3g} MB" if count >= 999_500 else f"{count / 1e3:.3g} kB"
