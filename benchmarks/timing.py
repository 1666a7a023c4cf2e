"""Timing a whole process."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import av
import click

GDVIZ = (sys.executable, "-m", "gdviz")

# pip compiled the peers to bytecode. A checkout may have none, and Python may be told to write none.
for _package in ("gdviz", "scenes"):
    compileall.compile_dir(Path(__file__).resolve().parents[1] / _package, quiet=1)


@dataclass(frozen=True)
class Measure:
    seconds: float
    busy_cores: float
    """Processor time, workers included, over the time that passed."""
    peak_megabytes: float
    """Of the largest process."""
    file_kilobytes: float
    clip_seconds: float


def with_a_cache_in(folder: str) -> dict[str, str]:
    """An environment in which no frame has been cached yet. The other libraries keep their own caches."""
    usual = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    (own := Path(folder, ".cache")).mkdir(exist_ok=True)
    for other in usual.glob("*"):
        if other.name != "gdviz" and not (own / other.name).exists():
            (own / other.name).symlink_to(other)
    return {**os.environ, "XDG_CACHE_HOME": str(own)}


def measure(command: Sequence[str], folder: str | None = None) -> Measure:
    """By default the command runs in an empty folder, where it may write videos. The largest is its clip."""
    with nullcontext(folder) if folder else tempfile.TemporaryDirectory() as folder:
        environment, start = with_a_cache_in(folder), time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            raise click.ClickException(f"this failed: {' '.join(command)}")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        busy = (usage.ru_utime + usage.ru_stime) / seconds
        if not (clip := max(Path(folder).rglob("*.mp4"), key=os.path.getsize, default=None)):
            return Measure(seconds, busy, peak, 0, 0)
        with av.open(clip) as container:
            return Measure(seconds, busy, peak, clip.stat().st_size / 1e3, (container.duration or 0) / 1e6)


def render(flags: str) -> Measure:
    return measure([*GDVIZ, "render", *flags.split(), "-o", "clip.mp4"])


def row(*cells: str) -> None:
    click.echo(f"| {' | '.join(cells)} |")


def heading(*cells: str) -> None:
    click.echo()
    row(*cells)
    click.echo("|---" * len(cells) + "|")
