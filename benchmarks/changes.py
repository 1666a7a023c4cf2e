"""Time the wait after a change, over that of doing it all: at 1080p30, with an empty cache."""

import json
import subprocess
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import Request, urlopen

import click
from timing import GDVIZ, heading, measure, render, row, with_a_cache_in

CAPTIONS = ("Down we go.", "Step by step, down we go to the bottom.", "And down again, a little further.")


def report(work: str, seconds: float, against: float, target: float) -> None:
    verdict = "met" if seconds <= target * against else "missed"
    row(work, f"{seconds:.2f} / {against:.1f}", f"{seconds / against:.2f}", f"{target:g}, {verdict}")


def again(command: str, target: float) -> None:
    """The caption is one of the last scene, which has the most to draw."""
    with TemporaryDirectory() as folder:
        measure([*GDVIZ, "new", "lesson", "--from", "regression"], folder)
        lesson, arguments = Path(folder, "lesson.toml"), [*GDVIZ, command, "lesson.toml"]
        text, first, later = lesson.read_text("utf-8"), measure(arguments, folder).seconds, []
        for caption in CAPTIONS:
            lesson.write_text(f'{text}beats.descent.say = "{caption}"\n', "utf-8")
            later.append(measure(arguments, folder).seconds)
    report(f"`{command} regression` after a changed caption, over the first", median(later), first, target)


def preview(target: str, beat: str, scene: int, rates: tuple[str, ...]) -> None:
    """From sending a change until its frame has come."""
    with TemporaryDirectory() as folder:
        command = [*GDVIZ, "preview", target, "--no-open"]
        environment = with_a_cache_in(folder)
        with subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            address = server.stdout.readline().strip() if server.stdout else ""

            def change(name: str, value: str) -> float:
                draft = json.load(urlopen(f"{address}state"))["draft"]
                asked = {"name": name, "value": value, "was": draft["typed"][name], "order": draft["order"]}
                start, headers = time.perf_counter(), {"Content-Type": "application/json"}
                draft = json.load(urlopen(Request(f"{address}change", json.dumps(asked).encode(), headers)))[
                    "draft"
                ]
                frame = next(each["frames"][1] for each in draft["rows"] if each["id"] == beat)
                urlopen(f"{address}frames/{frame}").read()
                return time.perf_counter() - start

            try:
                words = median(change(f"say {beat}", caption) for caption in CAPTIONS)
                eta = median(change(f"eta {scene}", rate) for rate in rates)
            finally:
                server.terminate()
        still = [
            *GDVIZ,
            "render",
            "bowl-and-fit" if scene else target,
            "--at",
            beat.removeprefix("07-bowl-and-fit-"),
        ]
        cold = median(measure([*still, *["--data", "penguins"] * bool(scene)]).seconds for _ in range(3))
    report(f"Preview of `{target}`: new words, over a cold still of the scene", words, cold, 0.15)
    report("The same, after a new η", eta, cold, 0.4)


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(["preview", "build", "slides", "web"]))
def main(parts: tuple[str, ...]) -> None:
    heading("Work", "Seconds", "Ratio", "Target")
    if "preview" in parts or not parts:
        preview("bowl", "descent", 0, ("0.05", "0.08", "0.1"))
        preview("penalty", "l2-curve-calms", 0, ("0.05", "0.08", "0.1"))
        preview("regression", "07-bowl-and-fit-descent", 6, ("0.05", "0.08", "good"))
    for command, target in (("build", 0.1), ("slides", 0.15)):
        if command in parts or not parts:
            again(command, target)
    if "web" in parts or not parts:
        bundle = render("bowl --web")
        report("`bowl --web`, over the clip's length", bundle.seconds, bundle.clip_seconds, 1.0)


if __name__ == "__main__":
    main()
