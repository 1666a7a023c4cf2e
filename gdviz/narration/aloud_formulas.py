"""Mathtext, read out."""

import re
from collections import deque
from typing import Any

_SIGNS = {
    **dict.fromkeys(("cdot", "times", "ast"), "×"),
    **dict.fromkeys(("sum", "Sigma"), "∑"),
    **dict.fromkeys(("le", "leq"), "≤"),
    **dict.fromkeys(("ge", "geq"), "≥"),
    **dict.fromkeys(("ne", "neq"), "≠"),
    **dict.fromkeys(("leftarrow", "gets"), "←"),
    **dict.fromkeys(("rightarrow", "to"), "→"),
    **{"approx": "≈", "nabla": "∇", "partial": "∂", "infty": "∞", "pm": "±", "div": "÷", "%": "%"},
    **dict.fromkeys(("left", "right", "quad", "qquad", "dots", "ldots", "cdots", "mathbf", "mathcal"), ""),
}


def letter_name(name: str, table: dict[str, Any]) -> str:
    return str(table["letters"].get(name.lower(), name.upper() if len(name) == 1 else name))


def read_formula(source: str, mark: str, table: dict[str, Any]) -> str:
    """Mathtext as plain text, in which signs and numbers are still to be read."""
    words = table["formulas"]
    tokens = deque(
        re.findall(
            r"\\(?:mathrm|text|operatorname){[^{}]*}|\\[A-Za-z]+|\\.|\d+(?:(?:\.|\{,})\d+)?|\S", source
        )
    )
    bars = 0

    def group() -> str:
        said = []
        while tokens and tokens[0] != "}":
            is_function = bool(re.fullmatch(r"[fghA-Z]|\\(sin|cos|tan|log|ln|exp|sigma)", tokens[0]))
            said.append(atom())
            if is_function and tokens and tokens[0] == "(":
                tokens.popleft()
                said.append(words["of"])
        if tokens:
            tokens.popleft()
        return " ".join(said)

    def atom() -> str:
        nonlocal bars
        token = tokens.popleft() if tokens else ""
        name = token.removeprefix("\\")
        if token == "{":
            return group()
        if token == "^" and tokens and tokens[0] in ("T", r"\top"):
            tokens.popleft()
            return str(words["transpose"])
        if token == "^":
            return power_name(atom(), table)
        if token in ("|", r"\|"):
            bars += 1
            return str(words["absolute" if token == "|" else "norm"]) if bars % 2 else ","
        if token in ("'", r"\prime"):
            return str(words["prime"])
        if token[:1].isdigit():
            return re.sub(r"\.|\{,}", mark, token)
        if name == token:
            return letter_name(token, table) if token.isalpha() else {"-": "−", "_": ""}.get(token, token)
        if name in ("frac", "dfrac", "tfrac"):
            above, below = atom(), atom()
            is_long = re.search("[-+−=×/,]", re.sub(r"\d,\d", "", above + " " + below))
            return f"{words['long-fraction' if is_long else 'fraction'].format(above, below)},"
        if shape := {"sqrt": "root", "hat": "hat", "bar": "bar", "overline": "bar"}.get(name):
            return str(words[shape].format(atom()))
        if name.endswith("}"):
            return name[name.index("{") + 1 : -1]
        if name in _SIGNS or not name.isalpha():
            return _SIGNS.get(name, "")
        return str(words.get(name) or letter_name(name.removeprefix("var"), table))

    return group()


def power_name(exponent: str, table: dict[str, Any]) -> str:
    words, exponent = table["formulas"], exponent.strip()
    if exponent == words["prime"]:
        return exponent
    return str(words[{"2": "square", "3": "cube"}.get(exponent, "power")].format(exponent))
