"""Columns of categories, and a y of classes, as numbers."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gdviz.arrays import Array
from gdviz.data.cells import Table, folded
from gdviz.data.dataset import Dataset
from gdviz.data.names import sorts_of
from gdviz.data.numerals import ABSENT, decimal_marks, is_missing, to_number
from gdviz.errors import GdvizError, as_typed

MOST_CATEGORIES, MOST_CLASSES = 30, 12
_TRUTHS = {
    **dict.fromkeys(("no", "n", "nao", "false", "f", "falso", "0", "-", "–", "−"), "0"),
    **dict.fromkeys(
        ("yes", "y", "sim", "si", "s", "true", "t", "verdadeiro", "verdadero", "v", "1", "+"), "1"
    ),
}


@dataclass(frozen=True)
class Categories:
    codes: Array
    """Each row's place among the names, or NaN if it has no value."""
    names: list[str]
    """In sorted order, whatever their case and accents, and each as it is first spelled."""

    def among(self, codes: Array) -> list[tuple[float, str]]:
        return [(code, self.names[int(code)]) for code in np.unique(codes).tolist()]


def _key(cell: str) -> str:
    """Aprovada is aprovado, said of a woman."""
    return re.sub(r"(?:(?<=(?:pro[vb]ad|dmitid))|(?<=apt)|(?<=suspens))a$", "o", folded(cell).rstrip("."))


def _keys(spellings: Collection[str]) -> dict[str, str]:
    """What each spelling is sorted by. Yes, Y and 1 are one value, and so are male and M beside female."""
    keys = {cell: _key(cell) for cell in spellings}
    if set(keys.values()) <= _TRUTHS.keys():
        return {cell: _TRUTHS[key] for cell, key in keys.items()}
    words = {key for key in keys.values() if len(key) > 1}
    by_initial = {word[0]: word for word in words}
    merged = {cell: by_initial.get(key, key) for cell, key in keys.items()}
    return merged if len(set(merged.values())) == len(by_initial) == len(words) == 2 else keys


def count_of_words(cells: Sequence[str] | Array) -> int:
    """How many different values a column has, if they are words that repeat."""
    distinct = {_key(str(cell)) for cell in set(cells)} - {""}
    return (
        len(distinct)
        if len(distinct) < len(cells) - 1 and not any(key[0].isdigit() for key in distinct)
        else 0
    )


def categories_in(table: Table, column: int) -> Categories | None:
    """None unless the column holds a few words and no numbers. Among numbers, a word is a typing error."""
    cells = table.columns[column]
    if isinstance(cells, np.ndarray) or column in (*table.numeric, *table.dates):
        return None
    if len(set(cells[: 20 * MOST_CATEGORIES])) > 10 * MOST_CATEGORIES:
        return None
    distinct = dict.fromkeys(cells)
    # Among codes such as EU and AS, NA is North America; and beside +, a dash is a minus.
    has_codes = all(len(cell) == 2 and cell.isupper() for cell in distinct if cell)
    meant = {"none", *("-–" if "+" in distinct else "")}
    spellings = [
        cell for cell in distinct if not is_missing(cell) or cell.lower() in meant or (cell and has_codes)
    ]
    if len(spellings) > 10 * MOST_CATEGORIES:
        return None
    keys = _keys(spellings)
    # In a column of results, Absent is no third class beside Pass and Fail.
    marked = [cell for cell in spellings if not ABSENT.fullmatch(cell)]
    if len({keys[cell] for cell in marked}) == 2 and "target" in sorts_of(table.name(column)):
        spellings = marked
    first = {keys[cell]: cell for cell in reversed(spellings)}
    if any(map(decimal_marks, spellings)) and not first.keys() <= set(_TRUTHS.values()):
        return None
    # Text that begins with a digit and hardly repeats, such as "1:30", is a quantity that cannot be read.
    is_measured = all(cell[0].isdigit() for cell in spellings) and 3 * len(first) > len(cells)
    if not first or len(first) > min(MOST_CATEGORIES, max(2, len(cells) - 1)) or is_measured:
        return None
    order = sorted(first)
    places = {cell: order.index(keys[cell]) for cell in spellings}
    return Categories(
        np.array([places.get(cell, np.nan) for cell in cells], float), [first[key] for key in order]
    )


