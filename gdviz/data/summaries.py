"""Rows that sum up other rows: totals, means, deviations. A label alone seldom tells; the numbers do."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gdviz.arrays import Array, Mask
from gdviz.data.cells import Overrides, Table, folded, lines_in_words
from gdviz.data.dates import is_date
from gdviz.errors import GdvizError, question

SUMMARY = "a total or another summary"

_WORDS = {
    "sum": r"(?:sub[- ]?)?tot(?:als?|ais|ales)|sums?|s[ou]mas?|somatorio|sumatoria|summe|somme|gesamt|∑",
    "other": r"correla(?:tion|cao|cion)|(?:weighted (?:mean|average)|media ponderada|promedio ponderado)|"
    r"(?:first |third |[13][oa]? )?(?:quartile?|cuartil)|points possible|max(?:imum)? (?:points|marks)|"
    r"out of|(?:valor|puntaje) maximo|(?:pontuacao|puntuacion|calificacion) maxima|"
    r"puntos posibles|pontos possiveis|pondera(?:cion|cao)|weighting|gabarito|answer key|pass(?:ing)? mark|"
    r"coef\w*\.? (?:de |of )?(?:varia(?:tion|cao|cion)|angular|linear)|slope|gradient|"
    r"r\^?2|r.squared|intercept|pendiente|ordenada|inclinacao",
    "mean": r"means?|averages?|avg|medi[ao]s?|med|promedios?|mittelwert|moyenne",
    "rank": r"mediana?|mod[ea]|m(?:in|ax)(?:imum|im[oa])?|high(?:est)?|low(?:est)?|"
    r"ma[iy]or|menor|mas (?:alt|baj)[oa]|"
    r"count|contagem|recuento",
    "spread": r"(?:std|st|standard)\.? ?(?:dev(?:iation)?|err(?:or)?)|std|sd|d\.?p|desv(?:io|iacion|pad)?|"
    r"error? (?:padrao|estandar|tipico)|var(?:iance|iancia|ianza)?|range|amplitude|rango",
}
_ROLE = re.compile(
    r"pesos?|weights?|valor|value|target|goal|meta|objetivo|benchmark|referenc(?:e|ia)|example|"
    r"e[jx]emplo|(?:a|re)pro[vb]ad[oa]s|suspensos|pass(?:ed|es|ing)|fail(?:ed|s|ing)|percent(?:age)?|"
    r"porcenta(?:je|gem)|points|pontos|puntos|overall|geral|general|class|turma|grupo|all|todos|na[ct]ional|world|mundo",
)
"""Alone in the first or the last row, these may name no row of data. Target and Meta are companies too."""
_COUNTRY = re.compile(r"brasil|espana|portugal|estados unidos mexicanos|united (?:states|kingdom)|england")
"""Above its regions, it sums them up."""
_REGIONS = ("norte", "nordeste", "sudeste", "sul", "centro-oeste")
"""Brazil's, which stand among their states."""
_WORD = re.compile(
    f"(?<![a-z])(?=[a-z13∑])(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _WORDS.items())})(?![a-z])"
)
_QUALIFIER = re.compile(
    r"grand?|geral|general|overall|padrao|estandar|tipica|nota|score|grade|valor|value|marks?|"
    r"\b(?:class|turma|grupo|group|curso|clase|d[aeo]|del|la)\b|[\W_]"
)
_EDGE_ROWS, _MOST_TESTED = 12, 60


class Label(NamedTuple):
    word: str
    statistic: str
    stands_alone: bool
    """Whether the cell says nothing else, unlike "North total" or "Total Recall"."""

    @property
    def is_sum(self) -> bool:
        return self.statistic == "sum"


_BLANK = Label("", "sum", stands_alone=False)


def summary_label(cell: str) -> Label | None:
    text = cell.lower() if cell.isascii() else folded(cell.replace("x̄", "mean"))
    if (match := _WORD.search(text)) is None:
        return None
    label = Label(match[0], match.lastgroup or "", not _QUALIFIER.sub("", text.replace(match[0], "")))
    return None if label.word in ("max", "min") and not label.stands_alone else label  # As in Max Evans.


