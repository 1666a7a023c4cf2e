"""Checking the formulas in a user's text before anything is drawn."""

from itertools import accumulate

from gdviz.errors import GdvizError
from gdviz.graphics import glyphs
from gdviz.phrases import Phrase

_DEEPEST_FORMULA = 5


def check_formulas(phrase: Phrase) -> Phrase:
    """Return the phrase, or raise a GdvizError if mathtext cannot typeset one of its formulas."""
    for source in (span.text for span in phrase if span.math):
        # mathtext's time grows steeply with nesting.
        depths = accumulate(
            (mark == "{") - (mark == "}") for mark in source.replace(r"\left", "{").replace(r"\right", "}")
        )
        try:
            if max(depths) > _DEEPEST_FORMULA:
                raise ValueError(f"it is nested over {_DEEPEST_FORMULA} deep")
            glyphs.formula(source)
        except (RecursionError, ValueError) as error:
            raise GdvizError(
                f"a caption's formula ${source}$ cannot be set: {str(error).strip().splitlines()[-1]}. "
                "For a plain dollar sign, put a backslash before it."
            ) from None
    return phrase
