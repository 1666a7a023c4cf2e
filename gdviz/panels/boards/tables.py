"""The tables: residuals, results, losses by degree, and variances."""

from collections.abc import Iterator

import numpy as np

from gdviz.arrays import Array
from gdviz.config.settings import MOST_RUNS
from gdviz.experiments.batches import batch_loss_variance, jitter_variance
from gdviz.graphics.geometry import rounded
from gdviz.graphics.marks import Fill, Mark
from gdviz.narration.notation import Notation
from gdviz.narration.story import Story
from gdviz.panels.boards.table import Column, Row, Table
from gdviz.panels.fit.squares import residual_format
from gdviz.panels.stage import RunView
from gdviz.panels.tracked_state import TrackedState
from gdviz.phrases import Phrase, formula, plain, tinted


class Residuals(Table):
    """The residuals of a few rows under one candidate model, with their sum and mean."""

    parts = ("table", "signed", "absolute", "squared", "sum", "mean")
    needs_data = True
    least_size = (800, 330)

    @staticmethod
    def numbers(story: Story) -> dict[str, Phrase]:
        """For lines to quote: the fit that is scored, its sums, and the names in the sweep."""
        notation, candidates, show = story.notation, story.facts.candidates, residual_format(story, 1)
        chosen = [notation.number(value, digits=9)[0].text for value in candidates.chosen]
        subject, target, row = story.subject, story.run.data.y_name, candidates.sample[0]
        mean_square = float(np.mean(candidates.residuals**2))
        # Rounded first, so that the subtraction can be checked by ear.
        true = story.run.data.y[row]
        y, predicted = (subject.rounded(value) for value in (true, true - candidates.residuals[row]))
        return {
            "chosen": notation.vector(chosen, notation.role),
            "true": subject.amount(y, target, "data", 12),
            "predicted": subject.amount(predicted, target, "parameter", 12),
            "miss": subject.amount(y - predicted, target, "residual", 6),
            "mean_square": plain(residual_format(story, 2)(mean_square), "loss"),
            "rough_mean_square": notation.rough(mean_square, "loss", 3),
            "sum": plain(show(candidates.residuals.sum())),
            "total": plain(show(np.abs(candidates.residuals).sum())),
            "swept": notation.theta(candidates.axis),
            "absolute_name": notation.loss_name("mae"),
            "squared_name": notation.loss_name("mse"),
        }

    def contents(self) -> tuple[list[Column], list[Row]]:
        word, y = self.notation.word, self.run.data.y
        candidates = self.stage.story.facts.candidates
        residuals, shown = candidates.residuals, candidates.sample
        number_format, squares = (residual_format(self.stage.story, power) for power in (1, 2))
        columns = [
            Column(word("label.row")),
            Column(formula("y"), optional=True),
            Column(self.notation.prediction, optional=True),
            Column(self.notation.written(r"y-\hat{y}", "residual"), "signed"),
            Column(self.notation.written(r"|y-\hat{y}|", "residual"), "absolute"),
            Column(self.notation.written(r"(y-\hat{y})^2", "residual"), "squared"),
        ]

        def misses(values: Array, role: str) -> list[Phrase]:
            signed, absolute, squared = values
            return [
                plain(number_format(signed), role),
                plain(number_format(absolute), role),
                plain(squares(squared), role),
            ]

        rows = [
            Row(
                [
                    self.notation.count(self.run.data.row_number(row), "muted"),
                    plain(number_format(y[row]), "data"),
                    plain(number_format(y[row] - miss), "parameter"),
                    *misses(np.array([miss, abs(miss), miss**2]), "residual"),
                ],
                optional=index > 1,
            )
            for index, (row, miss) in enumerate(zip(shown, residuals[shown], strict=True))
        ]
        totals = np.array([residuals.sum(), np.abs(residuals).sum(), (residuals**2).sum()])
        name = (
            word("label.sum")
            if len(shown) == len(y)
            else word("label.sum-of", rows=self.notation.count(len(y)))
        )
        rows.append(Row([name, (), (), *misses(totals, "text")], "sum", ruled=True))
        rows.append(Row([word("label.mean"), (), (), (), *misses(totals / len(y), "loss")[1:]], "mean"))
        return columns, rows


