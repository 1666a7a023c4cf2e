"""Which columns to suggest, when a table has more than a scene can draw."""

from collections.abc import Sequence

import numpy as np

from gdviz.arrays import Array

_MOST_ROWS = 5000


def suggested_columns(
    names: Sequence[tuple[str, bool]], values: Array, count: int, keeps_y: bool, *, y_is_given: bool
) -> list[str]:
    """The flags for `count` features that predict y best. `names` has y last, and marks likely targets."""
    if not names:
        return []
    values, target = values[:: 1 + len(values) // _MOST_ROWS], len(names) - 1
    is_varied = [len(np.unique(column)) > min(5, len(column) // 2) for column in values.T]
    if not (y_is_given or keeps_y):
        # A table that does not end in its target mostly begins with it.
        named = [index for index, (_, is_named) in enumerate(names) if is_named and is_varied[index]]
        target = (
            named[-1] if named and names[-1][1] else named[0] if named else target if is_varied[-1] else 0
        )

    def misfit(features: list[int]) -> float:
        design = np.column_stack([np.ones(len(values)), values[:, features]])
        fitted = design @ np.linalg.lstsq(design, values[:, target])[0]
        return float(np.sum((values[:, target] - fitted) ** 2))

    chosen: list[int] = []
    for _ in range(count):
        others = [index for index in range(len(names)) if index not in (*chosen, target)]
        chosen.append(min(others, key=lambda index: misfit([*chosen, index])))
    flags = [word for index in sorted(chosen) for word in ("--x", names[index][0])]
    return flags if y_is_given else [*flags, "--y", names[target][0]]
