"""From --function to a surface: a name, a formula or a Python callable, over a range that suits it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gdviz.arrays import Array
from gdviz.callables import fields_of
from gdviz.catalog import SceneInfo
from gdviz.errors import GdvizError, Misfit
from gdviz.formulas.calculus import derivative
from gdviz.formulas.named import NAMED
from gdviz.formulas.parser import Formula, parse
from gdviz.formulas.tree import evaluator
from gdviz.optim.hills import Hills
from gdviz.optim.objective import Objective
from gdviz.optim.surface import Surface
from gdviz.optim.valleys import Field
from gdviz.readers import Supplied
from gdviz.settings import RunSettings


@dataclass(frozen=True)
class Function:
    surface: Objective
    variables: tuple[str, ...]
    start: tuple[float, ...] | None
    text: str
    formula: Formula | None
    has_own_range: bool
    notes: tuple[str, ...]


def function_for(settings: RunSettings, scene: SceneInfo, path: Array | None) -> Function:
    wanted, text = settings.function, str(settings.function)
    points = [*map(np.array, settings.start), *(() if path is None else path[:: 1 + len(path) // 500])]
    counts = [len(points[0])] if points else [2] if len(settings.range or ()) == 4 else list(scene.parameters)
    own_range: tuple[float, ...] | None = None
    start: tuple[float, ...] | None = None
    formula, notes = None, list[str]()
    if settings.gradient is not None and not isinstance(wanted, Supplied):
        raise GdvizError(
            "a formula's gradient is worked out exactly. Pass gradient only with a Python function."
        )
    if isinstance(wanted, Supplied):
        given = settings.gradient.content if settings.gradient else None
        probe = points[0] if points else None
        values, gradient, variables, notes = fields_of(wanted.content, given, probe, counts)
        text = getattr(wanted.content, "__name__", "f")
    elif wanted == "hills":
        variables, own_range, start = ("x", "y"), (-4.0, 4.0), Hills.starts[0]
    else:
        if forms := NAMED.get(text):
            text, own_range, start = next((form for form in forms if len(form.start) in counts), forms[0])
        formula = parse(text)
        (values, gradient), variables = _fields(formula), formula.variables
    _check_fits(scene, variables)

    def make(domain: Array) -> Objective:
        return Hills(domain) if wanted == "hills" else Surface(values, gradient, domain)

    starts = np.array([point for point in points if len(point) == len(variables)]).reshape(-1, len(variables))
    if path is not None:  # A path that blows up should not drag the picture after it.
        starts = starts[np.abs(starts).max(axis=1) <= 10 * np.abs(starts[:1]).max(initial=1)]
    if settings.range:
        surface = make(_domain(settings.range, variables))
        if surface.leaves(starts if path is None else starts[:1]) is not None:
            raise Misfit("the start is outside --range. Move it, or widen the range.", "start", "range")
        start = start if start and surface.leaves(np.array([start])) is None else None
        if start is None and wanted == "hills":
            start = tuple(_domain(settings.range, variables).mean(axis=0))
    elif own_range:
        domain = _domain(own_range, variables)
        margin = 0.08 * np.ptp(domain, axis=0)
        off = starts[((starts < domain[0]) | (starts > domain[1])).any(axis=1)]
        reach = np.vstack([domain, off - margin, off + margin])
        surface = make(np.array([reach.min(axis=0), reach.max(axis=0)]))
    else:
        surface = Surface(values, gradient, _domain((-1, 1), variables)).well_framed(starts)
    if isinstance(surface, Surface):
        notes += _survey(surface, bool(settings.range))
    return Function(surface, variables, start, text, formula, bool(settings.range or own_range), tuple(notes))


def _fields(formula: Formula) -> tuple[Field, Field]:
    height = evaluator([formula.tree], formula.variables)
    slopes = evaluator([derivative(formula.tree, name) for name in formula.variables], formula.variables)

    def values(positions: Array) -> Any:
        return height(list(np.moveaxis(positions, -1, 0)))[0]

    return values, lambda position: np.array(slopes(list(position)))


def _domain(ends: tuple[float, ...], variables: tuple[str, ...]) -> Array:
    if len(ends) > 2 * len(variables):
        raise Misfit(f"--range has two pairs, and {variables[0]} is the only variable. Give one.", "range")
    return np.resize(np.array(ends, float), (len(variables), 2)).T


def _check_fits(scene: SceneInfo, variables: tuple[str, ...]) -> None:
    if scene.parameters and len(variables) not in scene.parameters:
        has, cure = ("one variable", "parabola") if len(variables) == 1 else ("two variables", "bowl")
        raise Misfit(
            f"{scene.name} cannot draw a function of {has} ({', '.join(variables)}). Use {cure}.", "function"
        )


def _survey(surface: Surface, range_is_given: bool) -> list[str]:
    if len(surface.defined) < 9:
        cure = "Check it, and --range." if range_is_given else "Check it, or give a --range in which it has."
        raise GdvizError(f"the function has no finite values where gdviz looked. {cure}")
    heights = surface.values(surface.defined[:: 1 + len(surface.defined) // 997])
    if np.ptp(heights) <= max(1e-12 * np.abs(heights).max(), 1e-90):
        raise GdvizError("the function is level in its range, so there is nothing to descend. Check it.")
    if surface.lowest:
        return []
    return ["the function goes lower at the edge of its range or beyond, so no point is called its minimum."]
