from gdviz.kit import (
    Altimeter,
    Beat,
    DescentScene,
    Layout,
    Line,
    LossByStep,
    Prediction,
    Script,
    Shots,
    Story,
    cards,
    landscape_of,
    one_of,
    row,
    three_strides,
)

BLINDFOLDED = Line(
    "You are on a hillside in a blindfold. How do you find the bottom?",
    speech="Imagine a hilly landscape. <walker> You are standing on a slope, wearing a blindfold. "
    "How would you find the bottom?",
    name="blindfolded",
)


class Hiker(DescentScene):
    """A blindfolded walker steps downhill: strides too short, too long and about right."""

    defaults = {"function": "hills"}
    parameters = (2,)
    ignores = ("path",)
    varies = "eta"
    heading = Line("Downhill in a blindfold", name="heading.hiker")

    def comparisons(self, story: Story) -> Story:
        return three_strides(story)

    def layout(self, story: Story) -> Layout:
        landscape = landscape_of(story)
        shots: Shots = {
            "land": landscape,
            "walk": row(landscape, Altimeter, widths=(4, 1)),
            "all": row(landscape, LossByStep, widths=(2, 1)),
        }
        return Layout(shots, below=[cards.names])

    def script(self, story: Story) -> Script:
        yield from story.introduction()
        yield BLINDFOLDED
        yield Beat(page="", reveal={"loss-axes", "landscape", "contours"}, seconds=1.8)
        yield Beat(run=0, reveal={"ball", "walker"})
        yield Line(
            "Your position is {theta}. Your height, on an altimeter, is the [loss:loss].",
            speech="Where you stand is the parameters, {theta}. "
            "And your height, which this altimeter shows, is the loss.",
            name="altimeter",
        )
        yield Beat(shot="walk", reveal={"altimeter", "history"})
        yield Line(
            "Your stride is the [gradient:slope] underfoot times a learning rate {eta}.",
            speech="You cannot see, but you can feel the slope under your feet. "
            "So you step downhill, by that slope times a learning rate, {eta}.",
            name="feel-the-ground",
            when=lambda facts: facts.all_are_plain,
            otherwise=story.rule,
        )
        yield Beat(run=0, reveal={"downhill"})
        for walk in story.each:
            run, steps = walk.index, walk.run.trace.steps
            yield one_of(
                Line(
                    "Now the same {eta}, {label}.",
                    speech="Now let's keep the same learning rate, but start from somewhere else.",
                    name="stride-elsewhere",
                    when=lambda facts: facts.only_starts_elsewhere,
                ),
                Line(
                    "Try very short strides: {label}.",
                    speech="Let's try very short strides, with a learning rate of {eta_value}.",
                    name="stride-short",
                    when=lambda facts: (
                        facts.rank_of_eta == "smallest"
                        and facts.falls
                        and not (facts.has_settled or facts.jumps or facts.runs_off)
                    ),
                ),
                Line(
                    "Try very long strides: {label}.",
                    speech="Let's try very long strides, with a learning rate of {eta_value}.",
                    name="stride-long",
                    when=lambda facts: facts.rank_of_eta == "largest" and (facts.blows_up or facts.jumps),
                ),
                Line(
                    "Try strides of middling length: {label}.",
                    speech="Let's try strides of middling length, with a learning rate of {eta_value}.",
                    name="stride-right",
                    when=lambda facts: facts.rank_of_eta == "between" and facts.has_settled,
                ),
                Line("Try {label}.", speech="Let's watch {run}.", name="stride-any"),
                topic="try",
            )
            yield Beat(run=run)
            if run:
                yield Beat(run=run - 1, hide={"walker", "downhill"}, reveal={"past"}, seconds=0.4)
            yield Beat(
                run=run, reveal={"ball", "walker", "model", "loss", "downhill"} if run else {"model", "loss"}
            )
            yield Beat(run=run, to_step=min(steps, 3), seconds=2.1)
            yield Beat(run=run, to_step=steps, hide={"downhill"}, seconds=3)
            yield Beat(story.in_brief, run=run, rest=0.7)
            if walk.facts.arrives and not any(other.arrives for other in story.facts.each[:run]):
                yield Beat(reveal={"minimum"})
        yield Beat(shot="all")
        if any(each.ends_in_another_valley for each in story.facts.each):
            yield Line(
                "The higher valley is a local minimum. The start decides where you end.",
                speech="That higher valley is called a local minimum. Where you start decides where you end.",
                name="only-local",
                topic="conclusion",
                when=lambda facts: facts.valleys_differ_by_start,
                otherwise=Line(
                    "The bottom of a valley may be only a local minimum.",
                    speech="Keep in mind that the bottom of a valley may be only a local minimum.",
                    name="only-local-plainly",
                ),
            )
            yield Beat(reveal={"other-valley"})
        else:
            yield from story.ranking()
        for walk in story.each[:-1]:
            yield Beat(run=walk.index, hide={"past"}, seconds=0.3)
        yield from Prediction(story).on_a_page()

    def short(self, story: Story) -> Script:
        walk = next((each for each in story.each if each.facts.has_settled), story.each[-1])
        yield BLINDFOLDED
        yield Beat(reveal={"loss-axes", "landscape", "contours"}, seconds=1.8)
        yield Beat(run=walk.index, reveal={"ball", "walker"})
        yield Line(
            "Feel the ground, step downhill, repeat: gradient descent.",
            speech="Feel the ground under your feet, take a step downhill, and repeat. That is gradient "
            "descent, and it is how machines learn.",
            name="short-hiker",
            when=lambda facts: facts.all_are_plain,
            otherwise=story.rule,
        )
        yield Beat(run=walk.index, reveal={"downhill"})
        yield Beat(run=walk.index, to_step=min(walk.run.trace.steps, 3), seconds=2.4)
        yield Beat(run=walk.index, to_step=walk.run.trace.steps, hide={"downhill"}, seconds=4)
        yield Beat(story.verdict, run=walk.index)
        yield Beat(reveal={"minimum"})