def coded_feature(name: str, codes: Array, categories: Categories) -> tuple[dict[str, Array], str]:
    """A column of 0 and 1 for each value but the first, and a remark that says so."""
    (_, base), *others = categories.among(codes)
    if not others:
        raise GdvizError(f"'{name}' is '{base}' in every row, so it has no slope. Choose another --x.")
    columns = {f"{name}={value}": (codes == code).astype(float) for code, value in others}
    if len(others) == 1:
        return columns, f"coded '{name}' as 1 for '{others[0][1]}' and 0 for '{base}'"
    listed = ", ".join(f"'{value}'" for _, value in others)
    return columns, f"coded '{name}' as columns of 0 and 1 for {listed}, each against '{base}'"


def coded_classes(codes: Array, categories: Categories) -> tuple[Array, tuple[str, ...]]:
    """y as the place of each row's class among those that are present, and their names."""
    present, names = zip(*categories.among(codes), strict=True)
    return np.searchsorted(present, codes).astype(float), names


def has_two_values(data: Dataset) -> bool:
    low, high = data.y.min(), data.y.max()
    return bool(low < high and ((data.y == low) | (data.y == high)).all())


def with_classes(data: Dataset, positive: str | None) -> Dataset:
    """y as each class's place in sorted order, or as 1 for the `positive` one. A note tells of it."""
    values = np.unique(data.y)
    names = data.classes or tuple(f"{value:z.12g}" for value in values[: MOST_CATEGORIES + 1])
    if not 2 <= len(values) <= (MOST_CLASSES if positive is None else MOST_CATEGORIES):
        raise GdvizError(_not_classes(data.y_name, names, len(values), data.two_valued))
    if positive is None and len(values) > 2:
        listed = ", ".join(names)
        note = f"'{data.y_name}' has {len(names)} classes: {listed}."
        return replace(
            data, y=np.searchsorted(values, data.y).astype(float), classes=names, notes=(*data.notes, note)
        )
    chosen = 1 if positive is None else _place_of(positive, names, data)
    rest = names[1 - chosen] if len(names) == 2 else f"not {names[chosen]}"
    note = f"coded '{data.y_name}' as 1 for '{names[chosen]}' and 0 for '{rest}'. --positive changes that."
    return replace(
        data,
        y=(data.y == values[chosen]).astype(float),
        classes=(rest, names[chosen]),
        is_one_against_the_rest=len(names) > 2,
        notes=data.notes if (rest, names[chosen]) == ("0", "1") else (*data.notes, note),
    )


def _place_of(positive: str, names: tuple[str, ...], data: Dataset) -> int:
    number = None if data.classes else to_number(positive.strip().replace(",", "."), ".")
    keys = _keys([*names, positive])
    initials = [name for name in names if _key(name)[:1] == _key(positive)]
    wanted = keys[initials[0] if len(initials) == 1 else positive]
    for place, (name, value) in enumerate(zip(names, np.unique(data.y), strict=True)):
        if wanted == keys[name] or number == value:
            return place
    *others, last = (f"'{name}'" for name in names)
    raise GdvizError(
        f"--positive is '{positive}', and the values of '{data.y_name}' are {', '.join(others)} and {last}. "
        "Give one of them."
    )


def _not_classes(name: str, values: Sequence[str], count: int, others: Sequence[str]) -> str:
    listed = ", ".join(values[:5]) + (" and more" if len(values) > 5 else "")
    has = f"{count} values ({listed})" if count > 1 else f"only the value {listed}"
    cure = (
        f"Choose another column, as in {as_typed(['--y', others[-1]])}"
        if others
        else "Choose another column with --y"
    )
    rest = f", or tell one from the rest with {as_typed(['--positive', values[-1]])}"
    rest = rest if 2 < count <= MOST_CATEGORIES else ""
    return f"y, '{name}', has {has}, and gdviz tells apart 2 to {MOST_CLASSES} classes. {cure}{rest}."
