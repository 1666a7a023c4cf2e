from collections.abc import Iterator

from gdviz.kit import (
    Beat,
    CameraMove,
    DescentScene,
    FeatureRuler,
    Layout,
    LossByStep,
    Scaled,
    Slot,
    Story,
    StretchingBowl,
    TrueMap,
    raw_and_standardized,
    row,
)

MAP = {"loss-axes", "contours", "minimum"}


class Scaling(DescentScene):
    """The same data raw and standardized: a narrow valley against a round bowl, and the steps each needs."""

    defaults = {"data": "two-scales", "scale": "none", "eta": "fast"}
    parameters = (2,)
    compares = False
    needs_data = True
    ignores = ("scale", "path")
    heading = "scaling"

    def comparisons(self, story: Story) -> Story:
        return raw_and_standardized(story)

    def layout(self, story: Story) -> dict[str, Layout]:
        maps = row(Slot(TrueMap, 0), Slot(TrueMap, 1))
        return {
            "ruler": Layout(FeatureRuler),
            "bowl": Layout(StretchingBowl),
            "maps": Layout({"maps": maps, "losses": row(maps, LossByStep, widths=(5, 2))}),
        }

    def script(self, story: Story) -> Iterator[Beat]:
        scaled = Scaled(story)
        yield Beat(page="ruler", say=scaled.sizes, reveal={"data"}, seconds=1.5, rest=1)
        yield Beat(say=scaled.method, reveal={"standardized"}, seconds=2.2)
        yield Beat(reveal={"closer"}, seconds=1.5, rest=1)

        yield Beat(page="bowl", say=scaled.raw_shape, quote=scaled.ratio(0), run=0, seconds=0.6)
        yield Beat(reveal={"landscape"}, seconds=1.4)
        yield Beat(camera=CameraMove(turn=14), rest=0.5)
        yield Beat(say=scaled.standardized_shape, quote=scaled.ratio(1), run=1, seconds=0.3)
        yield Beat(reveal={"stretched"}, seconds=2.6, rest=1)

        yield Beat(page="maps", say="same-fit-first", reveal=MAP)
        yield Beat(reveal={"ball", "model", "loss", "history", "loss-value", "step-count"})
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.2)
        yield Beat(to_step=min(story.steps, story.each[1].run.trace.steps), seconds=3)
        say = scaled.hindrance or "comparing-plainly"
        yield Beat(say=say, to_step=story.steps, seconds=5, numbered=bool(scaled.hindrance))
        yield Beat(shot="losses")
        yield from scaled.conclusion()
