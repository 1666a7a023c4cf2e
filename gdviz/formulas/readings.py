"""A formula that can be read in two ways, written out in each of them as a question."""

import re

from gdviz.errors import GdvizError, question
from gdviz.formulas.parser import parse
from gdviz.formulas.tree import Node

_STRENGTHS = {"+": 1, "-": 1, "*": 2, "/": 2, "negative": 2, "^": 3}


def question_about(text: str) -> GdvizError:
    formula, heading = parse(text), re.match(r"[^=]*=\s*|", text)
    assert heading
    if formula.doubts:
        doubt = formula.doubts[0]
        readings = [_written(parse(text, is_greedy=is_greedy).tree) for is_greedy in (True, False)]
        names = "with all that follows", "with only what comes next"
    else:
        doubt = f"{' and '.join(formula.lost_powers)} could have lost a raised digit"
        pattern = rf"(?={'|'.join(formula.lost_powers)})([a-z]+)(\d)"
        body = text[heading.end() :].lower()
        readings = [re.sub(pattern, rf"\1{sign}\2", body) for sign in "^_"]
        names = "for a power", "for a variable with an index"
    return question(
        f"--function can be read two ways: {doubt}.",
        {name: ("--function", heading[0] + reading) for name, reading in zip(names, readings, strict=True)},
    )


def _written(node: Node, least: int = 0) -> str:
    """In brackets, if it binds less tightly than `least`."""
    if not node.parts:
        return f"{node.value:.15g}" if node.kind == "number" else re.sub(r"(?<=[a-z])(?=\d)", "_", node.value)
    if (strength := _STRENGTHS.get(node.kind)) is None:
        return f"{node.kind}({', '.join(map(_written, node.parts))})"
    first = _written(node.parts[0], strength + (node.kind in ("^", "negative")))
    if node.kind == "negative":
        text = f"-{first}"
    else:
        first = f"({first})" if node.kind in "*/" and node.parts[0].kind == "^" else first
        sign = f" {node.kind} " if strength == 1 else node.kind
        text = first + sign + _written(node.parts[1], strength + 1)
    return f"({text})" if strength < least else text
