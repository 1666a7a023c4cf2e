from collections.abc import Iterator

from gdviz.kit import (
    Beat,
    CameraMove,
    ContourMap,
    CutBowl,
    CutTerrain,
    Derivation,
    DescentScene,
    FirstCut,
    GradientMap,
    Layout,
    Pseudocode,
    SecondCut,
    Story,
    column,
    row,
)


class Gradient(DescentScene):
    """Two slopes make the gradient; then its formula, and the loop as pseudocode."""

    defaults = {"data": "plane", "start": (-45, 35)}
    parameters = (2,)
    compares = False
    ignores = ("path", "batch_size", "order", "seed")
    heading = "gradient"

    def layout(self, story: Story) -> dict[str, Layout]:
        cut = CutBowl if story.has_data else CutTerrain
        return {
            "cuts": Layout(
                {
                    "alone": cut,
                    "first": row(cut, FirstCut, widths=(5, 4)),
                    "both": row(cut, column(FirstCut, SecondCut), widths=(5, 4)),
                }
            ),
            "arrow": Layout(GradientMap),
            "formula": Layout(Derivation),
            "loop": Layout(row(Pseudocode, ContourMap)),
        }

    def script(self, story: Story) -> Iterator[Beat]:
        yield Beat(page="cuts", say="two-parameters", reveal={"loss-axes", "landscape"}, seconds=1.4)
        yield Beat(reveal={"contours", "ball"})
        yield Beat(say="cut-first", reveal={"slice-0"}, seconds=1.4)
        yield Beat(shot="first")
        yield Beat(travel=("slice-0", "cut-0"), reveal={"cut-0"}, seconds=1.4)
        yield Beat(say="partial-first", reveal={"partial-0"}, rest=1)
        yield Beat(say="cut-second", shot="both")
        yield Beat(reveal={"slice-1"}, seconds=1.2)
        yield Beat(travel=("slice-1", "cut-1"), reveal={"cut-1"}, seconds=1.4)
        yield Beat(reveal={"partial-1"}, rest=1.5)
        yield Beat(say="from-above", shot="alone", reveal={"minimum"})
        yield Beat(camera=CameraMove(rise=1), seconds=2.4)

        say = "no-way-down" if story.starts_at_minimum else "components"
        yield Beat(page="arrow", say=say, reveal={"loss-axes", "contours", "minimum", "ball"})
        yield Beat(reveal={"uphill" if story.starts_at_minimum else "components"}, seconds=1.3)
        if not story.starts_at_minimum:
            yield Beat(say="uphill", reveal={"uphill"}, seconds=1.3)
            yield Beat(say="turn-round", reveal={"turned"}, seconds=1.8, rest=1)

        fits = story.has_data
        yield Beat(page="formula", say="formula-loss" if fits else "formula-function", reveal={"line-model"})
        yield Beat(reveal={"line-loss"}, seconds=1.4, rest=1.5)
        yield Beat(
            say="formula-partial" if fits else "formula-each", reveal={"line-partial"}, seconds=2, rest=3
        )
        yield Beat(say="formula-gradient" if fits else "formula-here", reveal={"line-gradient"}, rest=1.5)

        yield Beat(
            page="loop",
            say=story.plainly("loop"),
            reveal={
                "code",
                "loss-axes",
                "contours",
                "minimum",
                "ball",
                "position",
                "loss-value",
                "step-count",
            },
        )
        yield Beat(reveal={"downhill"}, seconds=2)
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.6)
        yield Beat(say=story.habit, to_step=story.steps, hide={"downhill"} if story.any_jumps else set())
        yield from story.conclusion()
