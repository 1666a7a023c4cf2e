"""Update rules. Names, defaults and arithmetic are those of PyTorch's `torch.optim`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from gdviz.arrays import Array


class Position(NamedTuple):
    """What a rule knows when it takes a step."""

    theta: Array
    gradient: Array
    eta: float
    step: int
    """From 1."""


class Rule(ABC):
    """How a step is made from the gradient. A rule keeps nothing itself: its state is handed back to it."""

    adapts: ClassVar[bool] = False
    """Whether it divides by the gradient's size, so that its steps cannot grow without bound."""

    @property
    def name(self) -> str:
        return type(self).__name__

    def formula(self) -> list[str]:
        """Lines of plain text for the screen, in which θ, η and ∇L get their colours."""
        return []

    def start(self, theta: Array) -> Any:
        """The state before the first step."""
        return np.zeros_like(theta)

    @abstractmethod
    def step(self, at: Position, state: Any) -> tuple[Array, Any]:
        """What to add to θ, and the next state."""


@dataclass(frozen=True)
class Plain(Rule):
    """Gradient descent (Cauchy, 1847)."""

    name = "gd"

    def formula(self) -> list[str]:
        return ["θ ← θ − η ∇L"]

    def step(self, at: Position, state: None) -> tuple[Array, None]:
        return -at.eta * at.gradient, state


@dataclass(frozen=True)
class Momentum(Rule):
    """Heavy-ball descent (Polyak, 1964)."""

    momentum: float = 0.9
    name = "momentum"

    def formula(self) -> list[str]:
        return [f"v ← {self.momentum:.12g} v + ∇L", "θ ← θ − η v"]

    def step(self, at: Position, velocity: Array) -> tuple[Array, Array]:
        velocity = self.momentum * velocity + at.gradient
        return -at.eta * velocity, velocity


class Nesterov(Momentum):
    """Momentum that looks one step ahead (Nesterov, 1983), in the form of Sutskever and others (2013)."""

    name = "nesterov"

    def formula(self) -> list[str]:
        return [super().formula()[0], f"θ ← θ − η (∇L + {self.momentum:.12g} v)"]

    def step(self, at: Position, velocity: Array) -> tuple[Array, Array]:
        velocity = self.momentum * velocity + at.gradient
        return -at.eta * (at.gradient + self.momentum * velocity), velocity


@dataclass(frozen=True)
class AdaGrad(Rule):
    """Each parameter's step is divided by the root of its summed squared slopes (Duchi and others, 2011)."""

    eps: float = 1e-10
    name, adapts = "adagrad", True

    def formula(self) -> list[str]:
        return ["s ← s + ∇L²", "θ ← θ − η ∇L / (√s + ε)"]

    def step(self, at: Position, squares: Array) -> tuple[Array, Array]:
        squares = squares + at.gradient**2
        return -at.eta * at.gradient / (np.sqrt(squares) + self.eps), squares


@dataclass(frozen=True)
class RMSProp(Rule):
    """AdaGrad with a running mean in place of the sum (Tieleman and Hinton, 2012)."""

    alpha: float = 0.99
    eps: float = 1e-8
    name, adapts = "rmsprop", True

    def formula(self) -> list[str]:
        return [_running_mean("s", self.alpha, "∇L²"), "θ ← θ − η ∇L / (√s + ε)"]

    def step(self, at: Position, squares: Array) -> tuple[Array, Array]:
        squares = self.alpha * squares + (1 - self.alpha) * at.gradient**2
        return -at.eta * at.gradient / (np.sqrt(squares) + self.eps), squares


@dataclass(frozen=True)
class Adam(Rule):
    """Running means of the gradient and its square, corrected for starting at 0 (Kingma and Ba, 2015)."""

    betas: tuple[float, float] = (0.9, 0.999)
    eps: float = 1e-8
    name, adapts = "adam", True

    def formula(self) -> list[str]:
        means = [_running_mean("m", self.betas[0], "∇L"), _running_mean("s", self.betas[1], "∇L²")]
        return [*means, "θ ← θ − η m̂ / (√ŝ + ε)"]

    def start(self, theta: Array) -> tuple[Array, Array]:
        return np.zeros_like(theta), np.zeros_like(theta)

    def step(self, at: Position, state: tuple[Array, Array]) -> tuple[Array, tuple[Array, Array]]:
        (first, second), (mean, squares) = self.betas, state
        mean = first * mean + (1 - first) * at.gradient
        squares = second * squares + (1 - second) * at.gradient**2
        size = np.sqrt(squares / (1 - second**at.step))
        return -at.eta * mean / (1 - first**at.step) / (size + self.eps), (mean, squares)


@dataclass(frozen=True)
class AdamW(Adam):
    """Adam, after every parameter has been shrunk a little toward zero (Loshchilov and Hutter, 2019)."""

    weight_decay: float = 0.01
    name = "adamw"

    def formula(self) -> list[str]:
        *means, step = super().formula()
        return [*means, f"θ ← θ − {self.weight_decay:.12g} η θ", step]

    def step(self, at: Position, state: tuple[Array, Array]) -> tuple[Array, tuple[Array, Array]]:
        move, state = super().step(at, state)
        return move - at.eta * self.weight_decay * at.theta, state


def _running_mean(name: str, kept: float, of: str) -> str:
    return f"{name} ← {kept:.12g} {name} + {1 - kept:.10g} {of}"


PLAIN = Plain()
RULES: dict[str, Any] = {
    kind.name: kind for kind in (Plain, Momentum, Nesterov, AdaGrad, RMSProp, Adam, AdamW)
}
"""A rule's fields are named as the settings that fill them."""
