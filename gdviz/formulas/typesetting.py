"""A tree as mathtext. None of the user's characters reach it but letters and digits."""

import re

from gdviz.formulas.parser import GREEK
from gdviz.formulas.tree import Node, in_order

_MOST_NODES, _DEEPEST = 150, 5
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_PRECEDENCE = {"+": _SUM, "-": _SUM, "negative": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
_SHOWN = {"log10": r"\log_{10}", "log2": r"\log_2"}


def variable(name: str) -> str:
    letters, index = name.rstrip("0123456789"), re.sub(r"\D", "", name)
    symbol = f"\\{letters}" if letters in GREEK else letters
    return f"{symbol}_{{{index}}}" if index else symbol


def terms(tree: Node, mark: str) -> list[tuple[str, str]] | None:
    """Each term of the outermost sum with its sign, so that a line can break. None if it is too intricate."""
    sizes, depths = dict[Node, int](), dict[Node, int]()
    for node in in_order([tree]):
        sizes[node] = 1 + sum(sizes[part] for part in node.parts)
        # mathtext's time grows steeply with nesting.
        flat = node.kind in ("+", "-", "*", "negative")
        nested = [
            depths[part] + (not flat or _PRECEDENCE.get(part.kind) == _SUM != _PRECEDENCE[node.kind])
            for part in node.parts
        ]
        depths[node] = max(nested, default=0)
    if sizes[tree] > _MOST_NODES or depths[tree] > _DEEPEST:
        return None
    found = []
    while tree.kind in ("+", "-"):
        found.append((tree.kind, _later_term(tree, mark)))
        tree = tree.parts[0]
    found.append(("", _mathtext(tree, mark)))
    # A lone fraction is set at full size, to be legible in a blog column.
    return [
        (sign, text.replace(r"\frac", r"\dfrac") if text.count(r"\frac") == 1 else text)
        for sign, text in found[::-1]
    ]


def _later_term(node: Node, mark: str) -> str:
    term = node.parts[1]
    text = _mathtext(term, mark, _PRODUCT if node.kind == "-" else _SUM)
    return _bracketed(text) if text.startswith("{-}") else text


def _bracketed(text: str, left: str = "(", right: str = ")") -> str:
    return rf"\left{left}{text}\right{right}" if r"\frac" in text else f"{left}{text}{right}"


def _product_sign(first: str, second: str, *, raised: bool) -> str:
    if re.match(r"\d|\\frac", second) or (raised and "/" in first):
        return r"\cdot "
    return r"\," if second.startswith("\\") else ""


def _mathtext(node: Node, mark: str, least: int = _SUM, *, raised: bool = False) -> str:
    """It is bracketed if its precedence is under `least`. `raised` means that it is in an exponent."""

    def part(index: int, precedence: int = _SUM) -> str:
        return _mathtext(node.parts[index], mark, precedence, raised=raised)

    precedence = _PRECEDENCE.get(node.kind, _ATOM)
    match node.kind:
        case "number":
            digits, _, exponent = f"{node.value:.12g}".partition("e")
            text = digits.replace(".", "{,}" if mark == "," else mark)
            if exponent:
                text, precedence = rf"{text}\times 10^{{{int(exponent)}}}", _PRODUCT
        case "constant":
            text = "e" if node.value == "e" else r"{\pi}"
        case "variable":
            text = f"{{{variable(node.value)}}}"
        case "negative":
            text = "{-}" + part(0, _PRODUCT)
        case "+" | "-":
            text = part(0) + node.kind + _later_term(node, mark)
        case "*":
            first, second = part(0, _SUM if node.parts[0].kind == "negative" else _PRODUCT), part(1, _PRODUCT)
            precedence = _SUM if first.startswith("{-}") else precedence
            text = first + _product_sign(first, second, raised=raised) + second
        case "/":
            text = f"{part(0, _PRODUCT)}/{part(1, _POWER)}" if raised else rf"\frac{{{part(0)}}}{{{part(1)}}}"
        case "^":
            text = f"{part(0, _ATOM)}^{{{_mathtext(node.parts[1], mark, raised=True)}}}"
        case "sqrt":
            text, precedence = rf"\sqrt{{{part(0)}}}", _POWER
        case "abs":
            text = _bracketed(part(0), "|", "|")
        case name:
            arguments = (r";\," if mark == "," else r",\,").join(map(part, range(len(node.parts))))
            name = name.replace("sin", "sen") if mark == "," else name
            text, precedence = _SHOWN.get(name, rf"\mathrm{{{name}}}") + _bracketed(arguments), _POWER
    return _bracketed(text) if precedence < least else text
