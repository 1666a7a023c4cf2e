from gdviz.kit import (
    Beat,
    DescentScene,
    Layout,
    Line,
    LossParabola,
    Script,
    Slot,
    Story,
    Working,
    cards,
    column,
    from_both_sides,
    one_of,
    row,
)


class Slope(DescentScene):
    """Left of the minimum the slope is negative, right of it positive; the step goes against it."""

    defaults = {"data": "three-points"}
    parameters = (1,)
    ignores = ("path", "optimizer")
    heading = Line("The slope shows the way down", name="heading.slope")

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

    def script(self, story: Story) -> Script:
        yield Line(
            "To lower the [loss:loss], should {theta} go up or down?",
            speech="This curve shows the loss for each value of {theta}. "
            "To lower it, should we make {theta} larger, or smaller?",
            name="which-way",
        )
        yield Beat(reveal={"loss-axes", "landscape"}, seconds=1.3)
        for point in story.each:
            yield one_of(
                Line(
                    "At {label} the curve is falling: its [gradient:slope] is negative.",
                    speech="Look at {point}. "
                    "<slope> There the curve is falling, so its slope is negative: {slope}.",
                    name="at-slope-negative",
                    when=lambda facts: facts.slope_at_start == "negative",
                ),
                Line(
                    "At {label} the curve is rising: its [gradient:slope] is positive.",
                    speech="Look at {point}. "
                    "<slope> There the curve is rising, so its slope is positive: {slope}.",
                    name="at-slope-positive",
                    when=lambda facts: facts.slope_at_start == "positive",
                ),
                Line(
                    "At {label} there is hardly any way down.",
                    speech="Look at {point}. From there, there is hardly any way down.",
                    name="at-no-way-down",
                    when=lambda facts: facts.slope_at_start == "no-way-down",
                ),
                Line(
                    "At {label} the [gradient:slope] is zero.",
                    speech="Look at {point}. There the slope is zero.",
                    name="at-no-slope",
                    when=lambda facts: facts.slope_at_start == "zero",
                ),
                Line(
                    "At {label} there is a corner, and its [gradient:slopes] cancel out.",
                    speech="Look at {point}. There the curve has a corner, and its slopes cancel out.",
                    name="at-slopes-cancel",
                ),
                topic="slope",
            )
            yield Beat(run=point.index, reveal={"ball"}, seconds=0.5)
            yield Beat(run=point.index, reveal={"downhill", "slope"})
        if story.steps:
            yield Line(
                "So subtract the [gradient:slope], times a learning rate {eta}.",
                speech="To go down, we have to move against the slope. <rule> So from {theta} we subtract "
                "the slope, multiplied by a number that we choose: the learning rate, {eta}.",
                name="subtract-the-slope",
            )
            yield Beat(shot="rule")
            yield Beat(reveal={"rule"}, seconds=1.4, rest=0.5)
            for point in story.each:
                yield one_of(
                    Line(
                        "Subtracting a negative moves {label} to the right.",
                        speech="Subtracting a negative number is the same as adding. "
                        "<stride> So {point} moves to the right.",
                        name="moves-right",
                        when=lambda facts: facts.first_move == "right",
                    ),
                    Line(
                        "Subtracting a positive moves {label} to the left.",
                        speech="Subtracting a positive number makes {theta} smaller. "
                        "<stride> So {point} moves to the left.",
                        name="moves-left",
                        when=lambda facts: facts.first_move == "left",
                    ),
                    topic="move",
                )
                yield Beat(run=point.index, reveal={"worked"}, seconds=1.6)
                yield Beat(run=point.index, reveal={"stride"}, hide={"slope"}, rest=1)
            yield Line(
                "One rule serves every point. Repeating it is gradient descent.",
                speech="So one rule serves every point. "
                "Repeat it, step after step, and you have gradient descent.",
                name="one-rule",
            )
        for step in story.first_steps(2):
            yield Beat(to_step=step, seconds=1.5)
        for point in story.each:
            yield Beat(run=point.index, hide={"stride", "downhill"}, seconds=0.25)
        yield Beat(shot="curve", reveal={"loss-value", "step-count", "model", "loss"})
        yield Beat(to_step=story.steps, seconds=2.5)
        if not story.facts.all_arrive:
            yield from story.conclusion(reveal={"minimum"})
            return
        if story.compares:
            yield one_of(
                Line(
                    "From each start, it leads to one of the minima.",
                    speech="From each of our starts, it has led us to one of the minima.",
                    name="each-arrives",
                    when=lambda facts: not facts.has_one_minimum,
                ),
                Line(
                    "From each start, it leads to the minimum.",
                    speech="From each of our starts, it has led us to the minimum.",
                    name="all-arrive",
                    when=lambda facts: facts.knows_the_lowest,
                ),
                Line(
                    "From each start, it leads to a minimum.",
                    speech="From each start, the same rule leads to a minimum.",
                    name="all-near-a-minimum",
                ),
                topic="conclusion",
                when=lambda facts: facts.all_arrive,
            )
        else:
            yield story.near_minimum
        yield Beat(reveal={"minimum"})
