"""Boards that work out the gradient's formula, and one stochastic step."""

from collections.abc import Iterator

import numpy as np

from gdviz.experiments.batches import one_row_at_a_time
from gdviz.experiments.study import Study
from gdviz.formulas.calculus import derivative
from gdviz.graphics.canvas import NORMAL
from gdviz.graphics.text import fits_in_lines
from gdviz.narration import equations
from gdviz.panels.boards.board import Board, BoardLine
from gdviz.phrases import formula, joined, plain

_EQUALS = plain(" = ")


class Derivation(Board):
    """From the loss to its gradient at the start."""

    parts = ("line-model", "line-loss", "line-partial", "line-gradient")
    largest = 80
    is_written = True

    def lines(self) -> list[BoardLine]:
        notation, run = self.notation, self.run
        values = notation.vector([notation.slope_format(slope) for slope in run.slope(0)], "gradient")
        here = notation.word("label.at-start", start=notation.point(run.trace.position[0]))
        result = BoardLine("line-gradient", (*self.notation.gradient(), *_EQUALS, *values), here)
        return [*(self._of_a_fit() if self.stage.story.has_data else self._of_a_function()), result]

    def _of_a_function(self) -> Iterator[BoardLine]:
        notation, written = self.notation, self.run.problem.formula
        partials = joined(map(notation.partial, range(self.run.coordinates.dimensions)), ", ")
        yield BoardLine("line-loss", (*self.notation.gradient(), *plain(" = ("), *partials, *plain(")")))
        for axis, slope in enumerate(self.run.slope(0)):
            exact = written and equations.expression(
                notation, derivative(written.tree, written.variables[axis])
            )
            if not exact or not fits_in_lines(exact, NORMAL, self.box.width - 60, most_lines=2):
                exact = plain(notation.slope_format(slope), "gradient")
            yield BoardLine("line-partial", (*notation.partial(axis), *_EQUALS, *exact))

    def _of_a_fit(self) -> list[BoardLine]:
        notation, run = self.notation, self.run
        intercept = run.coordinates.intercept
        any_feature = equations.feature_symbol(notation, "j")
        partial = formula(
            rf"\partial {notation.symbols.loss}/\partial {notation.theta()[0].text}_j", "gradient"
        )
        general = (*partial, *_EQUALS, *equations.derivative_of_the_loss(notation, any_feature))
        if intercept == "learn":
            general += (*plain("   "), *formula("(x_0 = 1)", "muted"))
        return [
            BoardLine(
                "line-model",
                equations.model(notation),
                notation.word("part.model"),
            ),
            BoardLine(
                "line-loss",
                equations.loss_definition(notation, label=self.notation.loss),
                notation.named_loss(),
            ),
            BoardLine("line-partial", general, notation.word("label.partial"), is_derived=True),
        ]


class OneRow(Board):
    """The first stochastic step."""

    parts = ("line-row", "line-residual", "line-gradient", "line-step")
    needs_data = True
    largest = 44
    is_written = True

    @classmethod
    def comparisons(cls, study: Study) -> Study:
        run = study.runs[0]
        return study if run.batching.size == 1 and run.trace.steps else one_row_at_a_time(study)

    def lines(self) -> list[BoardLine]:
        notation, run, trace = self.notation, self.run, self.run.trace
        fit, word, number = run.problem.fit, notation.word, notation.number
        row = int(run.batching.rows_used(0)[0])
        residual = fit.model.target[row] - fit.model.design[row] @ trace.position[0]
        y = run.data.y[row]

        x_symbol = equations.feature_symbol(notation, "")
        x = notation.rough_point(fit.model.design[row], "data")
        gradient = notation.rough_point(trace.gradient[0], "gradient")
        # On one row the loss's derivative is 2r, r, or r cut down to its sign or to δ.
        is_square = fit.name in ("mse", "sse")
        factor = residual if is_square else float(fit.loss.derivative(np.array([residual]))[0])
        pull = (
            *plain("−2 × " if is_square else "−"),
            *plain("("),
            *number(factor, "residual"),
            *plain(") × "),
        )
        given = (*x_symbol, *_EQUALS, *x, *plain("    "), *formula("y"), *_EQUALS, *number(y, digits=5))
        miss = (
            *self.notation.written(r"y-\hat{y}", "residual"),
            *_EQUALS,
            *number(y, digits=5),
            *plain(" − ("),
            *number(y - residual, digits=5),
            *plain(")"),
        )
        step = (
            *notation.point(trace.position[0]),
            *plain(" − "),
            *notation.eta,
            *plain(" × "),
            *self.notation.gradient(of_a_batch=True),
        )
        return [
            BoardLine(
                "line-row",
                given,
                word(
                    "label.row-drawn", row=notation.count(row + 1), rows=notation.count(run.coordinates.rows)
                ),
            ),
            BoardLine(
                "line-residual",
                (*miss, *_EQUALS, *number(residual, "residual")),
                word("label.its-residual", model=equations.model(notation)),
            ),
            BoardLine(
                "line-gradient",
                (*self.notation.gradient(of_a_batch=True), *_EQUALS, *pull, *x_symbol, *_EQUALS, *gradient),
                word("label.its-gradient"),
            ),
            BoardLine("line-step", (*step, *_EQUALS, *notation.point(trace.position[1])), word("label.new")),
        ]
