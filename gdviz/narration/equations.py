"""The model, the loss, a function and the update rule, written out in a run's notation."""

import re
from collections.abc import Collection
from itertools import pairwise

from gdviz.formulas.tree import Node
from gdviz.formulas.typesetting import terms
from gdviz.narration.notation import Notation
from gdviz.optim.model import LinearModel
from gdviz.optim.rules import RULES, Adam
from gdviz.phrases import Phrase, formula, joined, plain

_LOSS_FORMULAS = {
    "mse": (r"\frac{1}{n}\,\Sigma\,", r"(y-\hat{y})^2"),
    "half-mse": (r"\frac{1}{2n}\,\Sigma\,", r"(y-\hat{y})^2"),
    "sse": (r"\Sigma\,", r"(y-\hat{y})^2"),
    "half-sse": (r"\frac{1}{2}\,\Sigma\,", r"(y-\hat{y})^2"),
    "mae": (r"\frac{1}{n}\,\Sigma\,", r"|y-\hat{y}|"),
    "rmse": (r"\sqrt{\frac{1}{n}\,\Sigma\,(y-\hat{y})^2}", ""),
    "huber": (r"\frac{1}{n}\,\Sigma\;\mathrm{Huber}_\delta", r"(y-\hat{y})"),
}
_DERIVATIVES = {
    "mse": r"-\frac{2}{n}\,\Sigma",
    "half-mse": r"-\frac{1}{n}\,\Sigma",
    "sse": r"-2\,\Sigma",
    "half-sse": r"-\Sigma",
    "rmse": r"-\frac{1}{n\,L}\,\Sigma",
    "mae": r"-\frac{1}{n}\,\Sigma\;\mathrm{sign}",
    "huber": r"-\frac{1}{n}\,\Sigma\;\mathrm{clip}_{\pm\delta}",
}
"""What stands before the residual in each loss's derivative."""
_LETTERS = {"momentum": "v", "nesterov": "v", "adagrad": "s", "rmsprop": "s", "adam": "ms", "adamw": "ms"}


def feature_symbol(notation: Notation, index: str) -> Phrase:
    """A feature as it is descended on."""
    coordinates = notation.run.coordinates
    suffix = f"_{index}" if index else ""
    if coordinates.intercept == "center" and not coordinates.standardized:
        return formula(rf"(x{suffix}-\bar{{x}}{suffix})", "data")
    return formula("x" + suffix, "data")


def model(notation: Notation) -> Phrase:
    """ŷ in symbols, as on a blackboard."""
    return (*notation.prediction, *plain(" = "), *weighted_sum(notation))


def weighted_sum(notation: Notation) -> Phrase:
    """A linear model's terms in symbols, with the middle ones left out if they are many."""
    model = notation.run.problem.model
    assert isinstance(model, LinearModel)
    level = [] if model.intercept == "none" else [notation.coefficient(0)]
    # Of several features, a product of two says more than a second feature does.
    middle = model.features + 1 if model.degree > 1 and model.features > 1 else 1
    terms: list[Phrase] = []
    shown = range(model.terms) if model.terms <= 4 else (0, middle, model.terms - 1)
    for before, index in pairwise([-1, *shown]):
        terms += [formula(r"\cdots")] if index > before + 1 else []
        terms.append((*notation.coefficient(index + len(level)), *notation.term(index, in_symbols=True)))
    return joined([*level, *terms], " + ")


def penalty_terms(notation: Notation, *names: str) -> Phrase:
    """The loss and its penalties: those in use, unless some are named."""
    trace, weight = notation.run.trace, notation.symbols.parameter
    sums = {"l1": rf"\lambda\,\Sigma\,|{weight}|", "l2": rf"\lambda\,\Sigma\,{weight}^2"}
    terms = [formula(sums[name], "penalty") for name in names or sums if names or getattr(trace, name)]
    return (
        *notation.loss,
        *plain(" = "),
        *joined([notation.loss_name(trace.bare_loss_name), *terms], " + "),
    )


def fitted_terms(notation: Notation, step: int) -> list[Phrase]:
    """ŷ at a step, or a classifier's score, in the data's own units. Each term begins with its sign."""
    run = notation.run
    model = run.problem.model
    names = [notation.column(name, short=True) for name in run.data.x_names]
    if isinstance(model, LinearModel) and model.degree > 1:
        names = [notation.term(index) for index in range(model.terms)]
    names = names[: getattr(model, "terms", None)]  # A map of a penalty has only the first two.
    names = names if model.intercept == "none" else [(), *names]
    found: list[Phrase] = []
    for name, number_format, value in zip(names, notation.theta_formats, run.trace.theta[step], strict=True):
        number = number_format(value)
        sign = (
            plain("− " if number.startswith("−") else "+ ")
            if found
            else (*(formula("z") if model.classifies else notation.prediction), *plain(" = "))
        )
        factor = (*plain("·"), *name) if name else ()
        found.append((*sign, *plain(number.lstrip("−") if found else number, "parameter"), *factor))
    return found


