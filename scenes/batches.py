from gdviz.kit import (
    Beat,
    CloseUpMap,
    ContourMap,
    DescentScene,
    JitterMap,
    Layout,
    Line,
    LossByStep,
    OneRow,
    Prediction,
    Results,
    RowsInUse,
    Script,
    Story,
    Variances,
    cards,
    jitter,
    one_of,
    one_row_at_a_time,
    row,
    three_batch_sizes,
)

INSTANT = 0.01
MAP = {"loss-axes", "contours", "minimum"}

EVERY_ROW = Line(
    "The exact [gradient:gradient] takes all {rows} {examples}. Can we do with fewer?",
    speech="To find the exact gradient, we have to go through all {rows} {examples}, at every step. With "
    "millions, that would be very slow. Could we manage with fewer?",
    name="every-row",
)


class Batches(DescentScene):
    """Batch, stochastic and mini-batch descent from one start, and the jitter at the minimum."""

    defaults = {"data": "big-plane", "batch_size": "mini", "eta": 0.001, "epochs": 2}
    parameters = (2,)
    needs_data = True
    ignores = ("path", "optimizer")
    varies = "batch_size"
    heading = Line("Batch, stochastic and mini-batch descent", name="heading.batches")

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

    def script(self, story: Story) -> Script:
        yield from story.introduction()
        yield Line(
            "Seen from above. Each parameter has a derivative; together they are the [gradient:gradient].",
            speech="Here is the loss from above, as a map. Each ring joins points of equal loss. Each of "
            "the two parameters has its own derivative, and together they make the gradient: an "
            "arrow that points uphill. We step the opposite way.",
            name="map",
            teaches="gradient",
            otherwise=Line(
                "Here is the [loss:loss] of two parameters, seen from above.",
                speech="Here is the loss of two parameters again, seen from above.",
                name="map-again",
            ),
        )
        yield Beat(page="one-row", reveal=MAP | {"ball"}, rest=1)
        yield EVERY_ROW
        yield Beat(reveal={"downhill", "slope"})
        is_random = story.run.batching.order in ("shuffle", "replace")
        yield one_of(
            Line(
                "Pick {one_example} at random, and find its [residual:residual].",
                speech="Let's go to the extreme. <line-row> We pick just {one_example}, at random, which is "
                "what stochastic means. <line-residual> First, we find the residual of that "
                "prediction.",
                name="one-row-at-random",
                when=is_random,
            ),
            Line(
                "Take just {one_example}, and find its [residual:residual].",
                speech="Let's go to the extreme. <line-row> We take just {one_example}. <line-residual> "
                "First, we find the residual of that prediction.",
                name="one-row",
            ),
            topic="one-row",
        )
        yield Beat(shot="working")
        yield Beat(reveal={"line-row"})
        yield Beat(reveal={"line-residual"}, seconds=1.5, rest=2)
        yield one_of(
            Line(
                "That [residual:residual] and [data:{x}] give a rough [gradient:gradient], and so a step.",
                speech="For the intercept, the derivative is minus two times that residual. For the slope, "
                "it is the same, times {x}. This gradient is rough, but averaged over all the data "
                "it is the exact one. <line-step> And it is enough to take a step.",
                name="its-gradient-of-a-line",
                when=lambda facts: facts.features == 1 and facts.run.trace.loss_name == "mse",
            ),
            Line(
                "That [residual:residual] and [data:{x}] give a rough [gradient:gradient], and so a step.",
                speech="That residual, together with the features, gives a rough estimate of the gradient. "
                "<line-step> And that is enough to take a step.",
                name="its-gradient",
            ),
            topic="its-gradient",
        )
        yield Beat(reveal={"line-gradient"}, seconds=1.5)
        yield Beat(reveal={"line-step"})
        yield Beat(to_step=1, hide={"downhill", "slope"}, seconds=1.4, rest=2.5)
        yield Line(
            "Stochastic gradient descent, SGD: each {example} pulls its own way.",
            speech="Then we take another {example}, and another. <steps> Each one pulls its own way, so the "
            "steps are cheap, but noisy. This is stochastic gradient descent, or SGD.",
            name="each-row-pulls",
        )
        yield Beat(shot="map")
        yield Beat(to_step=self.story_of("one-row").steps, seconds=4)

        for kind in story.each:
            yield one_of(
                Line(
                    "{label}: one step for all the data.",
                    speech="Batch gradient descent reads all the data, for a single step.",
                    name="kind-full",
                    when=lambda facts: facts.run.batching.kind == "full",
                ),
                Line(
                    "{label}: a step for every {example}.",
                    speech="Stochastic descent takes a step for every {example}.",
                    name="kind-one",
                    when=lambda facts: facts.run.batching.kind == "one",
                ),
                Line(
                    "{label}: a step for every {size} {examples}.",
                    speech="Mini-batches are the compromise, and the usual choice: a step for every {size} "
                    "{examples}.",
                    name="kind-mini",
                    when=lambda facts: facts.run.batching.rows % facts.run.batching.size == 0,
                ),
                Line(
                    "{label}: a step for each group of up to {size}.",
                    speech="Mini-batches are the compromise, and the usual choice: a step for each group of "
                    "up to {size} {examples}.",
                    name="kind-mini-at-most",
                ),
                topic="kind",
            )
            yield Beat(page=None if kind.index else "race", run=kind.index, seconds=INSTANT)
            yield Beat(reveal=set() if kind.index else MAP | {"history", "model"}, seconds=INSTANT)
            yield Beat(run=kind.index, reveal={"rows", "ball", "loss"}, seconds=1.4, rest=0.5)
        epoch = min(story.steps, story.study.lead.batching.steps_an_epoch)
        yield Line(
            "All read the data at the same pace. Smaller batches get moving sooner.",
            speech="Now they all read the data at the same pace. Notice that the smaller batches get moving "
            "sooner.",
            name="same-pace",
            when=lambda facts: facts.moves_by_rows,
            otherwise=story.comparing,
        )
        yield Beat(to_step=epoch, seconds=7)
        if story.steps > epoch:
            yield Line(
                "One pass over the data is an epoch. The next one begins.",
                speech="One whole pass over the data is called an epoch. <steps> Here comes the next one.",
                name="epochs",
                when=lambda facts: facts.run.batching.order != "replace",
                otherwise=Line(
                    "Drawing as many examples as the data has makes an epoch. The next one begins.",
                    speech="When we have drawn as many examples as the data has, we call that an epoch. "
                    "<steps> Here comes the next one.",
                    name="epochs-drawn",
                ),
            )
            yield Beat(shot="losses")
            yield Beat(to_step=story.steps, seconds=3.5)

        if "jitter" in self.layouts:
            steps, shown = self.story_of("jitter").steps, JitterMap.steps_shown
            yield Line(
                "Zoom in: at a constant {eta}, neither batch size comes to rest.",
                speech="Let's compare two batch sizes. "
                "<zoom> If we zoom in, we see that with a constant learning rate, neither one comes to rest.",
                name="zoom-in",
            )
            yield Beat(page="jitter", reveal=MAP | {"ball", "loss"}, to_step=steps - shown, seconds=2)
            yield Beat(reveal={"zoom"}, seconds=1.6)
            yield Beat(to_step=steps - shown // 2, seconds=3)
            yield Line(
                "A larger batch averages out more of the noise, and jitters less.",
                speech="But the larger batch averages out more of the noise, and so it jitters less.",
                name="less-jitter",
            )
            yield Beat(shot="table", reveal={"table"})
            yield Beat(to_step=steps, seconds=4.5, rest=1)

        yield Line(
            "The same work buys a few exact steps, or many noisy ones.",
            speech="Here is where each run ended. The same work can buy us a few exact steps, or many noisy "
            "ones.",
            name="batch-trade",
            topic="batch-trade" if story.facts.read_the_same_rows else "batch-results",
            when=lambda facts: (
                facts.read_the_same_rows and len({each.run.is_noisy for each in facts.each}) == 2
            ),
            otherwise=Line(
                "Where each run ended.", speech="This table shows where each run ended.", name="batch-results"
            ),
        )
        yield Beat(page="table", reveal={"table"}, rest=2.5)
        for kind in story.each:
            yield Beat(reveal={f"result-{kind.index}"}, seconds=0.6)
        for kind in story.each:
            if kind.facts.diverges:
                yield Beat(story.in_brief, run=kind.index)
        yield from story.ranking(by_loss=True)
        if story.facts.full_batch_lags:
            yield Line(
                "The full batch only needs more epochs. Small ones get near sooner, and then jitter.",
                speech="That does not make the exact gradient worse. It only needs more epochs, or a larger "
                "rate. Small batches get near the minimum sooner, but at a constant rate they keep "
                "jittering round it.",
                name="batch-needs-time",
            )
            yield Beat(id="batch-needs-time", numbered=False)
        yield from Prediction(story).on_a_page()

    def short(self, story: Story) -> Script:
        yield EVERY_ROW
        yield Beat(page="race", reveal=MAP | {"history", "model", "ball"}, seconds=1.2)
        yield Line(
            "Yes: step after each small batch. Rough steps, but many more.",
            speech="We can. Estimate the gradient from a small batch, and step at once. The steps are "
            "rough, but we get many more of them.",
            name="short-batches",
        )
        yield Beat(reveal={"rows", "loss"})
        yield Beat(to_step=story.steps, seconds=9)
        yield Beat(shot="losses")
        yield from story.ranking(by_loss=True)
