"""The names in braces by which an author's caption quotes a number of the run."""

import re

from gdviz.errors import suggest

QUOTABLE = ("steps", "eta", "limit", "start", "theta", "minimum", "first_loss", "loss", "metric", "rows")


PLACEHOLDER = re.compile(r"{{|}}|{([^{}:]*)(?::([^{}]*))?}")


def unknown_placeholders(text: str) -> list[str]:
    """A complaint for each placeholder in an author's caption that names no number."""
    names = [match[1] for match in PLACEHOLDER.finditer(text) if match[1] is not None]
    return [
        f"a caption quotes {{{name}}}, which is not a number of the run. {suggest(name, QUOTABLE)} "
        "For plain braces, write them twice."
        for name in names
        if name not in QUOTABLE
    ]