def derivative_of_the_loss(notation: Notation, factor: Phrase) -> Phrase:
    """With respect to the parameter that multiplies `factor`. Empty for a loss with no such formula."""
    if (before := _DERIVATIVES.get(notation.run.trace.loss_name)) is None:
        return ()
    space = plain("\N{THIN SPACE}")
    return (*notation.written(before), *space, *notation.written(r"(y-\hat{y})", "residual"), *space, *factor)


def loss_definition(notation: Notation, name: str | None = None, label: Phrase = ()) -> Phrase:
    if (known := _LOSS_FORMULAS.get(name or notation.run.trace.loss_name)) is None:
        return notation.named_loss()
    mean, residual = known
    return (
        *(label or (notation.loss_name(name) if name else notation.named_loss())),
        *plain(" = "),
        *notation.written(mean),
        *plain("\N{THIN SPACE}"),
        *notation.written(residual, "residual"),
    )


def expression(notation: Notation, tree: Node) -> Phrase | None:
    """A formula that can break between its terms, or None if it is too intricate to set."""
    if (found := terms(tree, notation.language.decimal_mark)) is None:
        return None
    signs = {"": "", "+": " + ", "-": " − "}
    return tuple(span for sign, term in found for span in (*plain(signs[sign]), *formula(term)) if span.text)


def function_definition(notation: Notation, *, as_typed: bool = False) -> Phrase:
    problem = notation.run.problem
    if problem.formula is None:
        return ()
    variables = joined(map(notation.theta, range(notation.run.coordinates.dimensions)), ", ")
    body = (not as_typed and expression(notation, problem.formula.tree)) or plain(problem.function_text)
    return (*notation.loss, *plain("("), *variables, *plain(") = "), *body)


def rule_lines(notation: Notation, eta: Phrase = (), *, as_code: bool = False) -> list[Phrase]:
    """The rule in use. Its text stays text, but for the symbols that gdviz knows."""
    gradient = notation.gradient(of_a_batch=notation.run.is_noisy)
    symbols = {"θ": notation.theta(), "η": eta or notation.rate, "∇L": gradient, "ε": formula(r"\epsilon")}
    symbols |= {
        "m̂": formula(r"\hat{m}"),
        "ŝ": formula(r"\hat{s}"),
        **{name: formula(name) for name in "msv"},
    }

    written = [line[:60] for line in notation.run.rule.formula()[:4]]
    targets = [line.partition(" ← ")[0] for line in written]
    # A letter that is assigned twice in one step, as AdamW's θ is, would need an index between two.
    is_indexed = notation.symbols.step and not as_code and len({*targets} & symbols.keys()) == len(targets)

    def piece(text: str, updated: Collection[str]) -> Phrase:
        if is_indexed and text in targets:
            return notation.at_step(symbols[text], is_next=text in updated)
        text = text.replace("←", "=") if is_indexed else text
        return symbols.get(text) or plain(text.replace(".", notation.language.decimal_mark))

    lines = []
    for number, line in enumerate(written):
        first, *rest = filter(None, re.split(r"(θ|η|∇L|ε|m̂|ŝ|\b[msv]\b)", line)) if line else [""]
        lines.append(
            (*piece(first, targets), *(span for text in rest for span in piece(text, targets[:number])))
        )
    return lines


def rule_note(notation: Notation) -> Phrase:
    if not isinstance(notation.run.rule, Adam):
        return ()
    return notation.word("note.corrected", m=formula(r"\hat{m}"), s=formula(r"\hat{s}"))


def rule_key(notation: Notation) -> list[Phrase]:
    """What the letters in a built-in rule stand for."""
    rule = notation.run.rule
    letters = _LETTERS.get(rule.name, "") if type(rule) in RULES.values() else ""
    kept = "sum" if rule.name == "adagrad" else "mean"
    keys = [
        notation.word(f"letter.{kept if name == 's' else name}", letter=formula(name)) for name in letters
    ]
    if "s" in letters:
        keys.append(notation.word("letter.epsilon", letter=formula(r"\epsilon")))
    return [key for key in (*keys, rule_note(notation)) if key]
