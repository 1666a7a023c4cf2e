from collections.abc import Iterator

from gdviz.kit import (
    JITTER_STEPS,
    Beat,
    CloseUpMap,
    ContourMap,
    DescentScene,
    JitterMap,
    Layout,
    LossByStep,
    OneRow,
    Results,
    RowsInUse,
    Story,
    Variances,
    cards,
    jitter,
    one_row_at_a_time,
    row,
    three_batch_sizes,
)

INSTANT = 0.01
MAP = {"loss-axes", "contours", "minimum"}


class Batches(DescentScene):
    """Batch, stochastic and mini-batch descent from one start, and the jitter at the minimum."""

    defaults = {"data": "big-plane", "batch_size": "mini", "eta": 0.001, "epochs": 2}
    parameters = (2,)
    needs_data = True
    ignores = ("path", "optimizer")
    heading = "batches"

    def comparisons(self, story: Story) -> dict[str, Story | None]:
        sizes = three_batch_sizes(story)
        return {"race": sizes, "one-row": one_row_at_a_time(sizes), "jitter": jitter(sizes)}

    def layout(self, story: Story) -> dict[str, Layout]:
        legend = [cards.legend]
        return {
            "one-row": Layout({"map": CloseUpMap, "working": row(CloseUpMap, OneRow, widths=(4, 5))}),
            "race": Layout(
                {"rows": row(ContourMap, RowsInUse), "losses": row(ContourMap, LossByStep)}, below=legend
            ),
            "table": Layout(Results),
            "jitter": Layout({"map": JitterMap, "table": row(JitterMap, Variances)}, below=legend),
        }

    def script(self, story: Story) -> Iterator[Beat]:
        yield Beat(page="one-row", say="map", reveal=MAP | {"ball"}, rest=1)
        yield Beat(say="every-row", reveal={"downhill", "slope"})
        yield Beat(say="one-row", shot="working")
        yield Beat(reveal={"line-row"})
        yield Beat(reveal={"line-residual"}, seconds=1.5, rest=2)
        yield Beat(say="its-gradient", reveal={"line-gradient"}, seconds=1.5)
        yield Beat(reveal={"line-step"})
        yield Beat(to_step=1, hide={"downhill", "slope"}, seconds=1.4, rest=2.5)
        yield Beat(say="each-row-pulls", shot="map")
        yield Beat(to_step=self.story_of("one-row").steps, seconds=4)

        for kind in story.each:
            yield Beat(
                page=None if kind.index else "race",
                say=kind.batch_kind,
                run=kind.index,
                seconds=INSTANT,
            )
            yield Beat(reveal=set() if kind.index else MAP | {"history", "model"}, seconds=INSTANT)
            yield Beat(run=kind.index, reveal={"rows", "ball", "loss"}, seconds=1.4, rest=0.5)
        epoch = min(story.steps, story.study.lead.batching.steps_an_epoch)
        yield Beat(say="same-pace" if story.study.by_rows else "comparing", to_step=epoch, seconds=7)
        if story.steps > epoch:
            yield Beat(say="epochs", shot="losses")
            yield Beat(to_step=story.steps, seconds=3.5)

        if "jitter" in self.layouts:
            steps = self.story_of("jitter").steps
            yield Beat(
                page="jitter",
                say="zoom-in",
                reveal=MAP | {"ball", "loss"},
                to_step=steps - JITTER_STEPS,
                seconds=2,
            )
            yield Beat(reveal={"zoom"}, seconds=1.6)
            yield Beat(to_step=steps - JITTER_STEPS // 2, seconds=3)
            yield Beat(say="less-jitter", shot="table", reveal={"table"})
            yield Beat(to_step=steps, seconds=4.5, rest=1)

        yield Beat(
            page="table",
            say="batch-trade" if story.ends_alike else "batch-results",
            reveal={"table"},
            rest=2.5,
        )
        for kind in story.each:
            yield Beat(reveal={f"result-{kind.index}"}, seconds=0.6)
        for kind in story.each:
            if kind.run.trace.verdict == "diverging":
                yield Beat(say=kind.in_brief, run=kind.index)
        yield from story.ranking(by_loss=True)
