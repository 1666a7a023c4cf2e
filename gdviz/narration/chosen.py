"""The settings that the user chose, in words. A picture shows them, so that two clips can be told apart."""

from collections.abc import Collection, Mapping

import numpy as np

from gdviz.config.settings import RULE_SETTINGS
from gdviz.narration.notation import as_text
from gdviz.narration.story import Story
from gdviz.phrases import Phrase, plain, tinted

_TRAITS = ("degree", "activation", "l1", "l2", "optimizer", "eta", "schedule", "batch_size", "scale", "start")
_STOPPING = ("stop_loss", "stop_change", "stop_gradient")
_NUMBERS = (*RULE_SETTINGS, "huber_delta", "warmup", "seed")


def chosen_settings(story: Story, given: Collection[str]) -> dict[str, Phrase]:
    """Those that all its runs share, and that a picture does not show by itself as it does the data."""
    names = (name for name in (*_TRAITS, *_STOPPING, *_NUMBERS, "order") if name in given)
    return {name: words for name in names if (words := _shared_words(story, name))}


def true_of_page(chosen: Mapping[str, Phrase], story: Story) -> tuple[Phrase, ...]:
    """A page's runs may be the scene's own additions, with other settings."""
    return tuple(words for name, words in chosen.items() if _shared_words(story, name) == words)


def _shared_words(story: Story, name: str) -> Phrase:
    first, *others = (_words(each, name) for each in story.each)
    return first if all(other == first for other in others) and name not in story.run.known_by else ()


def _words(story: Story, name: str) -> Phrase:
    notation, value = story.notation.as_trained, getattr(story.study.settings, name)
    run = notation.run
    if value is None or run.is_recorded or (name == "start" and run.coordinates.dimensions > 3):
        return ()
    if name == "activation" and not run.trace.hidden:
        return ()
    if name == "start":  # In the units in which it was given.
        return notation.word(
            "label.from", start=notation.rough_point(run.coordinates.descended(run.trace.theta[0]), "muted")
        )
    if name == "order":
        return notation.word(f"order.{value}")
    if name in _NUMBERS:
        numbers = notation.rough_point(np.atleast_1d(value), "text")
        return notation.word(f"chosen.{name}", value=numbers)
    if name in ("l1", "l2"):
        return (*plain(f"{name.upper()}, "), *notation.trait(name)) if getattr(run.trace, name) else ()
    if name in _STOPPING and getattr(run.stopping, name.removeprefix("stop_")) is None:
        return ()
    return tinted(notation.trait(name), "eta") if name == "eta" else notation.trait(name)


def name_of(story: Story) -> str:
    """What tells a run from the others, with its η and any batch size."""
    notation = story.notation.as_trained
    run = notation.run
    if run.letter or run.is_recorded:
        return run.letter or as_text(notation.trait("optimizer"))
    names = [*run.known_by] if story.compares else [*["optimizer"] * (not run.is_plain), "eta"]
    names += ["eta"] * (names == ["optimizer"]) + ["batch_size"] * run.is_noisy
    return " · ".join(as_text(notation.trait(name)) for name in dict.fromkeys(names))
