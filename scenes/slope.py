from collections.abc import Iterator

from gdviz.kit import (
    Beat,
    DescentScene,
    Layout,
    LossParabola,
    Slot,
    Story,
    Working,
    cards,
    column,
    from_both_sides,
    row,
)


class Slope(DescentScene):
    """Left of the minimum the slope is negative, right of it positive; the step goes against it."""

    defaults = {"data": "three-points"}
    parameters = (1,)
    ignores = ("path", "optimizer")
    heading = "slope"

    def comparisons(self, story: Story) -> Story:
        return from_both_sides(story)

    def layout(self, story: Story) -> Layout:
        if len(story.each) > 2:
            return Layout({"curve": LossParabola, "rule": LossParabola}, below=[cards.worked_rules])
        workings = column(*(Slot(Working, point.index) for point in story.each))
        return Layout(
            {"curve": LossParabola, "rule": row(LossParabola, workings, widths=(3, 2))},
            below=[] if story.run.letter else [cards.legend],
        )

    def script(self, story: Story) -> Iterator[Beat]:
        yield Beat(say="which-way", reveal={"loss-axes", "landscape"}, seconds=1.3)
        for point in story.each:
            yield Beat(say=f"at-{point.slope_sign}", run=point.index, reveal={"ball"}, seconds=0.5)
            yield Beat(run=point.index, reveal={"downhill", "slope"})
        if story.steps:
            yield Beat(say="subtract-the-slope", shot="rule")
            yield Beat(reveal={"rule"}, seconds=1.4, rest=0.5)
        for point in story.each if story.steps else ():
            yield Beat(say=point.first_move, run=point.index, reveal={"worked"}, seconds=1.6)
            yield Beat(run=point.index, reveal={"stride"}, hide={"slope"}, rest=1)
        for step in story.first_steps(2):
            yield Beat(say="one-rule" if step == 1 else None, to_step=step, seconds=1.5)
        for point in story.each:
            yield Beat(run=point.index, hide={"stride", "downhill"}, seconds=0.25)
        yield Beat(shot="curve", reveal={"loss-value", "step-count", "model", "loss"})
        yield Beat(to_step=story.steps, seconds=2.5)
        if all(run.trace.verdict == "at-minimum" for run in story.study.runs):
            yield Beat(say="all-arrive", reveal={"minimum"})
        else:
            yield from story.conclusion(reveal={"minimum"})
