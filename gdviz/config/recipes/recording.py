"""The recipe of a clip that was made: what was given, and every other setting that was in effect."""

from dataclasses import fields
from pathlib import Path

from gdviz.config.derived import DerivedValues
from gdviz.config.recipes import Recipe
from gdviz.config.resolver import Request
from gdviz.config.settings import MODEL_SETTINGS, Settings
from gdviz.data.cells import WORKBOOK_SUFFIXES
from gdviz.data.dataset import Columns
from gdviz.files import own_code_page
from gdviz.optim.batching import RANDOM_ORDERS
from gdviz.optim.rules import RULES


def recipe_of(
    request: Request,
    derived: DerivedValues,
    columns: Columns | None,
    *,
    uses_batches: bool,
    orbit: float | None,
) -> Recipe:
    """`orbit` is None if nothing could turn."""
    settings, scene = request.settings, request.info
    effective = {
        setting.name: getattr(settings, setting.name)
        for setting in fields(Settings)
        if setting.name not in scene.ignores or setting.name in scene.defaults
        if settings.function is None or not setting.metadata.get("of_data")
        if setting.name not in MODEL_SETTINGS or getattr(settings, setting.name) != setting.default
    }
    in_use = {
        "huber_delta": "huber" in (settings.loss, settings.metric),
        "order": uses_batches,
        "seed": (uses_batches and settings.value("order") in RANDOM_ORDERS) or settings.draws_at_random,
        "loss": settings.function is None and settings.model == "linear" and "loss" not in scene.ignores,
        **dict.fromkeys(("hidden", "activation"), settings.model == "network"),
    }
    rules = [RULES[name] for name in settings.optimizer if name in RULES]
    in_use |= {each.name: True for rule in rules for each in fields(rule)}
    effective |= {name: settings.value(name) for name, used in in_use.items() if used}
    effective |= {} if settings.draft else {"size": settings.pixels, "fps": settings.frame_rate}
    if columns and isinstance(settings.data, str):
        effective |= {"x": columns.x, "y": columns.y}
        if Path(settings.data).suffix.lower() not in WORKBOOK_SUFFIXES:
            effective["code_page"] = settings.code_page or own_code_page()
    defaults = {
        name: value
        for name, value in (effective | {"orbit": orbit}).items()
        if name not in request.given and value not in (None, (), "") and value is not False
    }
    return Recipe(
        scene.target, request.given, defaults, derived.made, edits=request.recipe.edits, kept=derived.kept
    )
