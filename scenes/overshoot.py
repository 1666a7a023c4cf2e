from gdviz.kit import (
    Beat,
    CameraMove,
    DescentScene,
    EtaLimit,
    Layout,
    Line,
    LossByStep,
    Prediction,
    Script,
    Shots,
    Slot,
    StepFactor,
    Story,
    Working,
    cards,
    landscape_of,
    one_of,
    row,
    with_a_zigzag,
)

INSTANT = 0.01


class Overshoot(DescentScene):
    """What happens when the learning rate is too large, and where its limit lies."""

    defaults = {"data": "three-points", "eta": "diverging"}
    parameters = (1, 2)
    ignores = ("path",)
    heading = Line("How large can the learning rate be?", name="heading.overshoot")

    def comparisons(self, story: Story) -> dict[str, Story | None]:
        return {"": story, "zigzag": None if self.settings.slider else with_a_zigzag(story)}

    def layout(self, story: Story) -> dict[str, Layout]:
        landscape = landscape_of(story)
        beside = EtaLimit if story.facts.has_a_limit else LossByStep
        shots: Shots = {
            "alone": landscape,
            "rule": row(landscape, Working, widths=(3, 2)),
            "limit": row(landscape, beside),
        }
        if story.facts.has_a_limit and story.facts.parameters == 1:
            shots = {**shots, "factor": row(landscape, Slot(StepFactor, 0))}
        return {page: Layout(shots, below=[cards.legend]) for page in ("", "zigzag")}

    def script(self, story: Story) -> Script:
        yield from story.introduction()
        yield one_of(
            Line(
                "How large a step can the descent take?",
                speech="The learning rate sets how long our steps are. How long can we afford to make them?",
                name="question-etas",
                when=lambda facts: facts.compares,
            ),
            Line(
                "What happens with a learning rate of {eta} = {eta_value}?",
                speech="The learning rate sets how long our steps are. "
                "What happens if we make it {eta_value}?",
                name="question-eta",
            ),
            topic="question",
        )
        yield Beat(page="", reveal={"loss-axes", "landscape"}, camera=CameraMove(show="start"), seconds=1.3)
        yield Beat(reveal={"contours", "minimum", "ball", "model", "loss", "history"})
        yield Beat(story.downhill, reveal={"downhill", "slope"})
        if story.steps:
            yield one_of(
                Line(
                    "The first step goes downhill, and does not overshoot.",
                    speech="Let's work out the first step. "
                    "<steps> It goes downhill, and it does not overshoot.",
                    name="first-step-short",
                    when=lambda facts: facts.first_step_falls_all_the_way,
                ),
                Line(
                    "The step overshoots so far that it lands higher than it began.",
                    speech="Let's work out the first step. "
                    "<steps> It overshoots so far that it lands higher than it began.",
                    name="first-step-higher",
                    when=lambda facts: facts.first_step_rises,
                ),
                Line(
                    "The step heads downhill, but overshoots the bottom.",
                    speech="Let's work out the first step. "
                    "<steps> It heads downhill, but it overshoots the bottom.",
                    name="first-step-over",
                    when=lambda facts: facts.first_step_passes_a_bottom,
                ),
                Line(
                    "The first step lands lower than it began.",
                    speech="Let's work out the first step. <steps> It lands lower than it began.",
                    name="first-step-lower",
                    when=lambda facts: facts.first_step_falls,
                ),
                topic="first-step",
                when=lambda facts: not (facts.compares or facts.run.is_noisy or facts.run.starts_at_minimum),
            )
            yield Beat(shot="rule", reveal={"rule"})
            yield Beat(reveal={"worked", "stride"}, hide={"slope"}, seconds=1.4)
            yield Beat(to_step=1, seconds=1.6)
        yield Beat(story.habit if story.steps > 1 else None, shot="alone", hide={"slope", "stride", "worked"})
        yield Beat(camera=CameraMove(show="all"), reveal={"loss-value", "step-count"}, seconds=1.2)
        for step in story.first_steps(3)[1:]:
            yield Beat(to_step=step, seconds=1.1)
        yield Beat(to_step=story.steps, hide={"downhill"}, seconds=3)
        if story.facts.has_a_subject and story.facts.keeps_growing and not story.compares:
            yield Line(
                "By step {steps}, its predictions of {target} are typically {miss} off.",
                speech="The model has only got worse. By step {steps}, its predictions of {target} are "
                "typically off by about {miss}.",
                name="far-off",
                numbers=Prediction(story).numbers,
            )
            yield Beat(id="far-off", numbered=False)
        if "zigzag" in self.layouts:
            yield from self.with_a_smaller_eta(story)
        is_plain = story.run.trace.has_constant_eta and not story.facts.any_is_noisy
        if is_derived := "factor" in self.layouts[""].shots and is_plain:
            yield from self.why(story)
        yield one_of(
            one_of(
                Line(
                    "With all the data, {eta} must stay below {limit}. Batches can need less.",
                    speech="If every step used all the data, the learning rate would have to stay below "
                    "{limit}. With batches, it may have to be smaller still.",
                    name="limit-batches",
                    when=lambda facts: facts.any_is_noisy,
                ),
                Line(
                    "A constant {eta} must stay below {limit}. A schedule can bring it there later.",
                    speech="A constant learning rate has to stay below {limit}. "
                    "With a schedule, it can get down there later.",
                    name="limit-constant",
                    when=lambda facts: not all(each.run.trace.has_constant_eta for each in facts.each),
                ),
                Line(
                    "That factor must stay above −1, so {eta} must stay below 2 / {curvature} = {limit}.",
                    speech="For the distance to shrink, that factor has to stay above minus one. <limit> So "
                    "the learning rate has to stay below two divided by the curvature. Here, that "
                    "limit is {limit}.",
                    name="limit-derived",
                    numbers=StepFactor.numbers,
                    when=is_derived,
                ),
                Line(
                    "The curvature of the [loss:loss] sets a limit: {eta} must stay below {limit}.",
                    speech="So where is the limit? <limit> It depends on how sharply the loss curves. "
                    "Here, the learning rate has to stay below {limit}.",
                    name="limit",
                    when=lambda facts: facts.parameters == 1,
                ),
                Line(
                    "The bowl's sharpest curvature sets a limit: {eta} below {limit}.",
                    speech="So where is the limit? <limit> Look along the direction in which the bowl "
                    "curves most sharply. If {eta} times that curvature is more than two, each step "
                    "lands further from the minimum than it began. So the learning rate has to stay "
                    "below {limit}.",
                    name="limit-steepest",
                    when=lambda facts: all(
                        each.feels_the_steepest_curvature
                        for each in facts.each
                        if each.side_of_limit == "above"
                    ),
                ),
                Line(
                    "Most starts need {eta} below {limit}. This one has no slope in the steepest direction.",
                    speech="From most starts, the learning rate has to stay below {limit}. "
                    "This start is special, as it has no slope in the steepest direction.",
                    name="limit-most-starts",
                ),
                when=lambda facts: facts.has_a_limit,
            ),
            Line(
                "The slope of {loss_name} is bounded, so no {eta} makes it blow up.",
                speech="The slope of this loss is bounded, so no learning rate can make it blow up.",
                name="no-limit",
                when=lambda facts: facts.has_bounded_slope and not facts.rises,
            ),
            topic="limit",
        )
        yield Beat(shot="limit")
        yield Beat(reveal={"limit"}, rest=0.5)
        yield from story.conclusion(reveal={"eta"})

    def why(self, story: Story) -> Script:
        yield Line(
            "The [gradient:derivative] is the curvature, {curvature}, times the distance to the minimum.",
            speech="What decides whether the steps close in? <line-derivative> On a parabola, the "
            "derivative is proportional to the distance from the minimum. Here it is {curvature} "
            "times that distance, and this number is called the curvature.",
            name="curvature",
            numbers=StepFactor.numbers,
        )
        yield Beat(id="curvature", shot="factor", numbered=False)
        yield Beat(reveal={"line-derivative"}, rest=1)
        factor = 1 - story.run.eta * 2 / (story.run.trace.eta_limit or 1)
        yield one_of(
            Line(
                "So with {eta} = {eta_value}, each step multiplies the distance by {factor}.",
                speech="To see what a step does to that distance, multiply {eta} by the curvature, and "
                "subtract the result from one. With a rate of {eta_value}, that gives {factor}. Each "
                "step multiplies the distance by this factor. Its minus sign puts us on the other "
                "side, and its size puts us further away than before.",
                name="factor-grows",
                numbers=StepFactor.numbers,
                when=factor < -1 - 1e-9,
            ),
            Line(
                "So with {eta} = {eta_value}, each step multiplies the distance by {factor}.",
                speech="To see what a step does to that distance, multiply {eta} by the curvature, and "
                "subtract the result from one. With a rate of {eta_value}, that gives {factor}. Each "
                "step multiplies the distance by this factor. Its size is less than one, so the "
                "distance shrinks.",
                name="factor-shrinks",
                when=abs(factor) < 1 - 1e-9,
            ),
            Line(
                "So with {eta} = {eta_value}, each step multiplies the distance by {factor}.",
                speech="To see what a step does to that distance, multiply {eta} by the curvature, and "
                "subtract the result from one. With a rate of {eta_value}, that gives {factor}. Each "
                "step multiplies the distance by this factor. So we never get any closer.",
                name="factor-repeats",
            ),
        )
        yield Beat(id="factor", reveal={"line-factor"}, seconds=1.4, rest=1.5, numbered=False)

    def with_a_smaller_eta(self, story: Story) -> Script:
        smaller = self.story_of("zigzag").each[1]
        yield Line(
            "Now a smaller learning rate: {label}.",
            speech="Let's try again with a smaller learning rate, {eta_value}.",
            name="smaller-eta",
        )
        yield Beat(page="zigzag", run=1, seconds=INSTANT, numbered=False)
        yield Beat(
            reveal={"loss-axes", "landscape", "contours", "minimum", "history", "model"}, seconds=INSTANT
        )
        yield Beat(run=0, reveal={"ball", "loss", "past"}, to_step=story.steps, seconds=INSTANT)
        yield Beat(seconds=1)
        yield Beat(run=1, reveal={"ball", "loss"})
        for step in smaller.first_steps(3):
            yield Beat(
                story.own_habit if step == 1 else None, run=1, to_step=step, seconds=0.9, numbered=False
            )
        yield Beat(run=1, to_step=smaller.run.trace.steps, seconds=2.5)
        yield Beat(run=0, hide={"past"}, seconds=0.5)

    def short(self, story: Story) -> Script:
        yield Line(
            "Do longer steps get there sooner? Try {eta} = {eta_value}.",
            speech="Gradient descent steps downhill, and the learning rate sets how far. Do longer steps "
            "get there sooner? Let's try a rate of {eta_value}.",
            name="short-overshoot",
        )
        yield Beat(
            reveal={"loss-axes", "landscape", "contours", "minimum", "ball", "model", "loss"}, seconds=1.3
        )
        yield Beat(story.habit if story.steps > 1 else None, reveal={"loss-value"})
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.1)
        yield Beat(to_step=story.steps, seconds=2.5)
        yield Beat(shot="limit", reveal={"history"})
        yield from story.conclusion(reveal={"limit", "eta"})
