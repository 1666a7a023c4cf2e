from collections.abc import Iterator

from gdviz.kit import (
    Altimeter,
    Beat,
    DescentScene,
    Layout,
    LossByStep,
    Shots,
    Story,
    cards,
    landscape_of,
    row,
    three_strides,
)


class Hiker(DescentScene):
    """A blindfolded walker steps downhill: strides too short, too long and about right."""

    defaults = {"function": "hills"}
    parameters = (2,)
    ignores = ("path",)
    heading = "hiker"

    def comparisons(self, story: Story) -> Story:
        return three_strides(story)

    def layout(self, story: Story) -> Layout:
        landscape = landscape_of(story)
        shots: Shots = {
            "land": landscape,
            "walk": row(landscape, Altimeter, widths=(4, 1)),
            "all": row(landscape, LossByStep, widths=(2, 1)),
        }
        return Layout(shots, below=[cards.metrics])

    def script(self, story: Story) -> Iterator[Beat]:
        yield Beat(say="blindfolded", reveal={"loss-axes", "landscape", "contours"}, seconds=1.8)
        yield Beat(run=0, reveal={"ball", "walker"})
        yield Beat(say="altimeter", shot="walk", reveal={"altimeter", "history"})
        yield Beat(say=story.plainly("feel-the-ground"), run=0, reveal={"downhill"})
        for walk in story.each:
            run, steps = walk.index, walk.run.trace.steps
            yield Beat(say=walk.stride, run=run)
            if run:
                yield Beat(run=run - 1, hide={"walker", "downhill"}, reveal={"past"}, seconds=0.4)
            yield Beat(
                run=run, reveal={"ball", "walker", "model", "loss", "downhill"} if run else {"model", "loss"}
            )
            yield Beat(run=run, to_step=min(steps, 3), seconds=2.1)
            yield Beat(run=run, to_step=steps, hide={"downhill"}, seconds=3)
            yield Beat(say=walk.in_brief, run=run, rest=0.7)
            if walk.run.arrival is not None and all(
                other.arrival is None for other in story.study.runs[:run]
            ):
                yield Beat(reveal={"minimum"})
        yield Beat(shot="all")
        if any(run.trace.verdict == "in-another-valley" for run in story.study.runs):
            yield Beat(say="only-local", reveal={"other-valley"})
        else:
            yield from story.ranking()
        for walk in story.each[:-1]:
            yield Beat(run=walk.index, hide={"past"}, seconds=0.3)
