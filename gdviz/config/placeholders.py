"""The names in braces by which an author's caption quotes a number of the run."""

import re

from gdviz.errors import suggest

QUOTABLE = ("steps", "eta", "limit", "start", "theta", "minimum", "first_loss", "loss", "metric", "rows")


PLACEHOLDER = re.compile(r"{{|}}|{([^{}:]*)(?::([^{}]*))?}")


def words_and_formulas(text: str, *, math: bool) -> list[str]:
    """Words come first, and then formulas and words take turns. With `math`, \\$ is a plain dollar sign."""
    if not math:
        return [text]
    pieces = re.split(r"(?<!\\)\$((?:[^$\\]|\\.)+)\$", text)
    return [piece if index % 2 else piece.replace("\\$", "$") for index, piece in enumerate(pieces)]


def unknown_placeholders(text: str, *, math: bool = False) -> list[str]:
    """A complaint for each placeholder in an author's caption that names no number."""
    words = " ".join(words_and_formulas(text, math=math)[::2])
    names = [match[1] for match in PLACEHOLDER.finditer(words) if match[1] is not None]
    return [
        f"a caption quotes {{{name}}}, which is not a number of the run. {suggest(name, QUOTABLE)} "
        "For plain braces, write them twice."
        for name in names
        if name not in QUOTABLE
    ]
