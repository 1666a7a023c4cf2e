from gdviz.kit import (
    Beat,
    DescentScene,
    Layout,
    Line,
    LossParabola,
    Nudging,
    Prediction,
    Script,
    Shots,
    Slot,
    Story,
    Working,
    cards,
    column,
    from_both_sides,
    one_of,
    row,
)

WHICH_WAY = Line(
    "To lower the [loss:loss], should {theta} go up or down?",
    speech="This curve shows the loss for each value of {theta}. A real model has far too many "
    "possibilities to try them all. So from where we stand, should we make {theta} larger, "
    "or smaller?",
    name="which-way",
)


class Slope(DescentScene):
    """Left of the minimum the slope is negative, right of it positive; the step goes against it."""

    defaults = {"data": "three-points"}
    parameters = (1,)
    ignores = ("path", "optimizer")
    figure = "tangents"
    heading = Line("The derivative shows the way down", name="heading.slope")

    def comparisons(self, story: Story) -> Story:
        return from_both_sides(story)

    def layout(self, story: Story) -> Layout:
        shots: Shots = {"curve": LossParabola, "nudge": row(LossParabola, Slot(Nudging, 0), widths=(5, 4))}
        if len(story.each) > 2:
            return Layout({**shots, "rule": LossParabola}, below=[cards.worked_rules])
        workings = column(*(Slot(Working, point.index) for point in story.each))
        return Layout(
            {**shots, "rule": row(LossParabola, workings, widths=(3, 2))},
            below=[] if story.run.letter else [cards.legend],
        )

    def script(self, story: Story) -> Script:
        yield from story.introduction()
        yield WHICH_WAY
        yield Beat(page="", reveal={"loss-axes", "landscape"}, seconds=1.3)
        nudges = story.facts.nudge.shows_the_derivative and not story.knows("derivative")
        if nudges:
            yield from self.by_a_nudge(story)
        for point in story.each:
            yield one_of(
                Line(
                    "At {label} the curve is falling: its [gradient:derivative] is negative.",
                    speech="Look at {point}. <slope> There the curve is falling, so its derivative is "
                    "negative. Downhill is to the right.",
                    name="at-slope-negative",
                    when=lambda facts: facts.slope_at_start == "negative",
                ),
                Line(
                    "At {label} the curve is rising: its [gradient:derivative] is positive.",
                    speech="Look at {point}. <slope> There the curve is rising, so its derivative is "
                    "positive. Downhill is to the left.",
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
                    "At {label} the [gradient:derivative] is zero.",
                    speech="Look at {point}. There the curve is level, so its derivative is zero.",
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
            shown = {"ball", "downhill"} if nudges and point.index == 0 else set()
            yield Beat(run=point.index, reveal={"ball"} - shown, shot="curve", seconds=0.5)
            yield Beat(run=point.index, reveal={"downhill", "slope"} - shown)
        if story.steps:
            yield Line(
                "The update rule: subtract the [gradient:derivative], times a learning rate {eta}.",
                speech="So downhill is always against the sign of the derivative. <rule> That gives us the "
                "update rule. From {theta} we subtract the derivative, multiplied by a number that "
                "we choose: the learning rate, {eta}.",
                name="subtract-the-slope",
                teaches="rule",
                otherwise=one_of(story.rule, topic="subtract-the-slope"),
            )
            yield Beat(shot="rule")
            yield Beat(reveal={"rule"}, seconds=1.4, rest=0.5)
            for point in story.each:
                yield one_of(
                    Line(
                        "Subtracting a negative moves {label} to the right.",
                        speech="Let's work it out for {point}, where we have {at_start}. The derivative is "
                        "{slope}, and times a learning rate of {eta_value}, that makes {stride}. "
                        "<stride> Subtracting a negative number is adding, so we move to the right. "
                        "We land at {at_next}.",
                        name="moves-right-worked",
                        when=lambda facts: facts.first_move == "right" and facts.first_step_can_be_worked,
                    ),
                    Line(
                        "Subtracting a positive moves {label} to the left.",
                        speech="At {point}, we have {at_start}. The derivative is {slope}, and times "
                        "{eta_value}, that makes {stride}. <stride> We subtract that, and so we move "
                        "to the left. We land at {at_next}.",
                        name="moves-left-worked",
                        when=lambda facts: facts.first_step_can_be_worked,
                    ),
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
            yield Beat(run=point.index, hide={"stride", "downhill", "worked"}, seconds=0.25)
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
        yield from Prediction(story).on_a_page()

    def by_a_nudge(self, story: Story) -> Script:
        numbers = Nudging.numbers
        yield one_of(
            Line(
                "Try it: add {nudge} to {theta}, and the [loss:loss] falls by {change}.",
                speech="We can simply try. <line-before> Start at {at_start}, and note the loss. "
                "<line-after> Now nudge it up by {nudge}. The loss falls, by about {change}.",
                name="nudge-falls",
                numbers=numbers,
                when=lambda facts: facts.nudge.change < 0,
            ),
            Line(
                "Try it: add {nudge} to {theta}, and the [loss:loss] rises by {change}.",
                speech="We can simply try. <line-before> Start at {at_start}, and note the loss. "
                "<line-after> Now nudge it up by {nudge}. The loss rises, by about {change}.",
                name="nudge-rises",
            ),
        )
        yield Beat(id="nudge", run=0, shot="nudge", reveal={"ball"}, numbered=False)
        yield Beat(reveal={"line-before"})
        yield Beat(reveal={"line-after"}, rest=1)
        yield Line(
            "That is {rate} for each unit. For a tiny nudge, this rate is the [gradient:derivative].",
            speech="Divide that change by the nudge, and we get about {rate} for each unit of {theta}. "
            "<downhill> As the nudge gets tiny, this rate becomes the derivative: the steepness of "
            "the curve at that point.",
            name="derivative",
            numbers=numbers,
            teaches="derivative",
        )
        yield Beat(id="derivative", reveal={"line-rate"}, numbered=False)
        yield Beat(run=0, reveal={"downhill"}, rest=1)
        if story.has_data:
            is_mse = story.run.trace.loss_name == "mse"
            yield one_of(
                Line(
                    "No need to nudge: the [gradient:derivative] is −2 times the mean [residual:residual].",
                    speech="Calculus spares us the nudging. Raising the intercept lowers the residual of "
                    "each {example} by just as much. And the derivative of r squared is two times r. "
                    "So the derivative of the loss is minus two times the mean residual. Here that "
                    "is {slope}, as our nudge suggested.",
                    name="derivative-by-intercept",
                    when=is_mse and story.run.coordinates.held == "slope",
                ),
                Line(
                    "No need to nudge: the [gradient:derivative] is −2 times the mean of "
                    "[residual:residual] × {x}.",
                    speech="Calculus spares us the nudging. Raising {theta} lowers each residual by {x} "
                    "times as much. And the derivative of a square is twice the thing that is "
                    "squared. So the derivative of the loss is minus two times the mean of residual "
                    "times {x}. Here that is {slope}, as our nudge suggested.",
                    name="derivative-by-slope",
                    when=is_mse and story.run.coordinates.intercept != "center",
                ),
                Line(
                    "No need to nudge: a formula gives the [gradient:derivative] from the "
                    "[residual:residuals].",
                    speech="Calculus spares us the nudging. This formula gives the derivative straight from "
                    "the residuals. Here it is {slope}, as our nudge suggested.",
                    name="derivative-by-formula",
                ),
            )
            yield Beat(
                id="derivative-formula", reveal={"line-formula"}, seconds=1.4, rest=1.5, numbered=False
            )

    def short(self, story: Story) -> Script:
        yield WHICH_WAY
        yield Beat(reveal={"loss-axes", "landscape"}, seconds=1.3)
        yield Line(
            "The [gradient:derivative] tells: go against its sign.",
            speech="The steepness of the curve, its derivative, tells us. If it is negative, go right. If "
            "it is positive, go left.",
            name="short-slope",
        )
        yield Beat(reveal={"ball", "downhill", "slope"}, seconds=1.2)
        yield Beat(story.step_by_step, hide={"slope"})
        for step in story.first_steps(2):
            yield Beat(to_step=step, seconds=1.3)
        yield Beat(to_step=story.steps, hide={"downhill"}, seconds=2.5)
        yield one_of(
            Line(
                "From either side, that leads down to a minimum.",
                speech="And from either side, that one rule leads down to a minimum.",
                name="short-arrives",
                when=lambda facts: facts.all_arrive,
            ),
            story.verdict,
        )
        yield Beat(reveal={"minimum"})
