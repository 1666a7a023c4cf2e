from collections.abc import Iterator

from gdviz.kit import (
    Beat,
    DescentScene,
    Layout,
    PenaltyMap,
    Story,
    SweptCurve,
    WeightBars,
    growing_penalty,
    row,
    two_weights,
)

INSTANT = 0.01
FIT = {"data", "held-out", "model"}
MAP = {"loss-axes", "contours", "minimum"}


class Penalty(DescentScene):
    """A penalty shrinks the weights and calms a wild curve. Its circle, or L1's diamond, meets the loss."""

    defaults = {"data": "wave", "degree": "auto", "validation": 0.3, "scale": "standard"}
    needs_data = True
    compares = ("l1", "l2")
    models = ("linear", "polynomial", "penalized")
    ignores = ("path", "start", "slider")
    heading = "penalty"

    def comparisons(self, story: Story) -> dict[str, Story | None]:
        return {
            "l2": growing_penalty(story, "l2"),
            "circle": two_weights(story, "l2"),
            "diamond": two_weights(story, "l1"),
            "l1": growing_penalty(story, "l1"),
        }

    def layout(self, story: Story) -> dict[str, Layout]:
        has_a_curve = story.shape == "line"
        both = row(SweptCurve, WeightBars, widths=(6, 5)) if has_a_curve else row(WeightBars)
        return {
            "l2": Layout({"fit": SweptCurve if has_a_curve else both, "weights": both}),
            "circle": Layout(PenaltyMap),
            "diamond": Layout(PenaltyMap),
            "l1": Layout(both),
        }

    def script(self, story: Story) -> Iterator[Beat]:
        pages = {"l2": self.shrinking, "circle": self.circle, "diamond": self.diamond, "l1": self.zeros}
        for page, beats in pages.items():
            if page in self.layouts:
                yield from beats(self.story_of(page))

    def sweep(self, story: Story, seconds: float = 1.5) -> Iterator[Beat]:
        for run in story.each[1:]:
            yield Beat(reveal={f"to-run-{run.index}"}, seconds=seconds)
            yield Beat(seconds=0.7)

    def shrinking(self, story: Story) -> Iterator[Beat]:
        yield Beat(page="l2", say="free-curve", reveal=FIT if story.shape == "line" else {"weights"})
        yield Beat(run=0, to_step=story.run.trace.steps, seconds=3)
        largest = {"largest": story.notation.number(abs(story.facts.last_weights).max(), "parameter", 3)}
        yield Beat(say="weight-sizes", quote=largest, shot="weights" if story.shape == "line" else None)
        yield Beat(reveal={"weights", "end-score"})
        yield Beat(say="add-l2", reveal={"penalty"})
        if story.compares:
            yield Beat(say="curve-calms")
            yield from self.sweep(story)
        if story.compares and story.run.trace.held_out:
            best = story.best_on_held_out_rows
            if story.each[-1].holds("too-much"):
                yield Beat(say="too-much", run=len(story.each) - 1)
            yield Beat(say="best-lambda", run=best)
            for run in reversed(story.each[best + 1 :]):
                yield Beat(hide={f"to-run-{run.index}"}, seconds=1.2)

    def circle(self, story: Story) -> Iterator[Beat]:
        yield Beat(page="circle", say="two-weights", reveal=MAP, seconds=1.3)
        yield Beat(say="circle", reveal={"shape", "penalty"}, seconds=1.4)
        yield from self.descent(story)
        if story.compares:
            yield Beat(say="circle-shrinks")
            yield from self.sweep(story, 1.3)

    def diamond(self, story: Story) -> Iterator[Beat]:
        if "circle" in self.layouts:
            yield Beat(page="diamond", say="diamond", reveal=MAP, seconds=INSTANT)
            yield Beat(seconds=1.1)
        else:
            yield Beat(page="diamond", say="two-weights", reveal=MAP, seconds=1.3)
            yield Beat(say="diamond")
        yield Beat(reveal={"shape", "penalty"}, seconds=1.4)
        yield Beat(reveal={"ball"}, seconds=0.4)
        yield Beat(run=0, to_step=story.run.trace.steps, seconds=1.6)
        yield Beat(reveal={"touching"}, seconds=0.6)
        if story.compares:
            yield Beat(say="raise-lambda")
            yield from self.sweep(story, 1.2)
        last = story.each[-1]
        yield Beat(say="corner-zero", run=last.index, seconds=INSTANT)
        yield Beat(reveal={"closer"} if last.holds("corner-zero") else set(), seconds=1.8, rest=0.8)

    def descent(self, story: Story) -> Iterator[Beat]:
        yield Beat(say="touches", reveal={"ball"}, seconds=0.4)
        yield Beat(run=0, to_step=story.run.trace.steps, seconds=2.6)
        yield Beat(reveal={"touching"})

    def zeros(self, story: Story) -> Iterator[Beat]:
        shown = FIT | {"weights", "penalty", "end-score"}
        yield Beat(page="l1", say="all-weights", reveal=shown, seconds=INSTANT)
        yield Beat(to_step=story.steps, seconds=INSTANT)
        yield Beat(reveal={"zeros"}, seconds=1.4)
        yield from self.sweep(story, 1.3)
        last, count = story.each[-1], story.notation.count
        quote = {"zeros": count(last.facts.zeros), "weights": count(len(last.facts.last_weights))}
        yield Beat(say="zeros", run=last.index, quote=quote, rest=1)
