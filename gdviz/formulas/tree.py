"""A formula as a tree, and its values."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "arcsin": np.arcsin,
    "arccos": np.arccos,
    "arctan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "exp": np.exp,
    "ln": np.log,
    "log10": np.log10,
    "log2": np.log2,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sign": np.sign,
    "max": np.maximum,
    "min": np.minimum,
}
CONSTANTS = {"pi": np.pi, "e": np.e}
_OPERATIONS: dict[str, Callable[..., Any]] = FUNCTIONS | {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "negative": operator.neg,
}


@dataclass(frozen=True, eq=False)
class Node:
    kind: str
    """An operation, or "number", "constant" or "variable"."""
    parts: tuple["Node", ...] = ()
    value: Any = None


def in_order(roots: Sequence[Node]) -> list[Node]:
    """Each node once, after its parts. A derivative shares most of its nodes with its formula."""
    done: dict[Node, None] = {}
    waiting = list(roots)
    while waiting:
        if missing := [part for part in waiting[-1].parts if part not in done]:
            waiting += missing
        else:
            done[waiting.pop()] = None
    return list(done)


def evaluator(roots: Sequence[Node], variables: Sequence[str]) -> Callable[[Sequence[Any]], list[Any]]:
    """From the variables' values, in NumPy's types, to those of the roots. What is undefined is NaN."""
    nodes = in_order(roots)
    place = {node: index for index, node in enumerate(nodes)}
    fixed = [
        np.float64(CONSTANTS.get(node.value, node.value)) if node.kind in ("number", "constant") else None
        for node in nodes
    ]
    inputs = [(place[node], variables.index(node.value)) for node in nodes if node.kind == "variable"]
    steps = [
        (place[node], _OPERATIONS[node.kind], [place[part] for part in node.parts])
        for node in nodes
        if node.parts
    ]

    def evaluate(values: Sequence[Any]) -> list[Any]:
        slots: list[Any] = fixed.copy()
        for slot, variable in inputs:
            slots[slot] = values[variable]
        with np.errstate(all="ignore"):
            for slot, operation, parts in steps:
                first = slots[parts[0]]
                slots[slot] = operation(first) if len(parts) == 1 else operation(first, slots[parts[1]])
        return [slots[place[root]] for root in roots]

    return evaluate
