from collections.abc import Iterator

from gdviz.kit import (
    Beat,
    ContourMap,
    DescentScene,
    EtaByStep,
    Layout,
    LossByStep,
    LossParabola,
    Results,
    Slot,
    Story,
    cards,
    column,
    constant_against_schedule,
    grid,
    range_of_etas,
    row,
    stopping_rules,
)

GROUND = {"loss-axes", "landscape", "contours", "minimum", "history", "ball", "model", "loss"}


class Rates(DescentScene):
    """Several learning rates side by side, a schedule, and the stopping rules."""

    defaults = {"data": "three-points"}
    parameters = (1, 2)
    ignores = ("path",)
    shows_more_by_loss = True
    heading = "rates"

    def comparisons(self, story: Story) -> dict[str, Story]:
        etas = range_of_etas(story)
        return {"grid": etas, "schedule": constant_against_schedule(etas), "stopping": stopping_rules(etas)}

    def layout(self, story: Story) -> dict[str, Layout]:
        curves, legend = [Slot(LossByStep, run.index) for run in story.each], [cards.step_count, cards.losses]
        if story.run.coordinates.dimensions > 2:
            etas, schedules = row(LossByStep), row(EtaByStep, LossByStep)
        else:
            ground = ContourMap if story.landscape == "bowl" else LossParabola
            etas = grid([column(Slot(ground, curve.run), curve, heights=(3, 2)) for curve in curves])
            schedules = row(ground, column(EtaByStep, LossByStep), widths=(3, 2))
        return {
            "grid": Layout(etas, below=legend),
            "schedule": Layout(schedules, below=legend),
            "stopping": Layout(row(LossByStep, Results)),
        }

    def script(self, story: Story) -> Iterator[Beat]:
        yield Beat(page="grid", say="comparing", reveal=GROUND, seconds=1.3)
        for step in story.first_steps(2):
            yield Beat(to_step=step, seconds=1.2)
        yield Beat(to_step=story.steps)
        for run in story.each:
            yield Beat(say=run.in_brief, run=run.index, reveal={"focus"}, seconds=0.3, rest=0.6)
            yield Beat(seconds=2.4)
            yield Beat(run=run.index, hide={"focus"}, seconds=0.3)

        scheduled = self.story_of("schedule")
        yield Beat(page="schedule", say="schedule", reveal=GROUND, seconds=1.3)
        yield Beat(say="schedule-shrinks", to_step=scheduled.steps, seconds=6)
        yield from scheduled.ranking()

        stopped = self.story_of("stopping")
        yield Beat(page="stopping", say="when-to-stop", reveal={"history", "loss", "table"})
        for rule in sorted(stopped.each, key=lambda rule: rule.run.trace.steps):
            ended = rule.run.trace.outcome == "converged"
            yield Beat(say=rule.run.known_by[0].replace("_", "-") if ended else "never-stops", run=rule.index)
            yield Beat(to_step=rule.run.trace.steps, seconds=2)
            yield Beat(reveal={f"result-{rule.index}"}, rest=1)
        yield Beat(say="stopping-trade", rest=1)
