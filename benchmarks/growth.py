"""Time every scene at its defaults, and see how time and memory grow with the job. One run of each."""

import os
import sys
import tempfile
from pathlib import Path

import click
import numpy as np
from timing import GDVIZ, heading, measure, render, row

from gdviz.config.catalog import SCENE_NAMES


def scenes() -> None:
    heading("Scene", "Lasts", "Renders in", "Peak memory", "File")
    for name in SCENE_NAMES:
        run = render(name)
        memory, size = f"{run.peak_megabytes:.0f} MB", f"{run.file_kilobytes / 1000:.1f} MB"
        row(f"`{name}`", f"{run.clip_seconds:.0f} s", f"{run.seconds:.1f} s", memory, size)


def ratios() -> None:
    heading("This", "Against", "Seconds", "Ratio", "Target")

    def compare(name: str, other: str, first: float, second: float, target: str) -> None:
        row(name, other, f"{first:.2f} / {second:.2f}", f"{first / second:.2f}", target)

    importing = measure([sys.executable, "-c", "import manim"]).seconds
    compare("`--help`", "importing Manim", measure([*GDVIZ, "--help"]).seconds, importing, "under 0.33")
    for name in ("parabola", "bowl", "bowl-and-fit"):
        sheet = measure([*GDVIZ, "render", name, "--sheet"]).seconds
        compare(f"`{name} --sheet`", "importing Manim", sheet, importing, "under 3")
    for name in ("parabola", "bowl", "bowl-and-fit"):
        start_up = render(f"{name} --draft --duration 0.1").seconds
        draft, full = (render(f"{name} {flag}").seconds - start_up for flag in ("--draft", ""))
        compare(f"`{name} --draft`", "the full clip, start-up aside", draft, full, "under 0.33")

    run = "bowl-and-fit --duration 10 --batch-size 32 --eta 0.001 --steps"
    many, few = (render(f"{run} {steps} --data big-plane").seconds for steps in (156_250, 15_625))
    compare("156,250 steps", "15,625", many, few, "1.5")
    with tempfile.TemporaryDirectory() as folder:
        times, path, random = [], Path(folder, "rows.csv"), np.random.default_rng(0)
        for rows in (1_000_000, 100_000):
            x = random.uniform(-10, 10, (rows, 2))
            np.savetxt(path, np.column_stack([x, x @ (5, 2) + random.normal(0, 10, rows)]), "%.6f", ",")
            reading = measure([*GDVIZ, "trace", "--data", str(path), "--steps", "0"])
            times.append((render(f"{run} 15625 --data {path}").seconds - reading.seconds, reading))
        compare("1,000,000 rows", "100,000, reading aside", times[0][0], times[1][0], "1.5")
        name = f"Reading 1,000,000 rows ({times[0][1].peak_megabytes:.0f} MB)"
        compare(name, "100,000", times[0][1].seconds, times[1][1].seconds, "10")


def memory() -> None:
    heading("Clip", "Renders in", "Peak memory")
    for flags in ("--duration 10", "--duration 100", "--duration 5 --size 3840x2160 --fps 60"):
        run = render(f"bowl {flags}")
        row(f"`bowl {flags}`", f"{run.seconds:.1f} s", f"{run.peak_megabytes:.0f} MB")


def workers() -> None:
    heading("Command", "One worker", "Two workers", "Two cores busy")
    for command in ("build regression", "build intuition"):
        one, two = (measure([*GDVIZ, *command.split(), "--workers", count]) for count in "12")
        row(f"`{command}`", f"{one.seconds:.1f} s", f"{two.seconds:.1f} s", f"{two.busy_cores / 2:.0%}")


def narration() -> None:
    """On Linux, where the variable moves the cache of sentences."""
    heading("Command", "Lasts", "With an empty cache", "Peak memory")
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
    for flags in ("", " --voice en_US-ljspeech-medium"):
        with tempfile.TemporaryDirectory() as os.environ["XDG_CACHE_HOME"]:
            run = measure([*GDVIZ, *(command := f"build regression --narrate{flags}").split()])
        row(
            f"`{command}`",
            f"{run.clip_seconds:.0f} s",
            f"{run.seconds:.0f} s",
            f"{run.peak_megabytes:.0f} MB",
        )


PARTS = {part.__name__: part for part in (scenes, ratios, memory, workers, narration)}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts: tuple[str, ...]) -> None:
    for name in parts or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main()
