"""The parts of the page's `gdviz render` command that its reader cannot change."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from gdviz.config.catalog import SceneInfo, scene_info
from gdviz.config.recipes.writing import way_to
from gdviz.config.resolver import Request
from gdviz.config.settings import COMPARABLE, TABLE_SETTINGS, Settings, flag, named_files
from gdviz.optim.rules import RULES

_USUAL_SCENES = ("parabola", "bowl", "plane", "curve", "logistic", "race")
"""The last can show any run."""
_ABOUT_OTHER_RUNS = ("rates", "batches")
"""These scenes spend their time on runs that they add."""
_SET_BY_THE_READER = {"optimizer", "eta", "start", "steps", "scale", "loss"}
_OF_THE_SOURCE = ("data", "function", *TABLE_SETTINGS, "positive", "label", "unit", "row_name", "validation")
_OF_THE_LOOK = (
    "lang",
    "theme",
    "symbol",
    "rate_symbol",
    "loss_symbol",
    "count_symbol",
    "prediction_symbol",
    "step_symbol",
    "decimal_mark",
    "loss_name",
    "digits",
    "heights",
    "title",
)


def command_parts(request: Request) -> dict[str, Any]:
    settings, own = request.settings, request.info
    is_faithful = not _SET_BY_THE_READER & set(own.ignores) and own.name not in _ABOUT_OTHER_RUNS
    scenes = [*([own] if is_faithful else []), *map(scene_info, _USUAL_SCENES)]
    # The page may be published, so it names no folder.
    files = {name: way_to(path, None) for name, path in named_files(vars(settings)).items()}

    def flags(names: Iterable[str]) -> list[str]:
        changed = [name for name in names if getattr(settings, name) != getattr(Settings, name)]
        return [word for name in changed for word in _words(name, files.get(name, getattr(settings, name)))]

    source = flags([*_OF_THE_SOURCE, *(["seed"] if settings.validation else [])])
    if settings.function is None and "--data" not in source:
        source = ["--data", str(settings.data), *source]
    return {
        "scenes": [
            _abilities(scene) for scene in scenes if settings.function is None or not scene.needs_data
        ],
        "flags": {
            "source": source,
            "shared": flags(["schedule", "warmup", *_OF_THE_LOOK]),
            "ofRules": {
                name: list(filter(None, (flags([each.name]) for each in fields(rule))))
                for name, rule in RULES.items()
            },
            "range": flags(["range"]),
        },
        "files": [
            files.get("data", ""),
            *filter(None, [files.get("theme"), files.get("lang"), own.own_code and own.target]),
        ],
    }


def _words(name: str, value: Any) -> list[str]:
    if isinstance(value, tuple) and not Settings.__dataclass_fields__[name].metadata.get("repeats"):
        value = ",".join(f"{each:.15g}" for each in value)
    return [
        word for each in (value if isinstance(value, tuple) else [value]) for word in (flag(name), str(each))
    ]


def _abilities(scene: SceneInfo) -> dict[str, Any]:
    compares = scene.compares if isinstance(scene.compares, tuple) else COMPARABLE if scene.compares else ()
    return {
        "name": scene.target,
        "parameters": scene.parameters,
        "features": scene.features,
        "models": scene.models,
        "compares": compares,
        "defaults": list(scene.defaults),
    }
