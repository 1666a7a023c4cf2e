from gdviz.kit import (
    Beat,
    CameraMove,
    ContourMap,
    DescentScene,
    Layout,
    Line,
    LossByStep,
    Prediction,
    Script,
    Shots,
    Slot,
    StepMap,
    Story,
    Working,
    against_plain_descent,
    cards,
    landscape_of,
    one_of,
    row,
)

LANDSCAPE = {"loss-axes", "landscape", "contours", "minimum"}


class Race(DescentScene):
    """Optimizers on one surface: each alone, with its rule and the step that it takes; then together."""

    defaults = {"function": "ravine", "optimizer": ["gd", "momentum", "rmsprop", "adam"], "eta": "fast"}
    parameters = (1, 2)
    ignores = ("path",)
    shows_more_by_loss = True
    models = ("linear", "logistic", "network", "polynomial", "penalized", "classes", "outputs")
    varies = "optimizer"
    heading = Line("A race of optimizers", name="heading.race")

    def comparisons(self, story: Story) -> Story:
        return against_plain_descent(story)

    def layout(self, story: Story) -> dict[str, Layout]:
        if not story.framing.has_a_landscape:
            rules = {
                f"rule-{run.index}": row(LossByStep, Slot(Working, run.index), widths=(2, 1))
                for run in story.each
            }
            return {"by-loss": Layout({"losses": LossByStep, **rules}, below=[cards.legend])}
        landscape = landscape_of(story)
        above = StepMap if story.framing.landscape == "bowl" else landscape
        rules = {
            f"rule-{run.index}": row(above, Slot(Working, run.index), widths=(2, 1)) for run in story.each
        }
        course = ContourMap if story.framing.landscape == "bowl" else landscape
        together: Shots = {"ground": course, "losses": row(course, LossByStep)}
        return {
            "alone": Layout({"ground": landscape, **rules}),
            "race": Layout(together, below=[cards.legend]),
        }

    def script(self, story: Story) -> Script:
        yield from story.introduction()
        yield from self.on_the_surface(story) if story.framing.has_a_landscape else self.by_loss(story)
        yield from Prediction(story).on_a_page()

    def short(self, story: Story) -> Script:
        page, ground = ("race", LANDSCAPE) if story.framing.has_a_landscape else ("by-loss", set())
        yield one_of(
            Line(
                "One problem, several optimizers. Which gets down first?",
                speech="Optimizers all follow the gradient, but each makes its own step out of it. Which one "
                "gets to the bottom first?",
                name="short-race",
                when=lambda facts: facts.rules_differ,
            ),
            story.habit,
        )
        yield Beat(page=page, reveal=ground | {"ball", "model", "loss", "history"})
        yield Beat(to_step=story.steps, seconds=7)
        yield Beat(shot="losses")
        yield from story.ranking() if story.facts.winner() else story.conclusion()

    def by_loss(self, story: Story) -> Script:
        yield Line(
            "We follow each run by its [loss:loss], step by step.",
            speech="This time we draw no surface. Instead, we follow each run by its loss, step by step.",
            name="by-loss",
        )
        yield Beat(page="by-loss", reveal={"history"})
        for racer in story.each:
            yield Beat(story.idea, run=racer.index, shot=f"rule-{racer.index}")
            yield Beat(run=racer.index, reveal={"rule", "loss"})
            yield Beat(run=racer.index, to_step=racer.run.trace.steps, seconds=4)
            yield Beat(story.in_brief, run=racer.index, seconds=2)
        yield Beat(shot="losses")
        yield from story.ranking() if story.compares else story.conclusion()

    def on_the_surface(self, story: Story) -> Script:
        yield Beat(story.start, page="alone", reveal=LANDSCAPE, seconds=1.6)
        yield Beat(run=0, reveal={"ball"}, seconds=0.5)
        yield Beat(camera=CameraMove(turn=12), seconds=2.6)
        for racer in story.each:
            run, steps = racer.index, racer.run.trace.steps
            parts = {"rule", "arrows", "ball"} if run else {"rule", "arrows"}
            rises = story.framing.landscape == "bowl" and not run
            yield Beat(story.idea, run=run, camera=CameraMove(rise=1) if rises else None)
            yield Beat(shot=f"rule-{run}", seconds=0.5 if run else 1)
            yield Beat(run=run, reveal=parts, seconds=1.2)
            for step in racer.first_steps(3):
                yield Beat(run=run, to_step=step, seconds=1.0)
            if run == 1 and story.framing.landscape == "bowl":
                yield Line(
                    "Compare [gradient:the way down] with [eta:the step really taken].",
                    speech="Compare the two arrows. "
                    "One shows the way down, and the other shows the step that is really taken.",
                    name="two-arrows",
                )
                yield Beat(run=run, to_step=min(steps, 7), seconds=4)
            yield Beat(run=run, to_step=min(steps, 12), seconds=2.5)
            yield Beat(story.in_brief, run=run, to_step=steps, hide={"arrows"}, seconds=2.2)
            yield Beat(run=run, seconds=3)
            yield Beat(run=run, reveal={"past"}, hide={"rule"}, seconds=0.4)

        yield Beat(story.habit, page="race", reveal=LANDSCAPE | {"ball", "model", "loss", "history"})
        yield Beat(to_step=story.steps, seconds=7)
        yield Beat(shot="losses")
        for beat in story.ranking() if story.compares else story.conclusion():
            yield beat
            if beat.run is not None:
                yield Beat(reveal={f"past:{other.index}" for other in story.each if other.index != beat.run})
