"""Leaving panels out of a scene's layouts. The others share the room."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from gdviz.errors import GdvizError
from gdviz.panels.layout import Arrangement, Layout, Slot, Split

NUMBERS = "numbers"
"""The name that hides the numbers within panels, and the strip of cards under them."""


def _normalized(name: str) -> str:
    """The form in which LossByStep and loss-by-step are the same name."""
    return re.sub(r"[\W_]", "", name).lower()


def shows_numbers(hidden: Collection[str]) -> bool:
    return NUMBERS not in map(_normalized, hidden)


def panel_names(layouts: Mapping[str, Layout]) -> list[str]:
    names = [kind.__name__ for layout in layouts.values() for kind in layout.panel_classes]
    return [*dict.fromkeys(names), NUMBERS]


def without_panels(layouts: dict[str, Layout], names: Collection[str]) -> tuple[dict[str, Layout], list[str]]:
    """The layouts without these panels, and a note for each name that no panel has."""
    known, hidden, result = panel_names(layouts), set(map(_normalized, names)), {}
    for page, layout in layouts.items():
        shots = {name: _pruned(picture, hidden) for name, picture in layout.shots.items()}
        if not (kept := [picture for picture in shots.values() if picture]):
            raise GdvizError(
                f"hide-panels leaves {f'the page {page!r}' if page else 'the scene'} with no panel. Keep one."
            )
        picture = {name: picture or kept[0] for name, picture in shots.items()}
        result[page] = replace(layout, picture=picture, below=() if NUMBERS in hidden else layout.below)
    notes = [
        f"this clip has no panel '{name}' to hide. It has {', '.join(known)}."
        for name in names
        if _normalized(name) not in map(_normalized, known)
    ]
    return result, notes


def _pruned(picture: Arrangement, hidden: set[str]) -> Arrangement | None:
    if not isinstance(picture, Split):
        panel = picture.panel if isinstance(picture, Slot) else picture
        return None if _normalized(panel.__name__) in hidden else picture
    pruned = zip((_pruned(part, hidden) for part in picture.parts), picture.weights, strict=True)
    kept = [(part, weight) for part, weight in pruned if part is not None]
    if not kept:
        return None
    return replace(picture, parts=[part for part, _ in kept], weights=[weight for _, weight in kept])
