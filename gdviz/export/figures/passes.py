"""The figure of backpropagation: one example's values forward, and its derivatives back."""

from itertools import chain, pairwise, product

import numpy as np

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.export.figures.chart import Chart
from gdviz.export.figures.sheet import Sheet
from gdviz.narration.notation import as_text
from gdviz.panels.boards.worked_pass import WorkedPass
from gdviz.phrases import formula

_LOWERED = "₁₂₃"


def passes(sheet: Sheet) -> None:
    if not sheet.story.has_data or sheet.story.facts.features > 2:
        raise GdvizError("the passes figure draws a tiny network. Use the scene backprop.")
    worked, sheet.stacks_below = WorkedPass.of(sheet.story), 1.3
    notation, trace = sheet.story.notation, sheet.story.run.trace
    prediction, loss = as_text(notation.prediction), as_text(notation.loss)

    def number(value: float) -> str:
        return as_text(worked.number(value))

    def named(letter: str, values: Array) -> list[str]:
        return [f"{letter}{index}\n{number(value)}" for index, value in zip(_LOWERED, values, strict=False)]

    inputs, answers = (
        named(letter, values[0]) for letter, values in zip("xa", worked.forward.inputs, strict=True)
    )
    forward = sheet.chart(0, 2)
    is_lone = len(worked.outputs) == 1
    outputs = (
        [f"{prediction}\n{number(worked.predictions[0])}"]
        if is_lone
        else named(prediction, worked.predictions)
    )
    _network(forward, [inputs, answers, outputs], worked.layers, "parameter")
    y = as_text(notation.vector(list(map(number, worked.y))))
    forward.title(f"{forward.word('figure.forward')}:  y =\xa0{y},  {loss} = {number(trace.batch_loss[0])}")
    activation = notation.word(f"activation.{trace.activation}")
    sheet.notes = [notation.word("figure.passes", activation=activation)]
    backward = sheet.chart(1, 2)
    names = [[text.partition("\n")[0] for text in layer] for layer in (inputs, answers, outputs)]
    _network(backward, names, worked.network.layers.split(trace.gradient[0]), "gradient")
    backward.title(backward.word("figure.backward", L=formula(notation.symbols.loss)))


def _network(chart: Chart, units: list[list[str]], layers: list[Array], role: str) -> None:
    """A number on each link, and one for its bias under each unit."""
    theme, worked = chart.theme, WorkedPass.of(chart.story)
    clear = {"facecolor": theme["background"], "linewidth": 0, "pad": 2}
    places = [
        [np.array([(0, 1.3, 2.35)[column], (len(layer) - 1) / 2 - row]) for row in range(len(layer))]
        for column, layer in enumerate(units)
    ]
    for (before, after), layer in zip(pairwise(places), layers, strict=True):
        for (feature, start), (unit, end) in product(enumerate(before), enumerate(after)):
            ends = (end, start) if role == "gradient" else (start, end)
            chart.arrow(*ends, "axis", lw=1.2, shrinkA=20, shrinkB=20)
            share = (0.45, 0.38, 0.64)[len(after) - 1]
            chart.write(
                as_text(worked.number(layer[unit, feature + 1])),
                start + share * (end - start),
                (0, 0),
                role,
                bbox=clear,
            )
        for index, (end, bias) in enumerate(zip(after, layer[:, 0], strict=True)):
            name = "c" + _LOWERED[index] * (len(after) > 1) if after is places[-1] else f"b{_LOWERED[index]}"
            side = (0.0, 3.3) if end[1] > 0 or (len(after) == 3 and not end[1]) else (0.0, -3.3)
            side = (0.01, -3.3) if after is places[-1] and len(after) == 1 else side
            chart.write(f"{name}: {as_text(worked.number(bias))}", end, side, role, size=11)
    for at, text in zip(np.vstack([np.array(layer) for layer in places]), chain(*units), strict=True):
        chart.axes.plot(*at, "o", ms=40, mfc=theme["background"], mec=theme["axis"], mew=1.5, zorder=4.5)
        chart.write(text, at, (0, 0), linespacing=0.9, size=11)
    reach = max(map(len, units)) / 2
    chart.axes.set(xlim=(-0.25, 2.95), ylim=(-reach, reach))
    chart.axes.set_axis_off()
