"""A formula on one line of plain text, with names or numbers for its variables."""

import re
from collections.abc import Mapping

from gdviz.formulas.tree import Node, in_order
from gdviz.phrases import superscript

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_LETTER, _FACTOR = (
    re.compile(r"[^\W\d](?![^\W\d²³₀-₉]|\()"),
    re.compile(r"(^|[ (])[\d.,]*([^\W\d][₀-₉]?[²³]?)?$"),
)
"""A name of one letter; and a number, such a name, or the two together."""


def is_short(tree: Node) -> bool:
    """Whether it can be read when written out. A derivative's shared parts are then repeated."""
    sizes: dict[Node, int] = {}
    for node in in_order([tree]):
        sizes[node] = 1 + sum(sizes[part] for part in node.parts)
    return sizes[tree] <= 120


def plain_text(node: Node, values: Mapping[str, str], decimal_mark: str = ".") -> str:
    """A variable that is not among `values` keeps its name."""

    def written(node: Node) -> tuple[str, int]:
        """With how tightly it binds."""
        if not node.parts:
            is_a_number = node.kind == "number"
            text = (
                f"{node.value:.12g}".replace(".", decimal_mark).replace("-", "−")
                if is_a_number
                else node.value
            )
            text = values.get(text, text) if node.kind == "variable" else text.replace("pi", "π")
            return text, _SUM if text.startswith("−") else _ATOM
        first, last = node.parts[0], node.parts[-1]
        if node.kind == "negative":
            return f"−{within(first, _PRODUCT)}", _SUM
        if node.kind in "+-":
            return f"{within(first, _SUM)} {node.kind.replace('-', '−')} {within(last, _PRODUCT)}", _SUM
        if node.kind in "*/":
            left, right = within(first, _PRODUCT), within(last, _PRODUCT if node.kind == "*" else _POWER)
            # As in 2xy. Beside an x, a sign of multiplication is hard to read.
            is_bare = "/" not in left and _LETTER.match(right) and _FACTOR.search(left)
            return left + (" / " if node.kind == "/" else "" if is_bare else " × ") + right, _PRODUCT
        if node.kind == "^":
            power = within(last, _ATOM)
            return within(first, _ATOM) + (superscript(power) if power.isdigit() else f"^{power}"), _POWER
        separator = "; " if decimal_mark == "," else ", "
        return f"{node.kind}({separator.join(within(part, _SUM) for part in node.parts)})", _ATOM

    def within(node: Node, least: int) -> str:
        text, binding = written(node)
        return text if binding >= least else f"({text})"

    return within(node, _SUM)
