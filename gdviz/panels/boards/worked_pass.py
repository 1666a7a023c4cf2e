"""The first step of a tiny network, worked out on its row in lines that a student can check."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gdviz.facts.backpropagation import MOST_UNITS, Backpropagation, Update
from gdviz.languages.numbers import NumberFormat, brief
from gdviz.narration.story import Story
from gdviz.phrases import Phrase, formula, joined, plain

TINY_NETWORK = {"data": "xor", "model": "network", "hidden": 2, "batch_size": 1, "eta": 0.3, "steps": 2}
STEP_PARTS = (
    *(f"{name}-{unit}" for name in ("sum", "activation", "back-sum") for unit in range(MOST_UNITS)),
    *("score", "output", "row-loss", "chain", "back-output", "back-score", "back-activation"),
    *("back-weight", "new-weight"),
)
_ACTIVATIONS = {
    "tanh": (r"\tanh(", r"(1-{a}^2)", "(1 − {a}²)"),
    "sigmoid": (r"\sigma(", r"{a}(1-{a})", "{a} × (1 − {a})"),
    "relu": (r"\max(0,\,", r"\mathrm{{ReLU}}^\prime({s})", "{on}"),
}
"""How each is written, and its slope in symbols and in numbers."""
_SATURATED_SCORE, _LARGEST_EXPONENT = 12, 200
"""Above the first, σ(z) reads as 1. Beyond the second, eᶻ is written as it stands."""


class Step(NamedTuple):
    part: str
    symbols: Phrase
    numbers: Phrase
    result: Phrase
    lit: frozenset[str]
    """The names of the units and the links that it uses."""


@dataclass(frozen=True)
class WorkedPass(Backpropagation):
    """A hidden unit has the sum s, the activation a and the bias b. The output has z, weights v, bias c."""

    story: Story

    @property
    def role_of_y(self) -> str:
        return "positive" if self.network.classifies and self.y else "data"

    @classmethod
    def of(cls, story: Story) -> "WorkedPass":
        return cls(story.run, story)

    @property
    def names(self) -> list[str]:
        """Of the parameters, in their order."""
        features = range(self.network.features)
        hidden = [
            (f"b_{unit + 1}", *(self.weight_name(unit, each) for each in features)) for unit in self.units
        ]
        return [*(name for unit in hidden for name in unit), "c", *(f"v_{unit + 1}" for unit in self.units)]

    def number(self, value: float, role: str = "", *, is_a_factor: bool = False) -> Phrase:
        """Three decimals, or three digits if those are more. A value that is round stays short."""
        notation = self.story.notation
        mark, digits = notation.language.decimal_mark, notation.symbols.digits or 3
        if abs(value - round(value, 2)) < 1e-12 or not 0.1 <= abs(value) < 100:
            text = brief(value, mark, digits if abs(value) < 0.1 else digits + 2)
        else:
            # Near ±1 it is the distance from there that the next line needs.
            nines = int(np.clip(-np.log10(max(1 - abs(value), 1e-9)), 0, 3)) if abs(value) < 1 else 0
            text = NumberFormat(digits + nines, digits, mark)(value)
        return plain(f"({text})" if is_a_factor and (value < 0 or "×" in text) else text, role)

    def weight_name(self, unit: int, feature: int) -> str:
        return f"{self.story.symbols.parameter}_{{{unit + 1}{feature + 1}}}"

    def slope_name(self, of: str) -> Phrase:
        return formula(rf"\partial {self.story.symbols.loss}/\partial {of}", "gradient")

    @cached_property
    def steps(self) -> list[Step]:
        """In the order in which they are shown."""
        first = self.chosen[0]
        units = [step for unit in (first, *self.other_units) for step in self._hidden_unit(unit)]
        return [
            *units,
            *self._output(),
            *self._back_to_the_weight(),
            *map(self._other_unit, self.other_units),
        ]

    def _weighted(self, part: str, name: str, terms: list[tuple[str, str]], layer: int, unit: int) -> Step:
        """`terms` has the names of the bias, and of each weight with its input."""
        (bias, *weights), inputs = self.layers[layer][unit], self.forward.inputs[layer][0]
        role = "" if layer else "data"
        symbols = [(*formula(weight, "parameter"), *formula(source, role)) for weight, source in terms]
        products = [
            _times(
                self.number(weight, "parameter", is_a_factor=True), self.number(value, role, is_a_factor=True)
            )
            for weight, value in zip(weights, inputs, strict=True)
        ]
        node = "output" if layer else f"unit-{unit}"
        links = (f"link-{source}" if layer else f"link-{unit}-{source}" for source in range(len(inputs)))
        return Step(
            part,
            _equals(formula(name), joined(symbols, " + ")),
            joined([self.number(bias, "parameter"), *products], " + "),
            self.number(self.forward.sums[layer][0, unit]),
            frozenset({node, *links}),
        )

    def _hidden_unit(self, unit: int) -> list[Step]:
        index, features = unit + 1, range(self.network.features)
        terms = [(f"b_{index}", ""), *((self.weight_name(unit, each), f"x_{each + 1}") for each in features)]
        total = self._weighted(f"sum-{unit}", f"s_{index}", terms, 0, unit)
        function = _ACTIVATIONS[self.network.layers.activation][0]
        if self.story.language.decimal_mark == ",":
            function = function.replace("0,", "0;")
        symbols = _equals(formula(f"a_{index}"), formula(f"{function}s_{index})"))
        numbers = (*formula(function), *total.result, *formula(")"))
        value = self.number(self.forward.inputs[1][0, unit])
        return [total, Step(f"activation-{unit}", symbols, numbers, value, frozenset({f"unit-{unit}"}))]

    def _output(self) -> list[Step]:
        network, notation, lit = self.network, self.story.notation, frozenset({"output"})
        terms = [("c", ""), *((f"v_{unit + 1}", f"a_{unit + 1}") for unit in self.units)]
        score, guess = self._weighted("score", "z", terms, 1, 0), self._guess
        z = self.number(self.forward.sums[1][0, 0], is_a_factor=True)
        if network.classifies:
            link = formula(r"\sigma(z)=1/(1+e^{-z})"), (*formula(r"\sigma("), *score.result, *formula(")"))
            cost = r"-\ln(\hat{y})" if self.y else r"-\ln(1-\hat{y})"
            inside = (*formula("("), *guess, *formula(")")) if self.y else self._complement
            costs = notation.written(cost), (*formula(r"-\ln"), *inside)
        else:
            link = formula("z"), ()
            if network.level or network.unit != 1:
                scaled = (
                    *self.number(float(network.level)),
                    *plain(" + "),
                    *_times(self.number(network.unit), z),
                )
                link = (
                    (*formula(r"\bar{y}"), *plain(" + "), *self._spread, *plain(" × "), *formula("z")),
                    scaled,
                )
            half = "½ " if self._is_halved else ""
            costs = (
                (*plain(half), *self.story.notation.written(r"(\hat{y}-y)^2")),
                (*plain(half), *self._error, *plain("²")),
            )
        given = (
            notation.word("label.since-y", value=self.number(self.y, self.role_of_y))
            if network.classifies
            else ()
        )
        loss = self.number(self.run.trace.batch_loss[0], "loss")
        return [
            score,
            Step("output", _equals(self.story.notation.prediction, link[0]), link[1], guess, lit),
            Step(
                "row-loss", (*given, *_equals(notation.loss, costs[0])), costs[1], loss, frozenset({"loss"})
            ),
        ]

    @property
    def _score(self) -> float:
        return float(self.forward.sums[1][0, 0])

    @property
    def _guess(self) -> Phrase:
        if self.network.classifies and self._score < -_LARGEST_EXPONENT:
            return self._exp(self._score)
        return self.number(self.prediction)

    @property
    def _complement(self) -> Phrase:
        """1 − ŷ, in brackets. Where ŷ reads as 1, it is the difference itself."""
        inside = self._exp(-self._score) if self._score > _SATURATED_SCORE else (*plain("1 − "), *self._guess)
        return (*plain("("), *inside, *plain(")"))

    def _exp(self, power: float, role: str = "") -> Phrase:
        if abs(power) <= _LARGEST_EXPONENT:
            return self.number(math.exp(power), role)
        return formula(f"e^{{{round(power)}}}", role)

    def _one_plus_exp(self, power: float, *, is_negated: bool) -> Phrase:
        if power > _LARGEST_EXPONENT:
            return (*plain("−" if is_negated else "", "gradient"), *self._exp(power, "gradient"))
        return self.number((1 + math.exp(power)) * (-1 if is_negated else 1), "gradient")

    @property
    def _spread(self) -> Phrase:
        return self.story.notation.word("label.spread-of-y")

    @property
    def _is_halved(self) -> bool:
        return self.run.trace.loss_name == "half-mse"

    @property
    def _error(self) -> Phrase:
        y = self.number(self.y, "data", is_a_factor=True)
        return (*plain("("), *self.number(self.prediction), *plain(" − "), *y, *plain(")"))

    @property
    def _path(self) -> list[str]:
        """From the loss back to the chosen weight."""
        index = self.chosen[0] + 1
        return [
            self.story.symbols.prediction,
            "z",
            f"a_{index}",
            f"s_{index}",
            self.weight_name(*self.chosen),
        ]

    @property
    def chain(self) -> dict[str, Phrase]:
        """The chain rule's factors, each by the part that works it out."""
        parts = ("back-output", "back-score", "back-activation", f"back-sum-{self.chosen[0]}", "back-weight")
        return {
            part: formula(rf"\dfrac{{\partial {above}}}{{\partial {below}}}", "gradient")
            for part, (above, below) in zip(
                parts, pairwise([self.story.symbols.loss, *self._path]), strict=True
            )
        }

    def _back_to_the_weight(self) -> list[Step]:
        network, (unit, feature), number = self.network, self.chosen, self.number
        index, weight = unit + 1, self.weight_name(unit, feature)
        if network.classifies:
            # 1/σ(z) is 1 + e⁻ᶻ, which holds where σ(z) rounds to 0 or 1.
            slope = self._one_plus_exp(-self._score if self.y else self._score, is_negated=bool(self.y))
            first = self.story.notation.written(r"-1/\hat{y}" if self.y else r"1/(1-\hat{y})")
            first_numbers = (*plain("−1 / "), *self._guess) if self.y else (*plain("1 / "), *self._complement)
            link = self.story.notation.written(r"\hat{y}(1-\hat{y})"), _times(self._guess, self._complement)
        else:
            double = "" if self._is_halved else "2"
            slope = number((self.prediction - self.y) * (2 if double else 1), "gradient")
            first = self.story.notation.written(rf"{double}(\hat{{y}}-y)")
            first_numbers = (*plain("2 × " if double else ""), *self._error)
            link = plain("1") if network.unit == 1 else self._spread, number(network.unit, is_a_factor=True)
        at_score, outgoing = self.backward.slopes[1][0, 0], self.layers[1][0, index]
        at_sum = self.backward.slopes[0][0, unit]
        update = self.updates[unit * (network.features + 1) + feature + 1]
        path = self._path
        way = ["loss", "output", f"link-{unit}", f"unit-{unit}", f"link-{unit}-{feature}"]
        factors = [
            ("back-score", link, slope, at_score),
            (
                "back-activation",
                (formula(f"v_{index}", "parameter"), number(outgoing, "parameter", is_a_factor=True)),
                number(at_score, "gradient"),
                at_score * outgoing,
            ),
            (
                f"back-sum-{unit}",
                self._activation_slope(unit),
                number(at_score * outgoing, "gradient"),
                at_sum,
            ),
            (
                "back-weight",
                (formula(f"x_{feature + 1}", "data"), number(update.input, "data", is_a_factor=True)),
                number(at_sum, "gradient"),
                update.gradient,
            ),
        ]
        notation, name = self.story.notation, formula(weight, "parameter")
        return [
            Step(
                "chain",
                _equals(self.slope_name(weight), joined(self.chain.values(), " ")),
                (),
                (),
                frozenset(way),
            ),
            Step(
                "back-output",
                _equals(self.slope_name(path[0]), first),
                first_numbers,
                slope,
                frozenset(way[:1]),
            ),
            *(
                Step(
                    part,
                    _equals(self.slope_name(path[place]), _times(self.slope_name(path[place - 1]), symbols)),
                    _times(before, numbers),
                    number(after, "gradient"),
                    frozenset({way[place]}),
                )
                for place, (part, (symbols, numbers), before, after) in enumerate(factors, 1)
            ),
            Step(
                "new-weight",
                (
                    *notation.at_step(name, is_next=True),
                    *plain(" = " if notation.symbols.step else " ← "),
                    *notation.at_step(name),
                    *plain(" − "),
                    *_times(notation.rate, self.slope_name(weight)),
                ),
                self.step_of(update),
                number(update.new, "parameter"),
                frozenset(way[-1:]),
            ),
        ]

    def step_of(self, update: Update) -> Phrase:
        eta = self.number(self.run.trace.eta[0], "eta", is_a_factor=True)
        slope = self.number(update.gradient, "gradient", is_a_factor=True)
        return (*self.number(update.old, "parameter"), *plain(" − "), *_times(eta, slope))

    def _activation_slope(self, unit: int) -> tuple[Phrase, Phrase]:
        """The slope of a unit's activation, in symbols and in numbers."""
        _, symbols, numbers = _ACTIVATIONS[self.network.layers.activation]
        value = self.forward.inputs[1][0, unit]
        shown = self.number(value, is_a_factor=True)[0].text
        return formula(symbols.format(a=f"a_{unit + 1}", s=f"s_{unit + 1}")), plain(
            numbers.format(a=shown, on=int(value > 0))
        )

    def _other_unit(self, unit: int) -> Step:
        (symbols, numbers), index = self._activation_slope(unit), unit + 1
        outgoing = self.number(self.layers[1][0, index], "parameter", is_a_factor=True)
        return Step(
            f"back-sum-{unit}",
            _equals(
                self.slope_name(f"s_{index}"),
                _times(self.slope_name("z"), formula(f"v_{index}", "parameter"), symbols),
            ),
            _times(self.number(self.backward.slopes[1][0, 0], "gradient"), outgoing, numbers),
            self.number(self.backward.slopes[0][0, unit], "gradient"),
            frozenset({f"link-{unit}", f"unit-{unit}"}),
        )


def _equals(name: Phrase, value: Phrase) -> Phrase:
    return (*name, *plain(" = "), *value)


def _times(*factors: Phrase) -> Phrase:
    return joined(factors, " × ")
