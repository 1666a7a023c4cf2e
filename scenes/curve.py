from collections.abc import Iterator

from gdviz.kit import (
    Beat,
    Degrees,
    DescentScene,
    FittedCurve,
    Layout,
    LossByStep,
    Shots,
    Slot,
    Story,
    range_of_degrees,
    row,
)


class Curve(DescentScene):
    """Powers of x bend the fit. Too few miss the shape; with too many, the loss on held-out rows rises."""

    defaults = {"data": "wave", "degree": "auto", "validation": 0.3}
    features = (1,)
    needs_data = True
    compares = ("degree",)
    models = ("linear", "polynomial", "penalized")
    ignores = ("path",)
    heading = "curve"

    def comparisons(self, story: Story) -> Story:
        return range_of_degrees(story)

    def layout(self, story: Story) -> Layout:
        shots: Shots = {f"fit-{run.index}": Slot(FittedCurve, run.index) for run in story.each}
        last = len(story.each) - 1
        watched = row(Slot(FittedCurve, last), Slot(LossByStep, last), widths=(5, 4))
        return Layout({**shots, "losses": watched, "all": row(FittedCurve, Degrees, widths=(8, 7))})

    def script(self, story: Story) -> Iterator[Beat]:
        *lower, highest = story.each
        yield Beat(say="question-curve", reveal={"data"}, seconds=1.4)
        if story.run.trace.held_out:
            yield Beat(say="hold-out", reveal={"held-out", "loss-axes"}, seconds=1.2, rest=0.6)
        for fit in lower:
            yield from self.opening(fit, "add-powers" if fit.index else "try-line")
            yield from self.descent(fit, fit.run.trace.steps)
            yield Beat(say="underfits" if fit.holds("underfits") else "fits-closer", run=fit.index, rest=1)
        yield from self.opening(highest, "more-powers" if lower else "try-line")
        if story.run.trace.held_out:
            yield from self.against_held_out_rows(highest)
        else:
            yield from self.descent(highest, highest.run.trace.steps)
            yield Beat(say="fits-closer", run=highest.index, rest=1)
        if lower:
            best = story.best_on_held_out_rows
            yield Beat(say="best-degree", run=best, shot="all")
            yield Beat(reveal={"table"}, seconds=1.5)
            is_clear = story.each[best].holds("best-degree-of-few")
            yield Beat(
                reveal={f"past:{run.index}" for run in story.each if is_clear and run.index != best}, rest=2
            )

    def opening(self, fit: Story, say: str) -> Iterator[Beat]:
        yield Beat(say=say, run=fit.index, shot=f"fit-{fit.index}" if fit.index else None)
        yield Beat(reveal={"equation", "score"}, seconds=0.6)
        yield Beat(run=fit.index, reveal={"model", "residuals"})

    def descent(self, fit: Story, end: int) -> Iterator[Beat]:
        for step in fit.first_steps(min(2, end)):
            yield Beat(run=fit.index, to_step=step, seconds=0.8)
        yield Beat(run=fit.index, to_step=end, seconds=3.5)

    def against_held_out_rows(self, fit: Story) -> Iterator[Beat]:
        run, steps = fit.index, fit.run.trace.steps
        yield Beat(shot="losses")
        yield Beat(reveal={"history", "loss", "held-out-score", "held-out-residuals"})
        yield Beat(say="both-fall", run=run)
        yield from self.descent(fit, fit.facts.best_step if fit.facts.overfits else steps)
        if fit.facts.overfits:
            yield Beat(reveal={"lowest-held-out"}, seconds=0.6)
            yield Beat(say="held-out-rises", run=run, to_step=steps, seconds=7)
            yield Beat(say="overfits", run=run, hide={"residuals", f"residuals:{run}"}, rest=1.5)
        else:
            yield Beat(say="through-every-row", run=run)
            yield Beat(say="held-out-holds", run=run, rest=1)
