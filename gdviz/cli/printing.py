"""What the commands print besides paths: notes, errors, a run's result and the progress bar."""

import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from gdviz.config.settings import flag
from gdviz.errors import as_typed, listed
from gdviz.reporting import Advance, ignore

if TYPE_CHECKING:
    from gdviz.optim.trace import Trace

_ENDINGS = {
    "at the minimum": "at-minimum began-at-minimum",
    "at a minimum": "at-a-minimum began-at-a-minimum",
    "converged": "converged",
    "still falling, but slowly,": "falling-slowly",
    "at a local minimum": "other-valley",
    "at its start": "no-steps",
    "still on its way": "too-slow narrow-valley on-its-way still-going not-there",
    "with no minimum to reach": "no-minimum no-minimum-partly",
    "oscillating": "wanders bounded unsettled swinging",
    "oscillating near a minimum": "jitters hopping",
    "oscillating, but closing in": "settling",
    "diverging": "diverges blows-up blew-up path-blows-up",
    "bound to diverge": "will-diverge",
    "higher than it began": "ends-higher",
    "running off downhill": "runs-off runs-off-plainly",
    "on level ground": "level levels-off stalls",
    "about to land where the loss is undefined": "undefined",
    "ended by a stopping rule": "stopped stopped-early",
    "ended": "ends",
}
"""What the terminal says of each `EndFacts.ending`."""


def tell(note: str) -> None:
    click.echo(f"note: {note}", err=True)
    if changes := getattr(note, "changes", None):
        click.echo(f"note: as in: {as_typed(['gdviz', *_changed(sys.argv[1:], changes)])}", err=True)


def _changed(arguments: list[str], changes: Mapping[str, object]) -> list[str]:
    """A command's arguments with other values for some settings. None leaves one out."""
    values, kept, words = {flag(name): value for name, value in changes.items()}, [], iter(arguments)
    for word in (re.sub("^--lr(?==|$)", "--eta", word) for word in words):
        if word in values:
            next(words, None)
        elif word.partition("=")[0] not in values:
            kept.append(word)
    return kept + [str(word) for pair in values.items() if pair[1] is not None for word in pair]


def result_line(trace: "Trace", ending: str, diagnosis: dict[str, Any]) -> str:
    pairs = [f"{name} = {value:z.6g}" for name, value in zip(trace.parameters, trace.theta[-1], strict=True)]
    is_long = len(pairs) > 12 and (trace.degree > 1 or trace.hidden or trace.outputs > 1)
    values = listed(pairs, 6) if is_long else ", ".join(pairs)
    steps = "1 step" if trace.steps == 1 else f"{trace.steps} steps"
    rule = "" if trace.optimizer == "gd" else f"{trace.optimizer}: "
    if trace.loss_name == "recorded":  # Its θ is only a place in a slice.
        cut = ", and is not finite from then on" * (trace.outcome == "diverged")
        return f"recorded {steps}: the loss went from {trace.loss[0]:.6g} to {trace.loss[-1]:.6g}{cut}"
    end = f"θ is {values}; {trace.metric_name} {trace.metric[-1]:.6g}"
    for name, scores in trace.scores.items():
        end += f"; {name.replace('_', ' ')} {scores[-1]:{'.2%' if 'accuracy' in name else '.6g'}}"
        if (guessing := diagnosis.get(name.replace("accuracy", "guessing_accuracy"))) is not None:
            end += f" (guessing {guessing:.2%})"
    verdict = next(words for words, endings in _ENDINGS.items() if ending in endings.split())
    if trace.hidden and verdict == "converged" and trace.loss[-1] > 0.05 * diagnosis["guessing_loss"]:
        verdict = "levelled off"  # It may be on a plateau.
    return f"{rule}{verdict} after {steps}: {end}"


def json_report(traces: list["Trace"], endings: list[str], diagnoses: list[dict[str, Any]]) -> dict[str, Any]:
    """What `gdviz trace --json` prints."""
    report = {name: getattr(traces[0], name) for name in ("rows", "parameters", "minimum")}
    report["eta_limit"] = next((trace.eta_limit for trace in traces if trace.eta_limit), None)
    report["runs"] = [
        {
            "outcome": trace.outcome,
            "steps": trace.steps,
            "theta": trace.theta[-1].tolist(),
            "loss": trace.loss[-1],
            "metric": trace.metric[-1],
            **{name: values[-1] for name, values in trace.scores.items()},
            "parameters": trace.parameters,
            "minimum": trace.minimum,
            "ending": ending,
            "diagnosis": diagnosis or None,
        }
        for trace, ending, diagnosis in zip(traces, endings, diagnoses, strict=True)
    ]
    return report


@contextmanager
def progress_bar() -> Iterator[Advance]:
    if not sys.stderr.isatty():
        yield ignore
        return
    from rich.console import Console
    from rich.progress import Progress

    # Refreshing by itself would take a thread, and workers could then not be forked.
    bar = Progress(console=Console(stderr=True, soft_wrap=True), transient=True, auto_refresh=False)
    task = bar.add_task("Rendering", total=None)

    def advance(done: int, total: int) -> None:
        bar.start()  # Not sooner, because a download draws a bar of its own.
        bar.update(task, completed=done, total=total, refresh=total < 300 or done % 15 == 1)

    try:
        yield advance
    finally:
        bar.stop()


def print_error(message: str) -> None:
    click.echo("\n".join(f"error: {line}" for line in message.splitlines()), err=True)
