"""Exact derivatives, tidied as they are made so that they can be shown."""

import math
from collections.abc import Callable

from gdviz.formulas.tree import Node, in_order


def _number(value: float) -> Node:
    return (
        Node("negative", (Node("number", value=-value),)) if value < 0 else Node("number", value=float(value))
    )


_ZERO, _ONE, _TWO = map(_number, range(3))


def _as_number(node: Node) -> float | None:
    """Its value, if it is just a number."""
    if node.kind == "negative" and node.parts[0].kind == "number":
        return -float(node.parts[0].value)
    return float(node.value) if node.kind == "number" else None


def _call(name: str, *parts: Node) -> Node:
    return Node(name, parts)


def _negative(node: Node) -> Node:
    if _as_number(node) == 0:
        return node
    return node.parts[0] if node.kind == "negative" else _call("negative", node)


def _plus(first: Node, second: Node) -> Node:
    left, right = _as_number(first), _as_number(second)
    if left == 0 or right == 0:
        return second if left == 0 else first
    if left is not None and right is not None:
        return _number(left + right)
    return _call("-", first, second.parts[0]) if second.kind == "negative" else _call("+", first, second)


def _minus(first: Node, second: Node) -> Node:
    return _plus(first, _negative(second))


def _factored(node: Node) -> tuple[float, Node | None]:
    """Its leading number, and the rest."""
    if (value := _as_number(node)) is not None:
        return value, None
    if node.kind == "negative":
        factor, rest = _factored(node.parts[0])
        return -factor, rest
    if node.kind == "*" and (value := _as_number(node.parts[0])) is not None:
        return value, node.parts[1]
    return 1.0, node


def _times(first: Node, second: Node) -> Node:
    (left, one), (right, other) = _factored(first), _factored(second)
    if not math.isfinite(factor := left * right):
        return _call("*", first, second)
    rest = _call("*", one, other) if one and other else one or other
    if rest is None or factor == 0:
        return _number(factor)
    rest = rest if abs(factor) == 1 else _call("*", _number(abs(factor)), rest)
    return _negative(rest) if factor < 0 else rest


def _over(top: Node, bottom: Node) -> Node:
    if top.kind == "negative":
        return _negative(_call("/", top.parts[0], bottom))
    return top if _as_number(top) == 0 else _call("/", top, bottom)


def _power(base: Node, exponent: Node) -> Node:
    value = _as_number(exponent)
    if value == 0:
        return _ONE
    return base if value == 1 else _call("^", base, exponent)


def _square(node: Node) -> Node:
    return _power(node, _TWO)


_CHAIN_RULES: dict[str, Callable[[Node, Node], Node]] = {
    "negative": lambda u, du: _negative(du),
    "sin": lambda u, du: _times(du, _call("cos", u)),
    "cos": lambda u, du: _negative(_times(du, _call("sin", u))),
    "tan": lambda u, du: _over(du, _square(_call("cos", u))),
    "arcsin": lambda u, du: _over(du, _call("sqrt", _minus(_ONE, _square(u)))),
    "arccos": lambda u, du: _negative(_CHAIN_RULES["arcsin"](u, du)),
    "arctan": lambda u, du: _over(du, _plus(_ONE, _square(u))),
    "sinh": lambda u, du: _times(du, _call("cosh", u)),
    "cosh": lambda u, du: _times(du, _call("sinh", u)),
    "tanh": lambda u, du: _over(du, _square(_call("cosh", u))),
    "exp": lambda u, du: _times(du, _call("exp", u)),
    "ln": lambda u, du: _over(du, u),
    "log10": lambda u, du: _over(du, _times(u, _call("ln", _number(10)))),
    "log2": lambda u, du: _over(du, _times(u, _call("ln", _TWO))),
    "sqrt": lambda u, du: _over(du, _times(_TWO, _call("sqrt", u))),
    "abs": lambda u, du: _times(du, _call("sign", u)),
    "sign": lambda u, du: _ZERO,
}
"""The derivative of f(u), given u and its derivative."""


def derivative(tree: Node, variable: str) -> Node:
    """At a corner, as of |x| at 0, it is the mean of the slopes on the two sides."""
    slopes: dict[Node, Node] = {}
    for node in in_order([tree]):
        inner = [slopes[part] for part in node.parts]
        if all(_as_number(slope) == 0 for slope in inner):
            slopes[node] = _ONE if (node.kind, node.value) == ("variable", variable) else _ZERO
        elif node.kind in _CHAIN_RULES:
            slopes[node] = _CHAIN_RULES[node.kind](node.parts[0], inner[0])
        else:
            slopes[node] = _binary_derivative(node, *inner)
    return slopes[tree]


def _binary_derivative(node: Node, du: Node, dv: Node) -> Node:
    u, v = node.parts
    match node.kind:
        case "+":
            return _plus(du, dv)
        case "-":
            return _minus(du, dv)
        case "*":
            return _plus(_times(du, v), _times(u, dv))
        case "/" if _as_number(dv) == 0:
            return _over(du, v)
        case "/":
            return _over(_minus(_times(du, v), _times(u, dv)), _square(v))
        case "^":
            along_base = _times(_times(v, du), _power(u, _minus(v, _ONE)))
            logarithm = _ONE if (u.kind, u.value) == ("constant", "e") else _call("ln", u)
            return _plus(along_base, _times(_times(dv, node), logarithm))
    # max(u, v) is (u + v + |u − v|) / 2, and min(u, v) is (u + v − |u − v|) / 2.
    jump = _times(_minus(du, dv), _call("sign", _call("-", u, v)))
    return _over((_plus if node.kind == "max" else _minus)(_plus(du, dv), jump), _TWO)
