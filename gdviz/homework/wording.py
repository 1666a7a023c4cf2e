"""An exercise's symbols, formulas and numbers, in the teacher's language and notation."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from gdviz.formulas.plain_text import plain_text
from gdviz.formulas.tree import Node
from gdviz.homework.arithmetic import Numbers
from gdviz.homework.exercises import Exercises
from gdviz.narration.notation import Notation, as_text
from gdviz.phrases import plain

_SUMS = {
    "mse": "(1/{n})",
    "half-mse": "(1/(2{n}))",
    "sse": "",
    "half-sse": "(1/2)",
    "mae": "(1/{n})",
    "log-loss": "(1/{n})",
}
_SLOPES = {
    "mse": "−(2/{n})",
    "half-mse": "−(1/{n})",
    "sse": "−2",
    "half-sse": "−",
    "mae": "−(1/{n})",
    "log-loss": "−(1/{n})",
}
"""What stands before the sum over the rows, in the loss and in its derivatives."""
_LOWERED = "₁₂₃"


@dataclass(frozen=True, eq=False)
class Wording:
    notation: Notation
    exercises: Exercises

    def say(self, key: str, **values: str) -> str:
        return as_text(
            self.notation.word(f"homework.{key}", **{name: plain(text) for name, text in values.items()})
        )

    def number(self, value: Decimal) -> str:
        """With no marks between thousands, which a calculator would not take."""
        return f"{value + 0:f}".replace("-", "−").replace(".", self.notation.language.decimal_mark)

    def factor(self, value: Decimal) -> str:
        return f"({self.number(value)})" if value < 0 else self.number(value)

    def equations(self, names: list[str], values: Numbers) -> str:
        return ";  ".join(f"{name} = {self.number(value)}" for name, value in zip(names, values, strict=True))

    @cached_property
    def parameters(self) -> list[str]:
        return [
            as_text(self.notation.theta(axis)) for axis in range(self.notation.run.coordinates.dimensions)
        ]

    @property
    def loss(self) -> str:
        return as_text(self.notation.loss)

    @property
    def rate(self) -> str:
        return as_text(self.notation.rate)

    @property
    def prediction(self) -> str:
        return as_text(self.notation.prediction)

    @property
    def derivatives(self) -> list[str]:
        return [f"∂{self.loss}/∂{name}" for name in self.parameters]

    @property
    def rules(self) -> list[str]:
        rules = []
        for axis, slope in enumerate(self.derivatives):
            old, new = (
                as_text(self.notation.at_step(self.notation.theta(axis), is_next=each))
                for each in (False, True)
            )
            rules.append(f"{new} {'=' if self.notation.symbols.step else '←'} {old} − {self.rate} × {slope}")
        return rules

    def formula(self, tree: Node, theta: Numbers | None = None) -> str:
        """In symbols, or at some parameters."""
        assert self.notation.run.problem.formula
        texts = self.parameters if theta is None else map(self.number, theta)
        names = dict(zip(self.notation.run.problem.formula.variables, texts, strict=True))
        return plain_text(tree, names, self.notation.language.decimal_mark)

    # On data

    @property
    def loss_name(self) -> str:
        return self.notation.run.trace.loss_name

    @property
    def classifies(self) -> bool:
        return self.loss_name == "log-loss"

    @cached_property
    def features(self) -> list[str]:
        count = len(self.notation.run.data.x_names)
        return ["x"] if count == 1 else [f"x{index}" for index in _LOWERED[:count]]

    @property
    def inputs(self) -> list[str]:
        """What each descended parameter multiplies. That is nothing for an intercept."""
        model = self.notation.run.coordinates
        return [""] * (model.intercept == "learn") + self.features * (model.held != "slope")

    def weighted_sum(self, theta: Numbers | None = None, features: Numbers | None = None) -> str:
        """In symbols, or with some parameters and a row's features."""
        model = self.notation.run.coordinates
        weights = list(self.parameters) if theta is None else list(map(self.factor, theta))
        if model.held:
            weights.insert(int(model.held == "slope"), self.factor(self.exercises.held))
        factors = [""] * (model.intercept != "none") + (
            self.features if features is None else list(map(self.factor, features))
        )
        return " + ".join(
            f"{weight} × {factor}" if factor else weight
            for weight, factor in zip(weights, factors, strict=True)
        )

    @property
    def row_loss(self) -> str:
        guess = self.prediction
        own = {"mae": f"|y − {guess}|", "log-loss": f"−(y ln {guess} + (1 − y) ln(1 − {guess}))"}
        return own.get(self.loss_name, f"(y − {guess})²")

    @property
    def row_slopes(self) -> list[str]:
        pull = "sign" * (self.loss_name == "mae") + f"(y − {self.prediction})"
        return [f"{pull} × {name}" if name else pull for name in self.inputs]

    def before_sums(self, count: int | None = None) -> list[str]:
        """In the loss and in each derivative: in symbols, or for so many rows."""
        letter = as_text(self.notation.written("n")) if count is None else str(count)
        loss, slope = (
            each[self.loss_name].replace("2{n}", "2 × {n}").format(n=letter) for each in (_SUMS, _SLOPES)
        )
        return [loss, *[slope] * len(self.parameters)]
