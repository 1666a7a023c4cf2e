from gdviz.kit import (
    Beat,
    CameraMove,
    DescentScene,
    FeatureRuler,
    Layout,
    Line,
    LossByStep,
    Prediction,
    Script,
    Slot,
    Story,
    StretchingBowl,
    TrueMap,
    one_of,
    raw_and_standardized,
    row,
)

MAP = {"loss-axes", "contours", "minimum"}
NARROW = 2.0
"""The ratio of a level curve's length to its width from which it is called a valley."""

SAME_FIT_FIRST = Line(
    "Both start from the same fit.",
    speech="Now let's descend on both. <ball> To be fair, they start from the same fit.",
    name="same-fit-first",
)


class Scaling(DescentScene):
    """The same data raw and standardized: a narrow valley against a round bowl, and the steps each needs."""

    defaults = {"data": "two-scales", "scale": "none", "eta": "fast"}
    parameters = (2,)
    compares = False
    needs_data = True
    ignores = ("scale", "path")
    heading = Line("Why scale the features?", name="heading.scaling")

    def comparisons(self, story: Story) -> Story:
        return raw_and_standardized(story)

    def layout(self, story: Story) -> dict[str, Layout]:
        maps = row(Slot(TrueMap, 0), Slot(TrueMap, 1))
        return {
            "ruler": Layout(FeatureRuler),
            "bowl": Layout(StretchingBowl),
            "maps": Layout({"maps": maps, "losses": row(maps, LossByStep, widths=(5, 2))}),
        }

    def script(self, story: Story) -> Script:
        raw, standardized = story.each
        yield from story.introduction()
        yield Line(
            "On one scale, the [data:features] have very different sizes.",
            speech="Here are {features}, drawn on one axis. As you can see, their sizes are very different.",
            name="sizes-differ",
            topic="sizes",
            when=lambda facts: facts.inputs_differ_in_size,
            otherwise=Line(
                "Here are the raw values of {features}.",
                speech="Here are the raw values of {features}, drawn on one axis.",
                name="sizes-alike",
            ),
        )
        yield Beat(page="ruler", reveal={"data"}, seconds=1.5, rest=1)
        yield one_of(
            Line(
                "Standardize: subtract the mean, divide by the standard deviation.",
                speech="Let's standardize, which is the usual kind of feature scaling. From each feature we "
                "subtract its mean, and then we divide by its standard deviation.",
                name="standardize",
                when=lambda facts: facts.run.coordinates.intercept != "none",
            ),
            Line(
                "Standardize: divide each one by its typical size.",
                speech="Let's standardize them. We divide each one by its typical size.",
                name="rescale",
            ),
        )
        yield Beat(reveal={"standardized"}, seconds=2.2)
        yield Beat(reveal={"closer"}, seconds=1.5, rest=1)

        yield one_of(
            Line(
                "These are the level curves of the [loss:loss] on the raw inputs.",
                speech="These are the level curves of the loss, with the raw inputs.",
                name="shape-raw",
                when=lambda facts: not facts.aspect_ratio,
            ),
            Line(
                "Raw, the [loss:loss] is a valley {ratio} times as long as it is wide.",
                speech="Why does that matter? "
                "<landscape> With the raw inputs, the loss is a valley, {ratio} times as long as it is wide.",
                name="valley-narrow",
                numbers={"ratio": story.notation.rough(raw.facts.aspect_ratio, digits=2)},
                when=lambda facts: facts.aspect_ratio > NARROW,
            ),
            Line(
                "Raw, the [loss:loss] is already a fairly round bowl.",
                speech="With the raw inputs, the loss is already a fairly round bowl.",
                name="valley-round",
            ),
            topic="shape",
        )
        yield Beat(page="bowl", run=0, seconds=0.6)
        yield Beat(reveal={"landscape"}, seconds=1.4)
        yield Beat(camera=CameraMove(turn=14), rest=0.5)
        yield one_of(
            Line(
                "And these, on the standardized inputs.",
                speech="And this is how they look once we standardize.",
                name="shape-standardized",
                when=lambda facts: not facts.aspect_ratio,
            ),
            Line(
                "Standardized, the same [loss:loss] is a fairly round bowl.",
                speech="Once we standardize, the same loss is a fairly round bowl.",
                name="bowl-round",
                when=lambda facts: facts.aspect_ratio <= NARROW,
            ),
            Line(
                "Standardized, it is {ratio} times as long as wide: the inputs are correlated.",
                speech="Once we standardize, it is {ratio} times as long as it is wide. "
                "That is because the inputs are correlated.",
                name="bowl-narrow",
                numbers={"ratio": story.notation.rough(standardized.facts.aspect_ratio, digits=2)},
                when=lambda facts: facts.inputs_are_correlated,
            ),
            Line(
                "Standardized, it is {ratio} times as long as it is wide.",
                speech="Once we standardize, it is {ratio} times as long as it is wide.",
                name="bowl-narrow-plainly",
            ),
            topic="shape",
        )
        yield Beat(run=1, seconds=0.3)
        yield Beat(reveal={"stretched"}, seconds=2.6, rest=1)

        yield SAME_FIT_FIRST
        yield Beat(page="maps", reveal=MAP)
        yield Beat(reveal={"ball", "model", "loss", "history", "loss-value", "step-count"})
        for step in story.first_steps(3):
            yield Beat(to_step=step, seconds=1.2)
        yield Beat(to_step=min(story.steps, standardized.run.trace.steps), seconds=3)
        yield Line(
            "The steep sides force a small {eta}, so it crawls along the valley.",
            speech="In the valley, the steep sides force us to use a small learning rate. And with steps "
            "that small, we only crawl along its floor.",
            name="steep-side",
            when=lambda facts: facts.is_held_back_by_steep_sides,
            otherwise=Line(
                "Several runs on the same problem. Which does best?",
                speech="Here are several runs on the same problem. <steps> Let's see which does best.",
                name="comparing-plainly",
                topic="descent",
            ),
        )
        yield Beat(to_step=story.steps, seconds=5, numbered=story.facts.is_held_back_by_steep_sides)
        yield Beat(shot="losses")
        yield from self.outcome(story)
        yield from Prediction(story).on_a_page()

    def short(self, story: Story) -> Script:
        yield Line(
            "Why put features on one scale?",
            speech="Why do we put features on one scale, before we train a model? Let's race the raw ones "
            "against standardized ones.",
            name="short-scaling",
        )
        yield Beat(page="ruler", reveal={"data"}, seconds=1.5)
        yield Beat(reveal={"standardized"}, seconds=2)
        yield Beat(reveal={"closer"}, seconds=1.5)
        yield SAME_FIT_FIRST
        yield Beat(page="maps", reveal=MAP)
        yield Beat(reveal={"ball", "model", "loss", "history", "loss-value", "step-count"})
        yield Beat(to_step=story.steps, seconds=5)
        yield from self.outcome(story)

    def outcome(self, story: Story) -> Script:
        raw, standardized = story.each
        outcome = one_of(
            Line(
                "The same fit in the end: {other} steps raw, {arrival} standardized.",
                speech="In the end, both reach the same fit. "
                "The raw run gets there at step {other}, and the standardized one at step {arrival}.",
                name="same-fit",
                numbers={"other": story.notation.count(raw.run.arrival or 0)},
                when=lambda facts: (raw.run.arrival or 0) > 1 and facts.end_on_the_same_fit,
            ),
            Line(
                "Raw, it is not there after {other} steps. Standardized, it took {arrival}.",
                speech="At step {other}, the raw run is still not there. "
                "The standardized one arrived at step {arrival}.",
                name="raw-lags",
                numbers={"other": story.notation.count(raw.run.trace.steps)},
                when=raw.run.trace.verdict == "on-its-way",
            ),
            topic="conclusion",
            when=lambda facts: facts.run.arrival,
        )
        yield from [Beat(outcome, run=1, rest=1)] if standardized.says(outcome) else story.conclusion()
