"""The problem, the runs and the words, as the data that the page reads. setup.js describes its form."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from gdviz.config.names import LOSS_NAMES
from gdviz.config.parsers import HIGHEST_DEGREE
from gdviz.config.settings import MOST_RUNS, RunSettings
from gdviz.experiments.problem import Problem
from gdviz.experiments.study import rule_named
from gdviz.formulas.calculus import derivative
from gdviz.formulas.parser import Formula, parse
from gdviz.formulas.plain_text import is_short, plain_text
from gdviz.formulas.tree import CONSTANTS, in_order
from gdviz.languages.catalogue import english_words
from gdviz.narration import equations
from gdviz.narration.notation import Notation, as_text
from gdviz.narration.story import Story
from gdviz.optim.basis import term_count
from gdviz.optim.hills import Hills
from gdviz.optim.rules import RULES
from gdviz.phrases import Span
from gdviz.playground import limits

_VALUES = ("cell", "count", "first", "last", "line", "most", "name", "rate", "step", "value")
"""The placeholders that the page fills in."""
_BORROWED = (
    *("label.accuracy", "label.by-step", "label.held-out", "label.intercept", "label.log-scale"),
    *(
        "label.mean-prediction",
        "label.mean-score",
        "label.start",
        "label.step",
        "label.own-units",
        "label.row",
    ),
    *("note.centred", "note.orthogonal", "note.standardized", "note.two-scales"),
    *("player.pause", "player.play", "setting.degree", "setting.eta", "setting.optimizer", "setting.start"),
)
"""The keys of the clips' own words that the page uses too."""


def contents(story: Story) -> dict[str, Any]:
    study, notation = story.study, story.notation
    settings, problem, trace = study.settings, study.problem, study.runs[0].trace
    loss, _, penalty = trace.loss_name.partition("+")
    losses = (
        [name for name in LOSS_NAMES if name != "log-loss"] if problem.data and loss != "log-loss" else [loss]
    )
    features = len(problem.variables)
    degrees = [n for n in range(1, HIGHEST_DEGREE + 1) if term_count(n, features) <= limits.MOST_TERMS]
    rule_settings = {name: getattr(settings, name) for name in ("momentum", "alpha", "betas", "eps")}
    rule_settings["weightDecay"] = settings.weight_decay
    return {
        "opening": {
            "runs": [{"rule": run.rule.name, "eta": run.eta} for run in study.runs],
            "start": settings.start[0]
            if settings.start
            else trace.theta[0, -trace.position.shape[1] :].tolist(),
            "steps": study.lead.trace.steps,
            "loss": loss,
            "degree": trace.degree,
        },
        "formula": None if problem.data else _formula(problem, notation),
        "data": _data(problem, settings, notation) if problem.data else None,
        "method": {
            "settings": {name: value for name, value in rule_settings.items() if value is not None},
            "schedule": trace.schedule,
            "warmup": trace.warmup,
        },
        "rules": {name: as_text(notation.rule_name(name)) for name in RULES}
        | {"gd": as_text(notation.word("play.plain"))},
        "ruleLines": {name: _rule_lines(notation, name, settings) for name in RULES},
        "symbols": {
            "loss": as_text(notation.loss),
            "rate": as_text(notation.rate),
            "prediction": as_text(notation.prediction),
            "count": as_text(notation.written("n")),
        },
        "losses": {name: as_text(notation.loss_name(f"{name}+{penalty}".rstrip("+"))) for name in losses},
        "words": _words(notation),
        "parameter": as_text((Span(story.symbols.parameter, math=True),)),
        "decimalMark": story.language.decimal_mark,
        "digits": story.symbols.digits,
        "limits": {
            "rows": limits.MOST_ROWS,
            "steps": limits.MOST_STEPS,
            "terms": limits.MOST_TERMS,
            "work": limits.MOST_WORK,
            "runs": MOST_RUNS,
            "degree": degrees[-1],
        },
    }


def _rule_lines(notation: Notation, name: str, settings: RunSettings) -> list[str]:
    own = replace(notation, run=replace(notation.run, rule=rule_named(settings, name)))
    return [as_text(line) for line in (*equations.rule_lines(own), equations.rule_note(own)) if line]


def _data(problem: Problem, settings: RunSettings, notation: Notation) -> dict[str, Any]:
    data, held_out = notation.run.data, problem.held_out
    parts = [data, held_out.data] if held_out else [data]
    return {
        "table": {
            "names": [as_text(notation.column(name)) for name in (*data.x_names, data.y_name)],
            "rows": np.vstack([np.column_stack([part.x, part.y]) for part in parts]).tolist(),
            "classes": data.classes,
        },
        "heldOut": len(held_out.rows) if held_out else 0,
        "intercept": problem.model.intercept,
        "scale": limits.scale_of(problem),
        "huberDelta": settings.value("huber_delta"),
        "l2": settings.l2[0],
    }


def _formula(problem: Problem, notation: Notation) -> dict[str, Any]:
    surface = problem.objective
    assert surface.domain is not None
    formula, mark = problem.formula or parse(Hills.formula()), notation.language.decimal_mark
    trees = [formula.tree, *(derivative(formula.tree, name) for name in formula.variables)]
    return {
        "program": _program(formula),
        "texts": [plain_text(tree, {}, mark) if is_short(tree) else "" for tree in trees],
        "variables": [as_text(notation.theta(axis)) for axis in range(len(problem.variables))],
        "domain": surface.domain.tolist(),
        "minima": [
            {"position": floor.tolist(), "isLowest": bool(surface.is_lowest(floor))}
            for floor in surface.local_minima
        ],
        "limit": surface.eta_limit,
        "baseline": surface.baseline,
        "reference": surface.reference_loss,
    }


def _program(formula: Formula) -> dict[str, Any]:
    """The formula and its derivatives, as operations on earlier results."""
    roots = [formula.tree, *(derivative(formula.tree, name) for name in formula.variables)]
    places = {
        node: place for place, node in enumerate(dict.fromkeys([*in_order(roots[:1]), *in_order(roots)]))
    }
    operations: list[list[Any]] = []
    for node in places:
        if node.parts:
            operations.append([node.kind, *(places[part] for part in node.parts)])
        elif node.kind == "variable":
            operations.append(["variable", formula.variables.index(node.value)])
        else:
            operations.append(["number", CONSTANTS.get(node.value, node.value)])
    return {"operations": operations, "results": [places[root] for root in roots]}


def _words(notation: Notation) -> dict[str, list[str | dict[str, str]]]:
    """Each is split at its placeholders, so that nothing in a user's text is taken for one."""

    def parts(key: str) -> list[str | dict[str, str]]:
        pieces = re.split(rf"{{({'|'.join(_VALUES)})}}", notation.language.word(key))
        return [
            {"value": piece} if index % 2 else as_text(notation.filled(piece))
            for index, piece in enumerate(pieces)
            if piece
        ]

    own = [key for key in english_words() if key.startswith("play.")]
    words = {key.removeprefix("play."): parts(key) for key in (*own, *_BORROWED)}
    if not notation.run.objective.knows_its_lowest:
        words |= dict.fromkeys(("verdict-arrives", "verdict-zigzags-in"), words["verdict-arrives-unsure"])
        words["verdict-stays"] = words["verdict-stays-unsure"]
    return words
