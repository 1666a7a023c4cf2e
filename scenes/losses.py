from collections.abc import Iterator

from gdviz.kit import (
    AbsoluteSweep,
    Beat,
    Candidates,
    DescentScene,
    FittedPlane,
    FourParts,
    Layout,
    Residuals,
    SquaredSweep,
    Story,
    TouringLine,
    column,
    row,
)

INSTANT = 0.01


class Losses(DescentScene):
    """Data, model, loss and optimizer; residuals, and why they are made absolute or squared."""

    defaults = {"data": "three-points", "steps": 0}
    features = (1, 2)
    needs_data = True
    compares = False
    ignores = (
        "path",
        "optimizer",
        "eta",
        "schedule",
        "steps",
        "epochs",
        "batch_size",
        "order",
        "seed",
        "metric",
        "stop_loss",
        "stop_change",
        "stop_gradient",
    )
    heading = "losses"

    def layout(self, story: Story) -> dict[str, Layout]:
        candidates = Candidates(story)
        fit = TouringLine if story.shape == "line" else FittedPlane
        first, last = candidates.sweep
        return {
            "parts": Layout(FourParts),
            "table": Layout(
                {"fit": fit, "table": row(fit, Residuals, widths=(4, 5))},
                tour=[("chosen", candidates.chosen)],
            ),
            "sweep": Layout(
                row(fit, column(AbsoluteSweep, SquaredSweep)),
                tour=[("first", first), ("traced", last), ("settled", candidates.lowest(1))],
            ),
        }

    def script(self, story: Story) -> Iterator[Beat]:
        candidates = Candidates(story)
        quote = candidates.quotes
        for part in ("data", "model", "loss", "optimizer"):
            yield Beat(page="parts" if part == "data" else None, say=f"part-{part}", reveal={part}, rest=0.4)

        yield Beat(
            page="table", say=f"rivals-{story.shape}", quote=quote, reveal={"chosen", "wide"}, seconds=INSTANT
        )
        yield Beat(reveal={"data"})
        yield Beat(reveal={"candidates"}, seconds=1.8, rest=0.7)
        yield Beat(say="score-one", quote=quote, hide={"candidates"}, reveal={"model"})
        yield Beat(reveal={"residuals"})
        yield Beat(shot="table", reveal={"table", "signed"}, rest=2)
        yield Beat(say=candidates.signed_sum, quote=quote, reveal={"sum"}, rest=1)
        yield Beat(say="absolute-total", quote=quote, reveal={"absolute"}, rest=1.5)
        yield Beat(say="squared", reveal={"squared", "squares"}, seconds=1.5, rest=1.5)
        yield Beat(say="means", quote=quote, reveal={"mean", "mean-square"}, seconds=1.8, rest=1.5)

        alone = story.run.coordinates.dimensions == 1
        yield Beat(
            page="sweep",
            say="sweep" if alone else "sweep-one",
            quote=quote,
            reveal={"first", "wide", "data", "model", "residuals", "loss-axes"},
            seconds=INSTANT,
        )
        yield Beat(seconds=1.3)
        yield Beat(reveal={"traced"}, seconds=5)
        yield Beat(say="lowest-is-best", reveal={"settled", "minimum"}, seconds=1.5, rest=1)
