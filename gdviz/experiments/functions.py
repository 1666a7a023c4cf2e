"""From --function to a problem: a name, a formula or a Python callable, over a range that suits it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from gdviz.arrays import Array
from gdviz.config.catalog import SceneInfo
from gdviz.config.derived import DerivedValues
from gdviz.config.parsers import Supplied
from gdviz.config.settings import RunSettings
from gdviz.errors import GdvizError
from gdviz.experiments.callables import wrap_callable
from gdviz.experiments.inputs import Inputs
from gdviz.experiments.problem import Problem
from gdviz.formulas.bounds import goes_below
from gdviz.formulas.calculus import derivative
from gdviz.formulas.named import NAMED, Named
from gdviz.formulas.parser import Formula, parse, question_about
from gdviz.formulas.tree import evaluator
from gdviz.optim.hills import Hills
from gdviz.optim.local_minima import Field
from gdviz.optim.surface import Surface


@dataclass(frozen=True)
class Function:
    surface: Surface
    variables: tuple[str, ...]
    text: str
    formula: Formula | None = None
    start: tuple[float, ...] | None = None
    has_own_range: bool = False
    notes: tuple[str, ...] = ()


def function_problem(
    settings: RunSettings, scene: SceneInfo, inputs: Inputs, derived: DerivedValues
) -> Problem:
    path, path_notes = inputs.path(settings)
    found = function_as_given(settings, scene, path)
    surface, start, starts = found.surface, found.start, np.array(points_given(settings, path))
    starts = starts.reshape(-1, len(found.variables))
    if path is not None:  # A path that blows up should not drag the picture after it.
        starts = starts[np.abs(starts).max(axis=1) <= 10 * np.abs(starts[:1]).max(initial=1)]
    if settings.range:
        surface = surface.over(domain_of(settings.range, found.variables))
        start = start if start and surface.leaves(np.array([start])) is None else None
    elif found.has_own_range:
        off = starts[((starts < surface.domain[0]) | (starts > surface.domain[1])).any(axis=1)]
        reach = np.vstack([surface.domain, off - 0.08 * surface.spans, off + 0.08 * surface.spans])
        surface = surface.over(np.array([reach.min(axis=0), reach.max(axis=0)]))
    else:
        surface = surface.with_automatic_domain(starts)
    return Problem(
        surface,
        surface,
        found.variables,
        replace(derived, subject=settings.function),
        (*path_notes, *found.notes, *_check_heights(surface, bool(settings.range))),
        path,
        start,
        formula=found.formula,
        function_text=found.text,
        has_own_range=found.has_own_range or bool(settings.range),
    )


def points_given(settings: RunSettings, path: Array | None) -> list[Array]:
    """The starts, and a sample of the recorded path."""
    return [*map(np.array, settings.start), *(() if path is None else path[:: 1 + len(path) // 500])]


def function_as_given(settings: RunSettings, scene: SceneInfo, path: Array | None) -> Function:
    """Before a range is chosen for it. Where it leaves its number of variables open, the settings decide."""
    probe = next(iter(points_given(settings, path)), None)
    counts = (2,) if len(settings.range or ()) == 4 else scene.parameters
    if probe is not None:
        counts = (len(probe),)
    wanted, placeholder_range = settings.function, (-1.0, 1.0)
    if isinstance(wanted, Supplied):
        given = settings.gradient.content if settings.gradient else None
        values, gradient, variables, notes = wrap_callable(wanted.content, given, probe, counts)
        surface = Surface(values, gradient, domain_of(placeholder_range, variables), _cannot_tell)
        return Function(surface, variables, getattr(wanted.content, "__name__", "f"), notes=tuple(notes))
    if settings.gradient is not None:
        raise GdvizError(
            "a formula's gradient is worked out exactly. Pass gradient only with a Python function."
        )
    if wanted == "hills":
        return Function(Hills(), ("x", "y"), wanted, start=Hills.starts[0], has_own_range=True)
    forms = NAMED.get(str(wanted)) or [Named(str(wanted), placeholder_range, ())]
    text, ends, start = next((form for form in forms if len(form.start) in counts), forms[0])
    formula = parse(text, is_alphabetical=bool(settings.read_as))
    if (formula.doubts or formula.lost_powers) and not settings.read_as:
        raise question_about(text)
    search = None if wanted in NAMED else partial(goes_below, formula)
    surface = Surface(*_fields(formula), domain_of(ends, formula.variables), search)
    remarks = tuple(_order_of_values(settings, formula)) if wanted not in NAMED else ()
    return Function(surface, formula.variables, text, formula, start or None, wanted in NAMED, remarks)


def _cannot_tell(level: float) -> None:
    """Nothing shows how low a Python function goes where it has not been called."""


def _order_of_values(settings: RunSettings, formula: Formula) -> Iterator[str]:
    if formula.written_order == formula.variables:
        return
    first, second = formula.variables
    if settings.start and len(start := settings.start[0]) == 2:
        values = f"{first} = {start[0]:g} and {second} = {start[1]:g}"
        yield f"--start takes the variables in alphabetical order: {values}."
    if len(settings.range or ()) == 4 or settings.path is not None:
        yield f"ranges and paths take the variables in alphabetical order: {first}, then {second}."


def _fields(formula: Formula) -> tuple[Field, Field]:
    height = evaluator([formula.tree], formula.variables)
    slopes = evaluator([derivative(formula.tree, name) for name in formula.variables], formula.variables)

    def values(positions: Array) -> Any:
        return height(list(np.moveaxis(positions, -1, 0)))[0]

    return values, lambda position: np.array(slopes(list(position)))


def domain_of(ends: tuple[float, ...], variables: tuple[str, ...]) -> Array:
    return np.resize(np.array(ends, float), (len(variables), 2)).T


def _check_heights(surface: Surface, range_is_given: bool) -> list[str]:
    if len(surface.defined) < 9:
        cure = "Check it, and --range." if range_is_given else "Check it, or give a --range in which it has."
        raise GdvizError(f"the function has no finite values where gdviz looked. {cure}")
    heights = surface.values(surface.defined[:: 1 + len(surface.defined) // 997])
    if np.ptp(heights) <= max(1e-12 * np.abs(heights).max(), 1e-90):
        raise GdvizError("the function is level in its range, so there is nothing to descend. Check it.")
    if surface.optima:
        return []
    return ["found no lowest point of the function in its range, so no point is marked as its minimum."]
