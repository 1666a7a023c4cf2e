"""The symbols, names and numbers of one run, in one language."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.experiment import Run
from gdviz.locales import Language, Phrase, Span, tinted
from gdviz.locales.numbers import Gauge, brief

_LETTERS = {"theta": r"\theta", "beta": r"\beta", "w": "w"}
_LOSS_FORMULAS = {
    "mse": (r"\frac{1}{n}\,\Sigma\,", r"(y-\hat{y})^2"),
    "half-mse": (r"\frac{1}{2n}\,\Sigma\,", r"(y-\hat{y})^2"),
    "mae": (r"\frac{1}{n}\,\Sigma\,", r"|y-\hat{y}|"),
    "rmse": (r"\sqrt{\frac{1}{n}\,\Sigma\,(y-\hat{y})^2}", ""),
    "huber": (r"\frac{1}{n}\,\Sigma\;\mathrm{Huber}_\delta", r"(y-\hat{y})"),
}


def plain(text: str, role: str = "") -> Phrase:
    return (Span(text, role),)


def formula(source: str, role: str = "") -> Phrase:
    return (Span(source, role, math=True),) if source else ()


ETA = formula(r"\eta", "eta")
LOSS = formula("L", "loss")
GRADIENT = formula(r"\nabla L", "gradient")


@dataclass(frozen=True)
class Notation:
    run: Run
    language: Language
    symbol: str

    def word(self, key: str, **values: Phrase) -> Phrase:
        return self.language.phrase(
            key, {"theta": self.theta(), "eta": ETA, "nabla": GRADIENT, "L": LOSS, **values}
        )

    def number(self, value: float, role: str = "", digits: int = 4) -> Phrase:
        return plain(brief(value, self.language.decimal_mark, digits), role)

    def column(self, name: str, *, short: bool = False) -> Phrase:
        if match := re.fullmatch(r"([xy])([0-9]?)", name):
            return formula(f"{match[1]}_{match[2]}" if match[2] else match[1])
        name, longest = " ".join(name.split()), 24 if short else 48
        return plain(name if len(name) <= longest else name[: longest - 1].rstrip() + "…")

    def theta(self, axis: int | None = None) -> Phrase:
        """The descended parameters, or one of them. A prime marks those of standardized features."""
        model = self.run.model
        alone = model.intercept == "none" if model.dimensions == 1 else axis is None
        index = "" if alone else f"_{{{(axis or 0) + (model.intercept != 'learn')}}}"
        return formula(_LETTERS[self.symbol] + r"^{\!\prime}" * model.standardized + index, "parameter")

    def coefficient(self, index: int) -> Phrase:
        """The symbol of one column of the trace's `theta`."""
        model = self.run.model
        alone = model.features == 1 and model.intercept == "none"
        suffix = "" if alone else f"_{{{index + (model.intercept == 'none')}}}"
        return formula(_LETTERS[self.symbol] + suffix, "parameter")

    def axis_name(self, axis: int) -> Phrase:
        """A descended parameter, with the column that it multiplies."""
        model = self.run.model
        feature = axis - (model.intercept == "learn")
        level = "label.mean-prediction" if model.standardized else "label.intercept"
        meaning = self.word(level) if feature < 0 else self.column(self.run.data.x_names[feature])
        symbol = self.theta(axis)
        return symbol if meaning[0].math else (*symbol, *plain(" ("), *meaning, *plain(")"))

    def loss_name(self, name: str) -> Phrase:
        return tinted(self.word(f"loss.{name}"), "loss")

    def named_loss(self) -> Phrase:
        return tinted(self.word("label.loss-named", name=self.loss_name(self.run.trace.loss_name)), "loss")

    def point(self, position: Array) -> Phrase:
        separator = "; " if self.language.decimal_mark == "," else ", "
        text = separator.join(
            gauge(value) for gauge, value in zip(self.position_gauges, position, strict=True)
        )
        return plain(f"({text})" if len(position) > 1 else text, "parameter")

    def loss_definition(self) -> Phrase:
        mean, residual = _LOSS_FORMULAS[self.run.trace.loss_name]
        return (
            *self.named_loss(),
            *plain(" = "),
            *formula(mean),
            *plain("\N{THIN SPACE}"),
            *formula(residual, "residual"),
        )

    def rule(self) -> Phrase:
        return (*self.theta(), *plain(" ← "), *self.theta(), *plain(" − "), *ETA, *plain(" "), *GRADIENT)

    def _gauge(self, size: float, digits: int) -> Gauge:
        return Gauge.around(size, digits, self.language.decimal_mark)

    def _parameter_gauges(self, best: Array, values: Array) -> list[Gauge]:
        # A best value that is next to zero takes its size from the first steps.
        early = np.abs(values[:3]).max(axis=0)
        sizes = np.where(np.abs(best) > 1e-7 * np.minimum(early, np.abs(best).max()), np.abs(best), early)
        return [self._gauge(float(size), 4) for size in sizes]

    @cached_property
    def theta_gauges(self) -> list[Gauge]:
        run = self.run
        return self._parameter_gauges(run.model.theta(run.objective.minimum), run.trace.theta)

    @cached_property
    def position_gauges(self) -> list[Gauge]:
        return self._parameter_gauges(self.run.objective.minimum, self.run.trace.position)

    @cached_property
    def slope_gauge(self) -> Gauge:
        """With enough decimals that η × slope accounts for the last digit of θ."""
        own = self._gauge(float(np.abs(self.run.gradient(0)).max()), 4)
        needed = self.position_gauges[0].decimals + math.ceil(math.log10(self.run.eta))
        return replace(own, decimals=min(max(own.decimals, needed), own.decimals + 1))

    @cached_property
    def loss_gauge(self) -> Gauge:
        return self._gauge(max(self.run.trace.loss.min(), 1e-5 * self.run.objective.baseline), 3)

    @cached_property
    def metric_gauge(self) -> Gauge:
        return self._gauge(max(self.run.trace.metric.min(), 1e-5 * self.run.metric.baseline), 3)

    @property
    def eta(self) -> Phrase:
        return self.number(self.run.eta, "eta", max(6, self._limit_digits))

    @property
    def limit(self) -> Phrase:
        return self.number(self.run.trace.eta_limit or 0.0, digits=self._limit_digits)

    @property
    def _limit_digits(self) -> int:
        """Enough digits that η and its limit do not look equal when they differ."""
        eta, limit = self.run.eta, self.run.trace.eta_limit or 0.0
        return next((digits for digits in range(4, 13) if f"{eta:.{digits}g}" != f"{limit:.{digits}g}"), 4)
