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
from gdviz.phrases import Phrase, Span, formula, joined, plain

TINY_NETWORK = {"data": "xor", "model": "network", "hidden": 2, "batch_size": 1, "eta": 0.3, "steps": 2}
STEP_PARTS = (
    *(f"{name}-{unit}" for name in ("sum", "activation", "back-sum") for unit in range(MOST_UNITS)),
    *("score", "output", "row-loss", "chain", "back-output", "back-score", "back-activation"),
    *("back-weight", "new-weight", "other-score", "other-output", "back-other-score"),
)
_ACTIVATIONS = {
    "tanh": (r"\tanh(", r"(1-{a}^2)", "(1 − {a}²)"),
    "sigmoid": (r"\sigma(", r"{a}(1-{a})", "{a} × (1 − {a})"),
    "relu": (r"\max(0,\,", r"\mathrm{{ReLU}}^\prime({s})", "{on}"),
    "softplus": (r"\mathrm{softplus}(", r"(1-e^{{-{a}}})", "{slope}"),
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
    """A hidden unit has the sum s, the activation a and the bias b. An output has z, weights v, bias c."""

    story: Story

    @property
    def role_of_y(self) -> str:
        return "positive" if self.network.classifies and self.y[0] else "data"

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
        last = [
            (self.indexed("c", output), *(self.outgoing_name(output, unit) for unit in self.units))
            for output in self.outputs
        ]
        return [name for unit in (*hidden, *last) for name in unit]

    def indexed(self, letter: str, output: int | str) -> str:
        """With the output's number, if there are several."""
        if len(self.outputs) == 1:
            return letter
        index = output if isinstance(output, str) else output + 1
        return f"{{{letter}}}_{index}" if "_" in letter else f"{letter}_{index}"

    def outgoing_name(self, output: int, unit: int) -> str:
        return f"v_{{{output + 1}{unit + 1}}}" if len(self.outputs) > 1 else f"v_{unit + 1}"

    def new_value(self, update: Update) -> Phrase:
        """With enough decimals for its step to show."""
        change = abs(update.new - update.old)
        if not 1e-9 < change < 0.005 or abs(update.new) >= 100 or self.story.symbols.digits:
            return self.number(update.new, "parameter")
        decimals = min(math.ceil(-math.log10(change)) + 1, 7)
        return plain(
            NumberFormat(decimals, decimals + 2, self.story.language.decimal_mark)(update.new), "parameter"
        )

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
            *(step for output in self.outputs for step in self._output(output)),
            self._loss(),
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
        node, link = (f"output-{unit}", "out") if layer else (f"unit-{unit}", "link")
        links = (f"{link}-{unit}-{source}" for source in range(len(inputs)))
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

    def _output(self, output: int) -> list[Step]:
        network, prefix, z = self.network, "other-" * (output > 0), self.indexed("z", output)
        terms = [(self.outgoing_name(output, unit), f"a_{unit + 1}") for unit in self.units]
        score = self._weighted(f"{prefix}score", z, [(self.indexed("c", output), ""), *terms], 1, output)
        link: tuple[Phrase, Phrase] = formula(z), ()
        if self._is_bent:
            spelled = rf"\sigma({z})" + rf"=1/(1+e^{{-{z}}})" * (not output)
            link = formula(spelled), (*formula(r"\sigma("), *score.result, *formula(")"))
        elif np.any(network.level) or network.unit != 1:
            factor = self.number(self.forward.sums[1][0, output], is_a_factor=True)
            level = self.number(np.atleast_1d(network.level)[output])
            link = (
                (*formula(r"\bar{y}"), *plain(" + "), *self._spread, *plain(" × "), *formula(z)),
                (*level, *plain(" + "), *_times(self.number(network.unit), factor)),
            )
        name, lit = (
            formula(self.indexed(self.story.symbols.prediction, output)),
            frozenset({f"output-{output}"}),
        )
        guess = self._guess if self._has_log_loss else self.number(self.predictions[output])
        return [score, Step(f"{prefix}output", _equals(name, link[0]), link[1], guess, lit)]

    def _loss(self) -> Step:
        notation, given = self.story.notation, tuple[Span, ...]()
        if self._has_log_loss:
            given = notation.word("label.since-y", value=self.number(self.y[0], self.role_of_y))
            inside = (*formula("("), *self._guess, *formula(")")) if self.y[0] else self._complement
            symbols = notation.written(r"-\ln(\hat{y})" if self.y[0] else r"-\ln(1-\hat{y})")
            numbers = (*formula(r"-\ln"), *inside)
        else:
            half = plain("½ " * self._is_halved)
            symbols = joined(
                ((*half, *formula(f"{self._error_name(each)}^2")) for each in self.outputs), " + "
            )
            numbers = joined(((*half, *self._error(each), *plain("²")) for each in self.outputs), " + ")
        loss = self.number(self.run.trace.batch_loss[0], "loss")
        return Step(
            "row-loss", (*given, *_equals(notation.loss, symbols)), numbers, loss, frozenset({"loss"})
        )

    @property
    def _is_bent(self) -> bool:
        return self.network.output.activation == "sigmoid"

    @property
    def _has_log_loss(self) -> bool:
        return self.run.trace.loss_name == "log-loss"

    @property
    def _score(self) -> float:
        return float(self.forward.sums[1][0, 0])

    @property
    def _guess(self) -> Phrase:
        if self._score < -_LARGEST_EXPONENT:
            return self._exp(self._score)
        return self.number(self.predictions[0])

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
        return self.run.trace.loss_name.startswith("half")

    def _error_name(self, output: int) -> str:
        return f"({self.indexed(self.story.symbols.prediction, output)}-{self.indexed('y', output)})"

    def _error(self, output: int) -> Phrase:
        y = self.number(self.y[output], "data", is_a_factor=True)
        return (*plain("("), *self.number(self.predictions[output]), *plain(" − "), *y, *plain(")"))

    def _path(self, output: int | str) -> list[str]:
        """From the loss back to the chosen weight."""
        index, letters = self.chosen[0] + 1, (self.story.symbols.prediction, "z")
        own = [self.indexed(letter, output) for letter in letters]
        return [*own, f"a_{index}", f"s_{index}", self.weight_name(*self.chosen)]

    @property
    def chain(self) -> dict[str, Phrase]:
        """The chain rule's factors, each by the part that works it out."""
        parts = ("back-output", "back-score", "back-activation", f"back-sum-{self.chosen[0]}", "back-weight")
        factors = {
            part: formula(rf"\dfrac{{\partial {above}}}{{\partial {below}}}", "gradient")
            for part, (above, below) in zip(
                parts, pairwise([self.story.symbols.loss, *self._path("k")]), strict=True
            )
        }
        if len(self.outputs) > 1:
            factors[parts[0]] = (*formula(r"\Sigma_k\,", "gradient"), *factors[parts[0]])
        return factors

    def _at_the_prediction(self, output: int) -> tuple[Phrase, Phrase, Phrase]:
        """The loss's slope with respect to a prediction: in symbols, in numbers, and its value."""
        if not self._has_log_loss:
            double = "" if self._is_halved else "2"
            slope = (self.predictions[output] - self.y[output]) * (2 if double else 1)
            numbers = (*plain("2 × " if double else ""), *self._error(output))
            return formula(double + self._error_name(output)), numbers, self.number(slope, "gradient")
        is_one = bool(self.y[0])
        # 1/σ(z) is 1 + e⁻ᶻ, which holds where σ(z) rounds to 0 or 1.
        return (
            self.story.notation.written(r"-1/\hat{y}" if is_one else r"1/(1-\hat{y})"),
            (*plain("−1 / "), *self._guess) if is_one else (*plain("1 / "), *self._complement),
            self._one_plus_exp(-self._score if is_one else self._score, is_negated=is_one),
        )

    def _slope_of_the_output(self, output: int) -> tuple[Phrase, Phrase]:
        """Of its prediction with respect to its sum, in symbols and in numbers."""
        if not self._is_bent:
            unit = self.network.unit
            return plain("1") if unit == 1 else self._spread, self.number(unit, is_a_factor=True)
        name, guess = (
            self.indexed(self.story.symbols.prediction, output),
            self.number(self.predictions[output]),
        )
        numbers = (
            (self._guess, self._complement)
            if self._has_log_loss
            else (guess, (*plain("(1 − "), *guess, *plain(")")))
        )
        return formula(f"{name}(1-{name})"), _times(*numbers)

    def _from_the_outputs(self, unit: int) -> tuple[Phrase, Phrase]:
        """The slope at a unit's activation, as a sum over the outputs: in symbols and in numbers."""
        symbols = (
            _times(
                self.slope_name(self.indexed("z", each)), formula(self.outgoing_name(each, unit), "parameter")
            )
            for each in self.outputs
        )
        numbers = (
            _times(
                self.number(self.backward.slopes[1][0, each], "gradient", is_a_factor=each > 0),
                self.number(self.layers[1][each, unit + 1], "parameter", is_a_factor=True),
            )
            for each in self.outputs
        )
        return joined(symbols, " + "), joined(numbers, " + ")

    def _back_to_the_weight(self) -> list[Step]:
        (unit, feature), number, notation = self.chosen, self.number, self.story.notation
        *path, weight = names = self._path(0)
        at_scores, at_sum = self.backward.slopes[1][0], number(self.backward.slopes[0][0, unit], "gradient")
        at_activation = number(at_scores @ self.layers[1][:, unit + 1], "gradient")
        update = self.updates[unit * (self.network.features + 1) + feature + 1]
        outgoing, link = [f"out-{each}-{unit}" for each in self.outputs], f"link-{unit}-{feature}"

        def step(part: str, name: str, working: tuple[Phrase, Phrase], result: Phrase, *lit: str) -> Step:
            return Step(part, _equals(self.slope_name(name), working[0]), working[1], result, frozenset(lit))

        def onward(place: int, before: Phrase, factor: tuple[Phrase, Phrase]) -> tuple[Phrase, Phrase]:
            return _times(self.slope_name(names[place - 1]), factor[0]), _times(before, factor[1])

        def in_one_go(output: int) -> tuple[Phrase, Phrase]:
            symbols, numbers = map(_times, self._at_the_prediction(output), self._slope_of_the_output(output))
            return symbols, numbers

        symbols, numbers, at_prediction = self._at_the_prediction(0)
        its_input = formula(f"x_{feature + 1}", "data"), number(update.input, "data", is_a_factor=True)
        way = ("loss", *(f"output-{each}" for each in self.outputs), *outgoing, f"unit-{unit}", link)
        name = formula(weight, "parameter")
        rule = (
            *notation.at_step(name, is_next=True),
            *plain(" = " if notation.symbols.step else " ← "),
            *notation.at_step(name),
            *plain(" − "),
            *_times(notation.rate, self.slope_name(weight)),
        )
        return [
            step("chain", weight, (joined(self.chain.values(), " "), ()), (), *way),
            step("back-output", path[0], (symbols, numbers), at_prediction, "loss"),
            step(
                "back-score",
                path[1],
                onward(1, at_prediction, self._slope_of_the_output(0)),
                number(at_scores[0], "gradient"),
                "output-0",
            ),
            *(
                step(
                    "back-other-score",
                    self.indexed("z", each),
                    in_one_go(each),
                    number(at_scores[each], "gradient"),
                    f"output-{each}",
                )
                for each in self.outputs[1:]
            ),
            step("back-activation", path[2], self._from_the_outputs(unit), at_activation, *outgoing),
            step(
                f"back-sum-{unit}",
                path[3],
                onward(3, at_activation, self._activation_slope(unit)),
                at_sum,
                f"unit-{unit}",
            ),
            step(
                "back-weight", weight, onward(4, at_sum, its_input), number(update.gradient, "gradient"), link
            ),
            Step("new-weight", rule, self.step_of(update), self.new_value(update), frozenset({link})),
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
            numbers.format(a=shown, on=int(value > 0), slope=self.number(-math.expm1(-max(value, 0)))[0].text)
        )

    def _other_unit(self, unit: int) -> Step:
        before = self._from_the_outputs(unit)
        brackets = (plain("("), plain(")")) if len(self.outputs) > 1 else ((), ())
        symbols, numbers = (
            _times((*brackets[0], *first, *brackets[1]), second)
            for first, second in zip(before, self._activation_slope(unit), strict=True)
        )
        return Step(
            f"back-sum-{unit}",
            _equals(self.slope_name(f"s_{unit + 1}"), symbols),
            numbers,
            self.number(self.backward.slopes[0][0, unit], "gradient"),
            frozenset({*(f"out-{each}-{unit}" for each in self.outputs), f"unit-{unit}"}),
        )


def _equals(name: Phrase, value: Phrase) -> Phrase:
    return (*name, *plain(" = "), *value)


def _times(*factors: Phrase) -> Phrase:
    return joined(factors, " × ")
