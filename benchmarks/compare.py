"""Time gdviz beside stock Manim and matplotlib: whole processes, 10 s at 1080p30, default quality.

The matplotlib baseline needs the ffmpeg program. Runs take turns, and the median of each counts.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import click

BASELINES = Path(__file__).resolve().parent / "baselines"
SECONDS = "10"


@dataclass(frozen=True)
class Workload:
    scene: str
    flags: tuple[str, ...]
    peers: tuple[str, ...]
    target: float


# The flags give gdviz the runs that the baselines draw.
WORKLOADS = (
    Workload("parabola", ("--eta", "0.02"), ("manim", "matplotlib"), 3),
    Workload("bowl", ("--eta", "0.05", "--orbit", "60"), ("manim", "matplotlib"), 3),
    Workload("bowl-and-fit", ("--eta", "0.05", "--orbit", "0"), ("matplotlib",), 7),
)


@dataclass(frozen=True)
class Measure:
    seconds: float
    peak_megabytes: float
    file_kilobytes: float


def measure(workload: Workload, tool: str) -> Measure:
    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder, "clip.mp4")
        if tool == "gdviz":
            settings = [*workload.flags, "--steps", "30", "--duration", SECONDS, "-o", str(clip)]
            command = [sys.executable, "-m", "gdviz", "render", workload.scene, *settings]
        else:
            command = [
                sys.executable,
                str(BASELINES / f"stock_{tool}.py"),
                workload.scene,
                SECONDS,
                str(clip),
            ]
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            raise click.ClickException(f"{tool} failed on {workload.scene}")
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Measure(seconds, peak_bytes / 1e6, clip.stat().st_size / 1e3)


@click.command(help=__doc__)
@click.argument("scenes", nargs=-1, type=click.Choice([workload.scene for workload in WORKLOADS]))
@click.option("--runs", default=3, help="Runs of each tool. A peer twice as slow as the other runs once.")
@click.option("--quick", is_flag=True, help="Skip stock Manim's bowl, which takes many minutes.")
def main(scenes: tuple[str, ...], runs: int, quick: bool) -> None:
    if not shutil.which("ffmpeg"):
        raise click.ClickException("the matplotlib baseline needs ffmpeg on the PATH.")
    click.echo("| Clip | Stock Manim | matplotlib | gdviz | Speed-up | Target | Peak memory | File |")
    click.echo("|---|---|---|---|---|---|---|---|")
    for workload in WORKLOADS:
        if scenes and workload.scene not in scenes:
            continue
        peers = [
            peer for peer in workload.peers if not (quick and (workload.scene, peer) == ("bowl", "manim"))
        ]
        found = {tool: [measure(workload, tool)] for tool in ("gdviz", *peers)}
        quickest = min(found[peer][0].seconds for peer in peers)
        for tool in [tool for tool in found if found[tool][0].seconds < 2 * quickest] * (runs - 1):
            found[tool].append(measure(workload, tool))
        medians = {tool: statistics.median(run.seconds for run in found[tool]) for tool in found}
        ratio = min(medians[peer] for peer in peers) / medians["gdviz"]
        cells = [
            f"`{workload.scene}`",
            *(
                f"{medians[tool]:.1f} s" if tool in medians else "not run"
                for tool in ("manim", "matplotlib", "gdviz")
            ),
            f"{ratio:.1f}×",
            f"{workload.target}×, {'met' if ratio >= workload.target else 'missed'}",
            f"{max(run.peak_megabytes for run in found['gdviz']):.0f} MB",
            f"{found['gdviz'][0].file_kilobytes:.0f} kB",
        ]
        click.echo(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
