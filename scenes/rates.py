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

LANDSCAPE = {"loss-axes", "landscape", "contours", "minimum", "history", "ball", "model", "loss"}


class Rates(DescentScene):
    """Several learning rates side by side, a schedule, and the stopping rules."""

    defaults = {"data": "three-points"}
    parameters = (1, 2)
    ignores = ("path",)
    shows_more_by_loss = True
    models = ("linear", "logistic", "network", "polynomial", "penalized")
    heading = "rates"

    def comparisons(self, story: Story) -> dict[str, Story]:
        etas = range_of_etas(story)
        return {"grid": etas, "schedule": constant_against_schedule(etas), "stopping": stopping_rules(etas)}

    def layout(self, story: Story) -> dict[str, Layout]:
        curves, legend = [Slot(LossByStep, run.index) for run in story.each], [cards.legend]
        if not story.has_a_landscape:
            etas, schedules = {"all": row(LossByStep)}, row(EtaByStep, LossByStep)
        else:
            landscape = ContourMap if story.landscape == "bowl" else LossParabola
            etas = {"all": grid([Slot(landscape, curve.run) for curve in curves])}
            etas |= {
                f"run-{curve.run}": row(Slot(landscape, curve.run), curve, widths=(3, 2)) for curve in curves
            }
            schedules = row(landscape, column(EtaByStep, LossByStep), widths=(3, 2))
        return {
            "grid": Layout(etas, below=legend if len(etas) == 1 else []),
            "schedule": Layout(schedules, below=legend),
            "stopping": Layout({"curve": LossByStep, "table": row(LossByStep, Results)}),
        }

    def script(self, story: Story) -> Iterator[Beat]:
        yield Beat(page="grid", say="comparing", reveal=LANDSCAPE, seconds=1.3)
        for step in story.first_steps(2):
            yield Beat(to_step=step, seconds=1.2)
        yield Beat(to_step=story.steps)
        for run in story.each:
            shot = f"run-{run.index}" if f"run-{run.index}" in self.layouts["grid"].shots else None
            yield Beat(say=run.in_brief, run=run.index, shot=shot, seconds=1, rest=0.6)
            yield Beat(reveal={"loss-value", "step-count"} if shot else set(), seconds=0.8)
            yield Beat(seconds=1.4)

        scheduled = self.story_of("schedule")
        yield Beat(page="schedule", say="schedule", reveal=LANDSCAPE, seconds=1.3)
        yield Beat(say="schedule-shrinks", to_step=scheduled.steps, seconds=6)
        yield from scheduled.ranking()

        stopped = self.story_of("stopping")
        yield Beat(page="stopping", say="when-to-stop", reveal={"history", "loss", "table"})
        yield Beat(to_step=min(run.trace.steps for run in stopped.study.runs) // 2, seconds=3)
        for rule in sorted(stopped.each, key=lambda rule: rule.run.trace.steps):
            ended = rule.run.trace.outcome == "converged"
            yield Beat(say=rule.run.known_by[0].replace("_", "-") if ended else "never-stops", run=rule.index)
            yield Beat(to_step=rule.run.trace.steps, seconds=2)
            yield Beat(shot="table", reveal={f"result-{rule.index}"}, rest=1)
        yield Beat(say="stopping-trade", rest=1)
