"""The columns that a linear model weighs: its features and their products, in the form that is descended."""

import math
from itertools import combinations_with_replacement

import numpy as np

from gdviz.arrays import Array

_LEAST_SIZE = 0.1


def powers_up_to(degree: int, features: int) -> list[tuple[int, ...]]:
    """Each term's power of each feature, by rising degree: x₁, x₂, x₁², x₁·x₂, x₂²."""
    return [
        tuple(map(factors.count, range(features)))
        for count in range(1, degree + 1)
        for factors in combinations_with_replacement(range(features), count)
    ]


def term_count(degree: int, features: int) -> int:
    return math.comb(features + degree, degree) - 1


def products(x: Array, powers: list[tuple[int, ...]]) -> Array:
    if max(map(sum, powers)) == 1:
        return x[..., : len(powers)]
    terms = [
        math.prod(x[..., feature] ** power for feature, power in enumerate(term) if power) for term in powers
    ]
    return np.stack(terms, axis=-1)


class Basis:
    """The terms as they are, or moved to a mean of zero, and perhaps divided by their spread."""

    def __init__(
        self,
        x: Array,
        powers: list[tuple[int, ...]],
        *,
        centred: bool,
        standardized: bool,
        pooled: bool = False,
    ) -> None:
        """`pooled` terms share one spread, as pixels do, so that one which is nearly blank stays small."""
        terms, self.powers = products(x, powers), powers
        self.shift = terms.mean(axis=0) if centred else np.zeros(len(powers))
        spread = np.sqrt(np.mean((terms - self.shift) ** 2, axis=0)) if standardized else np.ones(len(powers))
        spread = np.full(len(powers), np.sqrt(np.mean(spread**2))) if pooled else spread
        self.pooled = pooled
        self.spread = np.where(spread > 0, spread, 1.0)  # The square of a feature that is ±1 is constant.

    def columns(self, x: Array) -> Array:
        return np.asarray((products(x, self.powers) - self.shift) / self.spread)

    def slopes(self, weights: Array) -> Array:
        """What the columns' weights come to for the terms, in the data's own units."""
        return weights / self.spread

    def weights(self, slopes: Array) -> Array:
        return slopes * self.spread


class OrthogonalBasis(Basis):
    """Mixtures of the terms that are uncorrelated on these rows: orthogonal polynomials.

    Powers of x are so alike that descent on them would need millions of steps. Here a column of degree k
    has the size 1/k, so that a curve takes its rough shape first and its wiggles later, as it does on the
    powers themselves. With an L2 penalty, `ridge` has the factor by which each slope adds to the curvature.
    """

    def __init__(
        self, x: Array, powers: list[tuple[int, ...]], *, centred: bool, ridge: Array | None = None
    ) -> None:
        super().__init__(x, powers, centred=centred, standardized=False)
        # Powers of standardized features lose no digits, even where x is a year.
        self._features = Basis(x, powers_up_to(1, x.shape[1]), centred=centred, standardized=True)
        self._terms = Basis(self._features.columns(x), powers, centred=centred, standardized=False)
        expansion = _expansion(powers, self._features.shift, self._features.spread)
        terms = self._terms.columns(self._features.columns(x)) / np.sqrt(len(x))
        rows = terms if ridge is None else np.vstack([terms, ridge[:, None] * expansion])
        triangle = np.asarray(np.linalg.qr(rows, mode="r"))
        sizes = np.array([max(1 / sum(term), _LEAST_SIZE) if ridge is None else 1.0 for term in powers])
        self._mixing = np.linalg.solve(triangle, np.diag(sizes * np.sign(triangle.diagonal())))
        self._to_slopes = expansion @ self._mixing

    def columns(self, x: Array) -> Array:
        return np.asarray(self._terms.columns(self._features.columns(x)) @ self._mixing)

    def slopes(self, weights: Array) -> Array:
        return np.asarray(weights @ self._to_slopes.T)

    def weights(self, slopes: Array) -> Array:
        return np.asarray(np.linalg.solve(self._to_slopes, slopes), dtype=float)


def _expansion(powers: list[tuple[int, ...]], shift: Array, spread: Array) -> Array:
    """By the binomial theorem, how much of each term of x is in each term of (x − shift) / spread."""
    orders, matrix = np.array(powers), np.ones((len(powers), len(powers)))
    choose = np.array([[math.comb(n, k) for n in range(orders.max() + 1)] for k in range(orders.max() + 1)])
    for feature, order in enumerate(orders.T):
        inner, outer = order[:, None], order[None, :]
        rest = (-shift[feature]) ** np.maximum(outer - inner, 0)
        matrix *= choose[inner, outer] * rest / spread[feature] ** outer
    return matrix