def summary_rows(table: Table, values: Array, answers: Overrides) -> tuple[Mask, list[str]]:
    """Which rows of the columns in use are summaries, and remarks on any that look so but were kept."""
    labels, found = _labels(table), np.zeros(len(values), bool)
    labelled, groups = sorted(labels), defaultdict[Label, list[int]](list)
    doubts: dict[int, bool] = {}
    """The rows that may be summaries or data, each with whether release 0.3 skipped it."""
    for row in labelled:
        groups[labels[row]].append(row)
    for label, rows in groups.items():
        tested = rows[:: 1 + len(rows) // _MOST_TESTED]
        confirmed = [
            row
            for row in tested
            if any(
                _matches_its_label(label, values[row], others)
                # A student called Max is labelled too, so a block may reach back to the last such label.
                for bounds in (labelled, rows)
                for others in _blocks_to_compare(row, bounds, labels, values)
            )
        ]
        # A word such as "average" can also name a class, and then fits only now and then, by chance.
        if 3 * len(confirmed) > 2 * len(tested) and (label.stands_alone or len(tested) < len(rows)):
            found[rows] = True
        elif label.is_sum or len(rows) in (1, len(confirmed)):
            found[confirmed] = True
        is_lone = label.stands_alone and len(rows) == 1 and _is_at_an_edge(rows[0], labelled, len(values))
        if label.statistic == "other":  # "Out of" is no name, and its numbers cannot be checked.
            found[rows] |= is_lone and answers.totals != "keep"
        elif label.word and label.word not in ("max", "min") and (label.is_sum or len(values) > 4):
            for row in (row for row in tested if not found[row] and not np.isnan(values[row]).all()):
                if is_lone or (
                    label.is_sum and (label.stands_alone or _exceeds_its_block(row, labelled, values))
                ):
                    doubts[row] = label.is_sum and is_lone
    if found.sum() == 1 and labels[int(found.argmax())].word in ("max", "min"):  # Max is also a name.
        found[:] = False
    for row, is_sure in list(_odd_rows_at_the_edges(table, values, found)):
        doubts[row] = False
        found[row] = is_sure and answers.totals != "keep" and not answers.read_as
    # Formulas that were filled down past the last name give rows of zeros.
    blank = [row for row in groups.get(_BLANK, []) if _is_at_an_edge(row, labelled, len(values))]
    found[blank] |= ~np.nan_to_num(values[blank]).any(axis=1)
    if table.is_from_a_file:
        for rest in (np.flatnonzero(~found), np.flatnonzero(~found)[::-1]):
            if len(rest) and any(
                is_date(str(table.columns[column][int(rest[-1])])) for column in table.dates
            ):
                continue
            last = rest[len(rest) - _unlabelled_at_the_end(values[rest]) :]
            if len(last) == 1 and len(rest) < 7 and _chance(values[last[0]], values[rest[:-1]]) > 1e-3:
                doubts[int(last[0])] = True
            else:
                found[last] = True
        if not doubts:
            _check_for_subtotals(table, values, found)
    summaries = np.flatnonzero(found)
    if table.is_from_a_file and len(summaries) and len(values) - summaries[0] < min(7, int(summaries[0])):
        below = (row for row in range(summaries[0], len(values)) if not np.isnan(values[row]).any())
        doubts = dict.fromkeys(below, False) | doubts  # What follows a closing summary is seldom data.
    if doubts := {row: was_skipped for row, was_skipped in doubts.items() if not found[row]}:
        if not (answers.totals or answers.read_as or not table.is_from_a_file):
            raise _question(table, sorted(doubts), labels)
        found[list(doubts)] = answers.totals == "skip" if answers.totals else list(doubts.values())
    return found, list(_remarks_on_kept_rows(table, values, found, groups))


def _odd_rows_at_the_edges(table: Table, values: Array, found: Mask) -> Iterator[tuple[int, bool]]:
    """A gradebook begins or ends with rows of weights or counts. They have a word for a name, or no id.

    Each comes with whether it has both signs, and so is surely no data.
    """
    rows = np.flatnonzero(~found & ~np.isnan(values).any(axis=1))
    sample = rows[3:-3][:200].tolist() if len(rows) > 8 else rows[1:-1].tolist()
    keys = [
        cells
        for column, cells in enumerate(table.columns[:4])
        if not isinstance(cells, np.ndarray) and column not in table.dates
        if len({folded(cells[row]) for row in sample} - {""}) == len(sample) > 2
    ]
    has_names = any(re.search("[a-z]", cells[sample[0]]) for cells in keys[:2])
    headers = folded(" ".join((table.names or [])[:3]))
    are_regions = re.search(r"regi|estado|state|\buf\b|unidade|provinc|comunidad|entidad", headers)
    if re.search("regi.*(?:unidade|estado|\\buf\\b)", folded(table.name(0))) and len(rows) < 1000:
        yield from ((row, False) for row in rows.tolist() if folded(str(table.columns[0][row])) in _REGIONS)
    for edge in (rows[:3], rows[::-1][:3]):
        for row in edge.tolist():
            cells = [folded(column[row]).strip(":%-–— ") for column in keys]
            lacks_a_key = not all(cells) and (has_names or any(re.search(r"[a-z]", cell) for cell in cells))
            is_whole = are_regions and any(map(_COUNTRY.fullmatch, cells))
            has_a_role = any(map(_ROLE.fullmatch, cells))
            if not (lacks_a_key or is_whole or has_a_role):
                break
            yield row, has_a_role and len(cells) > 1 and not all(cells)


def _exceeds_its_block(row: int, labelled: list[int], values: Array) -> bool:
    """Whether a row is well above those before it in some column, as a total is."""
    rank = bisect(labelled, row) - 1
    block = values[labelled[rank - 1] + 1 if rank else 0 : row] if row else values[1:]
    return bool(len(block) and (values[row] > 1.2 * np.fmax.reduce(block, axis=0)).any())


def _question(table: Table, rows: list[int], labels: dict[int, Label]) -> GdvizError:
    lines = lines_in_words([table.lines[row] for row in rows])
    cells = ", ".join(filter(None, (str(column[rows[0]]) for column in table.columns[:5])))
    doubt = "may sum up or describe the other rows, or be one of them"
    if labels.get(rows[0], _BLANK).word:
        doubt = "is labelled like a total or a mean, but its numbers are not those of the other rows"
    return question(
        f"{table.source}, {lines}: '{cells[:60]}' {doubt}.",
        {f"to leave {lines} out": ("--totals", "skip"), f"to fit {lines} as data": ("--totals", "keep")},
    )


def _labels(table: Table) -> dict[int, Label]:
    """The rows whose text names a summary, or which have no text where most rows do."""
    skipped = {*table.numeric, *table.dates}
    # What stands beyond an empty column is a box of remarks, and labels no row.
    first = min(table.numeric, default=0) + 2
    words = [(column, cells) for column, cells in enumerate(table.columns) if column not in skipped]
    gap = next((column for column, cells in words if column >= first and not any(cells)), len(table.columns))
    texts = [cells for column, cells in words if column < gap and any(cells)]
    labels = {}
    if texts and table.is_from_a_file:
        blank = [row for row, cells in enumerate(zip(*texts, strict=True)) if not any(cells)]
        labels = dict.fromkeys(blank if 2 * len(blank) < len(table.lines) else [], _BLANK)
    for cells in texts[:3]:
        # A label that every row has, such as a sex of "Total", sets none apart.
        distinct = set(cells)
        if len(distinct) > 1 and (
            named := {cell: label for cell in distinct if (label := summary_label(cell))}
        ):
            labels |= {row: named[cell] for row, cell in enumerate(cells) if cell in named}
    return labels


def _is_at_an_edge(row: int, labelled: list[int], count: int) -> bool:
    """Whether only labelled rows come before it, or after it."""
    rank = bisect(labelled, row) - 1
    return rank == row or len(labelled) - rank == count - row


def _blocks_to_compare(
    row: int, labelled: list[int], labels: dict[int, Label], values: Array
) -> Iterator[Array]:
    """What a row might sum up: the block above it or below it, and near an edge the whole table."""
    before = after = bisect(labelled, row) - 1
    while before and labelled[before - 1] == labelled[before] - 1 and row - labelled[before] < _EDGE_ROWS:
        before -= 1
    while (
        after + 1 < len(labelled)
        and labelled[after + 1] == labelled[after] + 1
        and labelled[after] - row < _EDGE_ROWS
    ):
        after += 1
    yield values[labelled[before - 1] + 1 if before else 0 : labelled[before]]
    yield values[labelled[after] + 1 : labelled[after + 1] if after + 1 < len(labelled) else None]
    if min(row, len(values) - row) < _EDGE_ROWS:
        yield np.delete(values, labelled, axis=0)
        yield np.delete(values, [row, *(place for place in labelled if labels[place].stands_alone)], axis=0)
        yield np.delete(values, labelled[before : after + 1], axis=0)


def _rounding(value: float) -> float:
    """Half a unit of its last digit."""
    decimals = len(np.format_float_positional(value, 12, fractional=False).partition(".")[2].rstrip("0"))
    return max(0.5 * 10.0**-decimals, 1e-9 * abs(value))


def _mode(column: Array) -> float:
    found, counts = np.unique(column, return_counts=True)
    return float(found[counts.argmax()])


def _statistics(value: float, column: Array, *, only_sum_and_mean: bool = False) -> set[str]:
    """The names of those statistics of a column that a value could be, as far as its digits tell."""
    if not len(column := column[~np.isnan(column)]):
        return set()
    tolerance = _rounding(value)
    # A sum of rounded parts is further off, and a sum of whole numbers is exact.
    sum_tolerance = tolerance + (
        min(map(_rounding, column[:20])) * len(column) ** 0.5 if (column[:1000] % 1).any() else 0
    )
    found = {"sum"} if abs(value - column.sum()) <= sum_tolerance else set()
    found |= {"mean"} if len(column) > 1 and abs(value - column.mean()) <= tolerance else set()
    if len(column) > 1 and not only_sum_and_mean:
        spreads = [column.var(), column.var(ddof=1)]
        known = {
            "spread": [*spreads, *np.sqrt(spreads), np.sqrt(spreads[1] / len(column)), np.ptp(column)],
            "rank": [np.median(column), column.min(), column.max(), len(column), _mode(column)],
        }
        found |= {name for name, each in known.items() if np.abs(value - np.array(each)).min() <= tolerance}
    return found


def _statistics_of_row(row: Array, others: Array) -> list[set[str]]:
    return [_statistics(value, others[:, column]) for column, value in enumerate(row) if not np.isnan(value)]


def _chance(row: Array, others: Array) -> float:
    """Roughly how likely a row is to match given values, to its digits, by accident."""
    complete, filled = others[~np.isnan(others).any(axis=1)], ~np.isnan(row)
    spreads = complete.std(axis=0)[filled] if len(complete) else 0.0
    return float(np.prod(np.array(list(map(_rounding, row[filled]))) / (spreads + 1e-30)))


def _matches_its_label(label: Label, row: Array, others: Array) -> bool:
    cells = _statistics_of_row(row, others)
    if not cells or not np.nan_to_num(row).any():
        return False
    if label.word == "max" and (row < np.fmax.reduce(others, axis=0, initial=-np.inf)).any():
        return False
    if not label.is_sum:
        is_telling = label.stands_alone or _chance(row, others) < 0.01
        return is_telling and all(label.statistic in cell for cell in cells)
    # Beside one column's sum, another may have its mean, or a year that only goes on counting.
    sums = sum("sum" in cell for cell in cells)
    if label.word:
        return sums == len(cells) or (len(others) > 1 and sums > 0 and (label.stands_alone or all(cells)))
    return len(others) > 1 and all(cell - {"rank"} for cell in cells) and (sums > 0 or len(others) > 3)


def _unlabelled_at_the_end(values: Array) -> int:
    """How many last rows are statistics of the rest, by more than could be chance."""
    for count in range(min(5, len(values) - 3), 0, -1):
        rest, last = values[:-count], values[-count:]
        if any(_is_surely_a_summary(row, rest) for row in last) and all(
            all(_statistics_of_row(row, rest)) for row in last
        ):
            return count
    return 0


def _is_surely_a_summary(row: Array, rest: Array) -> bool:
    if np.isnan(row).any() or not row.all() or not _statistics(row[-1], rest[:, -1], only_sum_and_mean=True):
        return False
    if len(complete := rest[~np.isnan(rest).any(axis=1)]) < 3 or (complete == row).all(axis=1).any():
        return False
    cells = _statistics_of_row(row, rest)
    if any("sum" in cell for cell in cells) and all(cell & {"sum", "mean"} for cell in cells):
        # In a short price list, 6 may follow 1, 2 and 3, and then the prices add up as well.
        return len(rest) > 4 or np.linalg.matrix_rank(complete) > 1
    return all("mean" in cell for cell in cells) and len(rest) > 4 and _chance(row, complete) < 1e-4


def _check_for_subtotals(table: Table, values: Array, found: Mask) -> None:
    """Where the other rows add up to twice the total, each has been counted twice."""
    kept = np.nan_to_num(values[~found])
    for row in (0, len(values) - 1) if len(kept) > 5 else ():
        total = np.nan_to_num(values[row])
        others = kept.sum(axis=0) - (0 if found[row] else total)
        if total.all() and np.allclose(others, 2 * total, rtol=1e-9, atol=0):
            raise GdvizError(
                f"{table.source}, line {table.lines[row]} is half the sum of the other rows, so it seems to "
                "be a total, with subtotals among them. Delete those rows."
            )


def _remarks_on_kept_rows(
    table: Table, values: Array, found: Mask, groups: dict[Label, list[int]]
) -> Iterator[str]:
    def lines(rows: Iterable[int]) -> str:
        return lines_in_words(sorted(table.lines[row] for row in rows))

    labelled = sorted(row for rows in groups.values() for row in rows)
    lookalikes: Sequence[int] = [
        row
        for label, rows in groups.items()
        for row in rows
        if not found[row] and label.word
        if label.is_sum
        or (len(rows) == 1 and (label.stands_alone or _is_at_an_edge(row, labelled, len(values))))
    ]
    if lookalikes:
        yield f"kept {lines(lookalikes)}, labelled like a summary, because the numbers are not one"
    summaries = np.flatnonzero(found)
    if summaries.size and 0 < len(values) - 1 - summaries[-1] < min(_EDGE_ROWS, int(summaries[0])):
        yield f"kept {lines(range(summaries[-1] + 1, len(values)))}, below a summary"
    elif table.is_from_a_file and len(gaps := np.flatnonzero(np.diff(table.lines) > 1)) == 1:
        apart = [
            row
            for row in range(gaps[0] + 1, len(values))[:_EDGE_ROWS]
            if not (found[row] or np.isnan(values[row]).any())
        ]
        if 0 < len(apart) <= min(5, int(gaps[0])) and table.lines[int(gaps[0])] + 1 not in table.skipped:
            yield f"kept {lines(apart)}, below an empty line"
    last_is_used = not (found[-1] or np.isnan(values[-1]).any())
    if (
        last_is_used
        and len(values) > 4
        and values[-1, -1]
        and "sum" in _statistics(values[-1, -1], values[:-1, -1], only_sum_and_mean=True)
    ):
        yield f"kept {lines([len(values) - 1])}, though its y is the sum of those above"
