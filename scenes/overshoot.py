from collections.abc import Iterator

from gdviz.kit import (
    Beat,
    CameraMove,
    DescentScene,
    EtaLimit,
    Layout,
    LossByStep,
    Shots,
    Story,
    Working,
    cards,
    landscape_of,
    row,
    with_a_zigzag,
)

INSTANT = 0.01


class Overshoot(DescentScene):
    """What happens when the learning rate is too large, and where its limit lies."""

    defaults = {"data": "three-points", "eta": "diverging"}
    parameters = (1, 2)
    ignores = ("path",)
    heading = "overshoot"

    def comparisons(self, story: Story) -> dict[str, Story | None]:
        return {"": story, "zigzag": None if self.settings.slider else with_a_zigzag(story)}

    def layout(self, story: Story) -> dict[str, Layout]:
        landscape = landscape_of(story)
        beside = LossByStep if story.limit in (None, "no-limit") else EtaLimit
        shots: Shots = {
            "alone": landscape,
            "rule": row(landscape, Working, widths=(3, 2)),
            "limit": row(landscape, beside),
        }
        return {page: Layout(shots, below=[cards.legend]) for page in ("", "zigzag")}

    def script(self, story: Story) -> Iterator[Beat]:
        landscape = {"loss-axes", "landscape", "contours", "minimum"}
        yield Beat(
            say="question-etas" if story.compares else "question-eta",
            reveal={"loss-axes", "landscape"},
            camera=CameraMove(show="start"),
            seconds=1.3,
        )
        yield Beat(reveal={"contours", "minimum", "ball", "model", "loss", "history"})
        yield Beat(say=story.downhill, reveal={"downhill", "slope"})
        if story.steps:
            yield Beat(say=story.first_step, shot="rule", reveal={"rule"})
            yield Beat(reveal={"worked", "stride"}, hide={"slope"}, seconds=1.4)
        for step in story.first_steps(1):
            yield Beat(to_step=step, seconds=1.6)
        yield Beat(say=story.habit if story.steps > 1 else None, shot="alone", hide={"slope", "stride"})
        yield Beat(camera=CameraMove(show="all"), reveal={"loss-value", "step-count"}, seconds=1.2)
        for step in story.first_steps(3)[1:]:
            yield Beat(to_step=step, seconds=1.1)
        yield Beat(to_step=story.steps, hide={"downhill"}, seconds=3)
        if "zigzag" in self.layouts:
            first, second = self.story_of("zigzag").each
            yield Beat(page="zigzag", say="smaller-eta", run=1, seconds=INSTANT, numbered=False)
            yield Beat(reveal=landscape | {"history", "model"}, seconds=INSTANT)
            yield Beat(run=0, reveal={"ball", "loss", "past"}, to_step=story.steps, seconds=INSTANT)
            yield Beat(seconds=1)
            yield Beat(run=1, reveal={"ball", "loss"})
            for step in second.first_steps(3):
                say = second.habit_alone if step == 1 else None
                yield Beat(say=say, run=1, to_step=step, seconds=0.9, numbered=False)
            yield Beat(run=1, to_step=second.run.trace.steps, seconds=2.5)
            yield Beat(run=first.index, hide={"past"}, seconds=0.5)
        yield Beat(say=story.limit, shot="limit")
        yield Beat(reveal={"limit"}, rest=0.5)
        yield from story.conclusion(reveal={"eta"})
