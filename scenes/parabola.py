from gdviz.kit import (
    Beat,
    CameraMove,
    DescentScene,
    FittedLine,
    Layout,
    Line,
    LossParabola,
    Prediction,
    Script,
    Shots,
    Story,
    Working,
    cards,
    one_of,
    row,
)


class Parabola(DescentScene):
    """A line and its residuals, beside the ball that descends the loss parabola."""

    defaults = {"data": "three-points"}
    parameters = (1,)

    def layout(self, story: Story) -> Layout:
        shots: Shots = {"curve": LossParabola, "rule": row(LossParabola, Working, widths=(3, 2))}
        if not story.has_data:
            return Layout(shots, below=[cards.legend])
        return Layout(
            {"line": FittedLine, "both": row(FittedLine, LossParabola), **shots},
            below=[cards.legend],
            tour=[("sweep", story.framing.beyond_the_minimum)],
        )

    def script(self, story: Story) -> Script:
        if story.has_data:
            yield from self.from_a_line_to_its_loss(story)
        else:
            yield Line(
                "This curve is the [loss:loss]: a height for each {theta}.",
                speech="Think of this curve as our loss. It gives a height for each value of {theta}.",
                name="function-curve",
                topic="landscape",
            )
            yield Beat(reveal={"loss-axes", "landscape"}, seconds=1.8)
            yield Beat(story.start, reveal={"ball", "model", "loss"})
        yield Beat(story.downhill, shot="curve")
        yield Beat(reveal={"downhill", "slope"})
        if story.steps:
            yield Beat(story.rule, shot="rule")
            yield Beat(reveal={"rule"})
            yield Beat(reveal={"worked", "stride"}, hide={"slope"}, seconds=1.6)
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.4)
        yield Beat(
            story.habit,
            shot="both" if story.has_data else "curve",
            reveal={"loss-value", "step-count", "equation" if story.has_data else "position"},
            hide={"slope", "stride", "worked", *(["downhill"] if story.framing.any_jumps else [])},
        )
        if close_from := story.framing.home_stretch:
            yield Beat(to_step=close_from, seconds=2.2)
            yield Beat(camera=CameraMove(show="end"), seconds=1.4)
        yield Beat(to_step=story.steps, seconds=2.2 if close_from else None)
        is_near = story.has_data and story.framing.ends_near_the_data
        yield from story.conclusion(reveal={"minimum"}, hide={"wide"} if is_near else set())
        if story.facts.has_a_subject:
            yield from Prediction(story).beats()

    def from_a_line_to_its_loss(self, story: Story) -> Script:
        is_squared = story.framing.landscape == "parabola"
        yield Beat(story.question, reveal={"data"})
        yield from story.the_model()
        yield Beat(story.guess, reveal={"wide", "model", "equation"}, hide={"candidates", "pivot"})
        yield Beat(reveal={"residuals"})
        yield one_of(
            Line(
                "The squared [residual:residuals] make the [loss:loss]. As {theta} varies, it draws "
                "a parabola.",
                speech="We need one number for all those residuals. <misses> So we square each one, and "
                "then none is negative. <ball> Together the squares make the loss, here {loss_name}, "
                "which we plot as a point. <traced> Now watch as we vary {theta}: the point draws a "
                "parabola.",
                name="landscape-parabola",
                when=is_squared,
                teaches="loss",
            ),
            Line(
                "The [loss:loss] sums up the misses. As {theta} varies, it draws a curve.",
                speech="We need one number for all those misses. <ball> That number is the loss, and we plot "
                "it as a point. <traced> Now watch as we vary {theta}: the point draws a curve.",
                name="landscape-curve",
                teaches="loss",
            ),
            Line(
                "Remember: each [parameter:line] is one point on the curve of the [loss:loss].",
                speech="Let's put the line beside its loss. <ball> Remember that its residuals make one "
                "number, the height of this point. <traced> Move the line, and the point moves along "
                "the curve.",
                name="landscape-again",
            ),
            topic="landscape",
        )
        yield Beat(shot="both", reveal={"loss-axes"})
        misses = "misses" if is_squared else "residuals"
        yield Beat(reveal={misses}, seconds=1.3)
        yield Beat(travel=(misses, "ball"), reveal={"loss", "ball", "loss-value"}, seconds=1.5)
        yield Beat(hide={"misses"}, seconds=1.2)
        yield Beat(hide={"loss-value", "equation"}, seconds=0.5)
        yield Beat(reveal={"sweep", "traced"}, seconds=2.2)
        yield Beat(reveal={"landscape"}, hide={"sweep"}, seconds=1.2)
        if story.says(story.convex):
            yield Beat(story.convex, id="convex", numbered=False)

    def short(self, story: Story) -> Script:
        if story.has_data:
            yield Beat(story.question, reveal={"data"})
        yield Line(
            "The [loss:loss] says how wrong each {theta} is. We want the bottom.",
            speech="For each value of {theta}, the loss says how wrong we are. We want the bottom of this "
            "curve.",
            name="short-parabola",
        )
        yield Beat(
            shot="both" if story.has_data else None, reveal={"wide", "model", "residuals", "loss-axes"}
        )
        yield Beat(reveal={"landscape", "ball", "loss", "loss-value"}, seconds=1.5)
        yield Beat(story.step_by_step, reveal={"downhill"})
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.1)
        yield Beat(to_step=story.steps, hide={"downhill"}, seconds=2.5)
        yield from story.conclusion(reveal={"minimum"})
        if story.has_data:
            yield from Prediction(story).briefly(shot="line")
