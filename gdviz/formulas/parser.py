"""From text to a tree. Every fault is a ValueError that names the cure."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from gdviz.errors import GdvizError, question, suggest
from gdviz.formulas.tree import CONSTANTS, FUNCTIONS, Node, in_order

LONGEST_FORMULA, DEEPEST_NESTING = 300, 20
GREEK = {"alpha": "α", "beta": "β", "gamma": "γ", "theta": "θ", "lambda": "λ", "phi": "φ", "omega": "ω"}

_ALIASES = {
    "log": "ln",
    "sen": "sin",
    "tg": "tan",
    "senh": "sinh",
    "tgh": "tanh",
    "raiz": "sqrt",
    "sgn": "sign",
}
_ALIASES |= {"asin": "arcsin", "arcsen": "arcsin", "acos": "arccos", "atan": "arctan", "arctg": "arctan"}
_NAMES = sorted([*FUNCTIONS, *_ALIASES, *GREEK, "pi", "frac"], key=len, reverse=True)
_SPELLINGS = {"**": "^", "π": " pi ", "√": " sqrt ", "\\cdot": "*", "\\left": "", "\\right": ""}
_SPELLINGS |= {"\\times": "*", "\\,": " ", "\\;": " ", "\\dfrac": "\\frac", "\\tfrac": "\\frac", "\\": " "}
_SPELLINGS |= dict(zip("−–·×⋅÷[]{}ˆ", "--***/()()^", strict=True)) | {
    letter: f" {name}" for name, letter in GREEK.items()
}
_INDEXED = re.compile(r"([a-z]+)\(([0-9])\)")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_TOKEN = re.compile(
    r"((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)|([a-z]+)(?:_?([0-9]+)|_\(([0-9]+)\))?|([-+*/^(),|])|(\S)"
)
_STRENGTHS = {"+": 1, "-": 1, "*": 2, "/": 2, "negative": 2, "^": 3}


@dataclass(frozen=True)
class Formula:
    tree: Node
    variables: tuple[str, ...]
    """In the order of a heading such as f(w, b) =, or else in alphabetical order."""
    written_order: tuple[str, ...] = ()
    """The variables as they first appear, on the left of any equals sign too."""
    doubts: tuple[str, ...] = ()
    """Where an exponent or a root could end in two places."""
    lost_powers: tuple[str, ...] = ()
    """Variables such as x2, which may be powers that lost their raised digits as they were pasted."""


def parse(text: str, *, is_greedy: bool | None = None, is_alphabetical: bool = False) -> Formula:
    """`is_greedy` settles the doubts: whether an exponent or a root takes in all that it might."""
    if len(text) > LONGEST_FORMULA:
        raise ValueError(f"A formula may have at most {LONGEST_FORMULA} characters.")
    heading, body = _normalized(text)
    tokens = list(_tokens(body))
    tree = (parser := _Parser(tokens, is_greedy)).parse()
    variables = sorted({node.value for node in in_order([tree]) if node.kind == "variable"})
    if not variables:
        raise ValueError("It has no variable, so there is nothing to descend. Try x^2.")
    if len(variables) > 2:
        raise ValueError(f"It has {len(variables)} variables ({', '.join(variables)}). Use one or two.")
    declared = re.findall(r"[a-z]+\d*", heading.partition("(")[2].replace("_", ""))
    written = dict.fromkeys(
        name for name in (*declared, *(token.value for token in tokens)) if name in variables
    )
    order = list(written) if set(variables) <= set(declared) and not is_alphabetical else variables
    typed = (re.fullmatch(r"([a-z]+)([2-9])", name) for name in variables if name in body)
    lone = (name[0] for name in typed if name and f"{name[1]}{int(name[2]) - 1}" not in variables)
    return Formula(
        tree,
        tuple(order),
        tuple(written),
        tuple(parser.doubts),
        tuple(name for name in lone if name not in declared),
    )


def _normalized(text: str) -> tuple[str, str]:
    """Any heading such as f(x) =, and the formula itself."""
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda raised: f"^({raised[0].translate(_RAISED)})", text)
    text = unicodedata.normalize("NFKC", text).lower().strip("$ ")
    if re.search(r"sqrt\s*\[[^]]*]\s*[{(]", text):
        raise ValueError("Write another root as a power, as in x^(1/3).")
    for typed, meant in _SPELLINGS.items():
        text = text.replace(typed, meant)
    # An index, as in x[0] or x(1). Brackets of every shape are round by now.
    text = _INDEXED.sub(
        lambda match: match[0] if _ends_in_a_function(match[1]) else f"{match[1]}_{match[2]} ", text
    )
    heading = re.match(r"\s*[a-z]+\s*(\([\w\s,;]*\))?\s*=|", text)
    assert heading
    return heading[0], re.sub(r"\b(np|numpy|math|torch)\.(?=[a-z])", "", text[heading.end() :])


def _ends_in_a_function(word: str) -> bool:
    last = re.findall("|".join([*_NAMES, "."]), word)[-1]
    return last == "e" or (len(word) > 1 and last not in (*GREEK, *"xyzw"))


def _tokens(text: str) -> Iterator[Node]:
    """Leaves, and operators and functions as nodes that have no parts yet."""
    for match in _TOKEN.finditer(text):
        number, word, index, bracketed, symbol, stray = match.groups()
        if re.search(r"[\w)]\s+$", text[: match.start()]) and word:
            yield Node("space")
        if stray:
            raise ValueError(f"'{stray}' has no meaning in a formula. Write one like x^2 + 10 sin(y).")
        if symbol:
            yield Node(symbol)
        elif number and not math.isfinite(float(number)):
            raise ValueError(f"{number[:12]} is too large a number.")
        elif number:
            yield Node("number", value=float(number))
        else:
            yield from _word(
                word, index or bracketed or "", called=text[match.end() :].lstrip().startswith("(")
            )


def _word(word: str, index: str, *, called: bool) -> Iterator[Node]:
    """Letters that stand together, as in xy or sinx; but a misspelt name must not pass for a product."""
    if word + index in FUNCTIONS:
        word, index = word + index, ""
    pieces = re.findall("|".join([*_NAMES, "."]), word)
    kinds = [_ALIASES.get(piece, piece) for piece in pieces]
    unusual = [piece for piece in pieces if len(piece) == 1 and piece not in "xyzwe"]
    after_function = called and kinds[-1] not in FUNCTIONS and any(kind in FUNCTIONS for kind in kinds)
    if after_function or (
        unusual and (len(pieces) > 2 or (called and word not in "abcmntuv") or len(word) > 2)
    ):
        hint = suggest(word, FUNCTIONS) if called else "A variable is one letter, as in x or w1."
        raise ValueError(f"'{word}' is not a function that gdviz knows. {hint}")
    for place, kind in enumerate(kinds, 1):
        own = index if place == len(kinds) else ""
        if kind in FUNCTIONS or kind in CONSTANTS or kind == "frac":
            yield Node("constant", value=kind) if kind in CONSTANTS else Node(kind)
            if own:
                raise ValueError(f"Put brackets after {word}, as in {word}({own}x).")
        else:
            yield Node("variable", value=kind + own[:6])


class _Parser:
    def __init__(self, tokens: list[Node], is_greedy: bool | None) -> None:
        self._is_greedy = is_greedy
        self._tokens = [Node("end"), *(token for token in reversed(tokens) if token.kind != "space")]
        self._spaced = {id(after) for before, after in pairwise(tokens) if before.kind == "space"}
        self._depth, self._in_bars, self.doubts = 0, False, list[str]()

    @property
    def _next(self) -> str:
        return self._tokens[-1].kind

    def _take(self, *kinds: str) -> str | None:
        return self._tokens.pop().kind if self._next in kinds else None

    def _fault(self, wanted: str) -> ValueError:
        if self._next == ",":
            return ValueError("Write decimals with a point, as in 0.5x.")
        found = {"end": "the end", "number": "a number", "variable": "a variable"}.get(
            self._next, f"'{self._next}'"
        )
        return ValueError(f"Where it has {found}, it needs {wanted}.")

    def _nested(self, read: Callable[[], Node]) -> Node:
        self._depth += 1
        if self._depth > DEEPEST_NESTING:
            raise ValueError(f"A formula may be nested at most {DEEPEST_NESTING} deep.")
        node = read()
        self._depth -= 1
        return node

    def parse(self) -> Node:
        tree = self._sum()
        if self._next != "end":
            raise self._fault(
                "an operator, or an opening bracket before it" if self._next == ")" else "an operator"
            )
        return tree

    def _sum(self) -> Node:
        node = self._product()
        while sign := self._take("+", "-"):
            node = Node(sign, (node, self._product()))
        return node

    def _begins_factor(self) -> bool:
        return self._next in ("variable", "constant", "(", "frac", *FUNCTIONS) or (
            self._next == "|" and not self._in_bars
        )

    def _product(self) -> Node:
        node, divided = self._signed(), False
        while (written := self._take("*", "/")) or self._begins_factor():
            if divided and not written:
                raise ValueError("A product after / can be read two ways. Write (1/2)x or 1/(2x).")
            node, divided = Node(written or "*", (node, self._signed())), written == "/"
        return node

    def _signed(self) -> Node:
        if sign := self._take("+", "-"):
            node = self._nested(self._signed)
            return Node("negative", (node,)) if sign == "-" else node
        base = self._atom()
        return Node("^", (base, self._exponent(base))) if self._take("^") else base

    def _exponent(self, base: Node) -> Node:
        """After a number or e, as in 2^3x, it is in doubt. After a variable, as in x^2y, it ends at once."""
        is_bracketed = next(token.kind for token in reversed(self._tokens) if token.kind not in "+-") == "("
        exponent = self._nested(self._signed)
        if not is_bracketed and self._next == "/" and 1 in (node.value for node in in_order([exponent])):
            self.doubts.append("the exponent could be a fraction, or end before the /")
            if self._is_greedy and self._take("/"):
                return Node("/", (exponent, self._nested(self._signed)))
        if is_bracketed or base.kind not in ("constant", "number"):
            return exponent
        while True:
            is_number = all(node.kind != "variable" for node in in_order([exponent]))
            joins = self._next == "variable" or self._tokens[-1].value == "pi"
            if not (
                (joins and (is_number or id(self._tokens[-1]) not in self._spaced))
                or (is_number and self._next == "(")
            ):
                return exponent
            self.doubts.append("the exponent could be the whole product after ^, or its first factor")
            if not (base.value == "e" if self._is_greedy is None else self._is_greedy):
                return exponent
            exponent = Node("*", (exponent, self._nested(self._signed)))

    def _atom(self) -> Node:
        if self._next in ("number", "constant", "variable"):
            return self._tokens.pop()
        if self._take("("):
            return self._enclosed(")")[0]
        if self._take("frac"):
            return Node("/", (self._nested(self._atom), self._nested(self._atom)))
        if self._take("|"):
            return Node("abs", self._enclosed("|"))
        if name := self._take(*FUNCTIONS):
            return self._call(name)
        raise self._fault("a number, a variable or a bracket")

    def _enclosed(self, closing: str, count: int = 1) -> tuple[Node, ...]:
        outside, self._in_bars = self._in_bars, closing == "|"
        parts = [self._nested(self._sum)]
        while len(parts) < count and self._take(","):
            parts.append(self._nested(self._sum))
        if len(parts) < count or not self._take(closing):
            raise self._fault(
                "a comma and a second value" if len(parts) < count else f"a closing '{closing}'"
            )
        self._in_bars = outside
        return tuple(parts)

    def _call(self, name: str) -> Node:
        if self._take("^"):
            if self._next == "(" and self._tokens[-2].kind == "number":
                power = self._atom()
            elif self._next == "number":
                power = self._tokens.pop()
            else:
                raise ValueError(f"Write {name}(x)^2 for a power, or arcsin(x) and the like for an inverse.")
            return Node("^", (self._nested(lambda: self._call(name)), power))
        count = 2 if name in ("max", "min") else 1
        if self._take("("):
            return Node(name, self._enclosed(")", count))
        if count == 2:
            raise self._fault(f"a bracket, as in {name}(x, 0)")
        # Without brackets it takes a plain product, as in sin 2x.
        argument = self._nested(self._signed)
        if name == "sqrt" and self._next == "variable":
            self.doubts.append("the root could be of the whole product, or of its first factor")
        while (name != "sqrt" or self._is_greedy) and self._next in ("variable", "constant"):
            argument = Node("*", (argument, self._signed()))
        return Node(name, (argument,))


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