class Results(Table):
    """Where each run ended."""

    parts = ("table", *(f"result-{index}" for index in range(MOST_RUNS)))
    least_size = (760, 200)

    def contents(self) -> tuple[list[Column], list[Row]]:
        notation, by_rows = self.notation, self.stage.story.study.by_rows
        word, best = notation.word, self.run.goal
        columns = [
            Column(()),
            *([Column(word("label.rows-a-step"), optional=True)] if by_rows else []),
            Column(word("label.steps")),
            Column(notation.theta(), optional=True),
            Column(
                notation.loss if "+" in (name := self.run.trace.metric_name) else notation.loss_name(name)
            ),
        ]
        rows = []
        for run_view in self.stage.run_views:
            trace, own = run_view.run.trace, run_view.notation
            cells = [
                own.label,
                *([own.count(run_view.run.batching.size)] if by_rows else []),
                notation.count(trace.steps),
                own.point(trace.position[-1]),
            ]
            rows.append(
                Row(
                    [*cells, plain(notation.metric_format(trace.metric[-1]), "loss")],
                    f"result-{run_view.index}",
                )
            )
        if not self.run.objective.optima:
            return columns, rows
        exact = [word("label.minimum"), *[()] * (len(columns) - 3), plain(notation.point(best)[0].text)]
        rows.append(
            Row(
                [*exact, plain(notation.metric_format(self.run.problem.metric.value(best)), "loss")],
                ruled=True,
                optional=True,
            )
        )
        return columns, rows


_LINES = "━╍┅"
"""Solid, dashed and dotted, as the curves are."""


class Degrees(Table):
    """Each run's last loss, and that of guessing, on the rows that it learnt from and on those held out."""

    parts = ("table",)
    optional_parts: tuple[str, ...] = ("past",)
    aspect = 1.0
    least_size = (820, 200)
    minds_its_shape = False
    needs_data = True
    models = ("linear", "logistic", "polynomial", "penalized")
    defaults = {"data": "wave", "degree": [1, 3], "validation": 0.3}

    def contents(self) -> tuple[list[Column], list[Row]]:
        notation, word = self.notation, self.notation.word
        columns = [
            Column(notation.loss_name(self.run.trace.bare_loss_name)),
            Column(word("label.training")),
        ]
        columns += [Column(word("label.held-out"))] if self.run.trace.held_out else []
        rows = []
        for view in self.stage.run_views:
            facts, own = self.stage.story.each[view.index].facts, view.notation
            losses = [
                (facts.training_loss(), "loss"),
                *((loss, "held-out") for loss in facts.held_out_losses[-1:]),
            ]
            cells = (plain(in_three_digits(own, loss), role) for loss, role in losses)
            rows.append(Row([self.row_name(view), *cells]))
        diagnosis = self.stage.story.facts.diagnosis
        guesses = [diagnosis.guessing_loss]
        guesses += [diagnosis.validation_guessing_loss] if self.run.trace.held_out else []
        cells = (plain(in_three_digits(notation, loss), "muted") for loss in guesses)
        return columns, [
            *rows,
            Row([tinted(word("label.guessing"), "muted"), *cells], ruled=True, optional=True),
        ]

    def row_name(self, view: RunView) -> Phrase:
        line = _LINES[min(view.index, 2) if view.dash else 0]
        return tinted((*plain(f"{line} "), *view.notation.trait("degree")), view.role)

    def band(self, run: float, role: str, shown: float) -> Fill:
        """Under the row of a run, or on its way to the next."""
        return Fill([rounded(self.row_box(1 + run).inset(-8, 4, -8, 4), 10)], role, 0.16 * shown)

    def action(self, state: TrackedState) -> Iterator[Mark]:
        past = [view.shown(state, "past") for view in self.stage.run_views]
        for row, view in enumerate(self.stage.run_views):
            yield self.band(row, view.role, state.shown("table") * (max(past) - past[row]))


def in_three_digits(notation: Notation, loss: float) -> str:
    is_usual = loss > 1e-4 * notation.run.objective.baseline
    return (notation.format_around(loss, 3) if is_usual else notation.loss_format)(loss)


class Variances(Table):
    """How much the batch loss and the parameters vary, at each batch size."""

    parts = ("table",)
    needs_data = True
    defaults = {"data": "plane", "batch_size": [2, 20]}
    aspect = 1.2
    least_size = (620, 200)

    def contents(self) -> tuple[list[Column], list[Row]]:
        notation, run_views = self.notation, self.stage.run_views
        sizes = [
            (*run_view.notation.marker, *plain(f" {run_view.run.batching.size}", run_view.role))
            for run_view in run_views
        ]
        rows = [
            Row(
                [
                    notation.word(key),
                    *(notation.number(measure(run_view.run), run_view.role, 3) for run_view in run_views),
                ]
            )
            for key, measure in (
                ("label.variance-of-loss", batch_loss_variance),
                ("label.variance-of-theta", jitter_variance),
            )
        ]
        return [Column(notation.word("label.rows-a-step")), *map(Column, sizes)], rows
