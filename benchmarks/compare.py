"""Time gdviz beside stock Manim, matplotlib and its own encoder: 10 s at 1080p30, default quality.

The matplotlib baseline needs the ffmpeg program. Runs take turns, and the median of each counts.
"""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import click
from timing import Measure, heading, measure, render, row

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Workload:
    scene: str
    settings: dict[str, float]
    peers: tuple[str, ...]
    target: float

    def run(self, tool: str) -> Measure:
        if tool not in ("gdviz", "start-up"):
            baseline = str(HERE / "baselines" / f"stock_{tool}.py")
            return measure([sys.executable, baseline, self.scene, "10", "clip.mp4"])
        settings = self.settings | ({"duration": 0.1, "fps": 10} if tool == "start-up" else {})
        return render(" ".join([self.scene, *(f"--{name} {value}" for name, value in settings.items())]))


# The settings give gdviz the runs that the baselines draw.
RUN = {"steps": 30, "duration": 10}
WORKLOADS = (
    Workload("parabola", {"eta": 0.02, **RUN}, ("manim", "matplotlib"), 6),
    Workload("bowl", {"eta": 0.05, "orbit": 60, **RUN}, ("manim", "matplotlib"), 8),
    Workload("bowl-and-fit", {"eta": 0.05, "orbit": 0, **RUN}, ("matplotlib",), 20),
)


@click.command(help=__doc__)
@click.argument("scenes", nargs=-1, type=click.Choice([workload.scene for workload in WORKLOADS]))
@click.option("--runs", default=3, help="Runs of each peer, and of gdviz before and after each.")
@click.option("--quick", is_flag=True, help="Skip stock Manim's bowl, which takes many minutes.")
def main(scenes: tuple[str, ...], runs: int, quick: bool) -> None:
    if not shutil.which("ffmpeg"):
        raise click.ClickException("the matplotlib baseline needs ffmpeg on the PATH.")
    heading(
        *("Clip", "Stock Manim", "matplotlib", "gdviz", "Speed-up", "Target", "Start-up", "Floor"),
        *("Over the floor", "Peak memory", "File", "PSNR (worst frame)", "Frames that move"),
    )
    for workload in (each for each in WORKLOADS if each.scene in scenes or not scenes):
        peers = [
            peer for peer in workload.peers if not (quick and (workload.scene, peer) == ("bowl", "manim"))
        ]
        found: dict[str, list[Measure]] = {}
        for tool in ["gdviz", "start-up", *(peers + ["gdviz", "start-up"]) * runs]:
            found.setdefault(tool, []).append(workload.run(tool))
        times = {tool: median(run.seconds for run in found[tool]) for tool in found}
        ratio = min(times[peer] for peer in peers) / times["gdviz"]
        command = [sys.executable, str(HERE / "floor.py"), workload.scene, json.dumps(workload.settings)]
        floor = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        row(
            f"`{workload.scene}`",
            *(
                f"{times[tool]:.1f} s" if tool in times else "not run"
                for tool in ("manim", "matplotlib", "gdviz")
            ),
            f"{ratio:.1f}×",
            f"{workload.target}×, {'met' if ratio >= workload.target else 'missed'}",
            f"{times['start-up']:.1f} s",
            f"{floor['seconds']:.1f} s",
            f"{(times['gdviz'] - times['start-up']) / floor['seconds']:.2f}×",
            f"{max(run.peak_megabytes for run in found['gdviz']):.0f} MB",
            f"{found['gdviz'][0].file_kilobytes:.0f} kB",
            f"{floor['psnr']:.1f} ({floor['worst_psnr']:.1f}) dB",
            f"{floor['moving']:.0%}",
        )


if __name__ == "__main__":
    main()
