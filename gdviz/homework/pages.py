"""A student's page and the teacher's key, in HTML that needs no network and no script."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from html import escape
from string import Template

from gdviz.export.pages import asset_text
from gdviz.homework.arithmetic import LossOfAFormula, LossOnRows, Point
from gdviz.homework.exercises import TOLERANCE, Exercise
from gdviz.homework.wording import Wording
from gdviz.narration.notation import as_text

Question = tuple[str, list[str]]
"""Its words, and the name of each number that it asks for."""


def _tag(name: str, text: str, style: str = "") -> str:
    return f"<{name}{f' class={style}' if style else ''}>{escape(text)}</{name}>\n"


def _formulas(lines: Iterable[str]) -> str:
    return "".join(_tag("p", line, "formula") for line in lines)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], style: str) -> str:
    head = "".join(f"<th><bdi>{escape(text)}</bdi></th>" for text in headings)
    body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>\n" for row in rows)
    return f"<table class={style}>\n<tr>{head}</tr>\n{body}</table>\n"


def _document(words: Wording, title: str, body: str) -> str:
    template = Template(asset_text("homework/page.html"))
    return template.substitute(language=words.notation.language.code, title=escape(title), body=body)


def _header(words: Wording, title: str, number: int) -> str:
    return f"<header>{_tag('h1', title)}{_tag('p', words.say('variant', number=str(number)))}</header>\n"


def questions(words: Wording, exercise: Exercise) -> list[Question]:
    """They ask for the exercise's `answers`, in their order."""
    say, names, loss = words.say, words.parameters, [words.loss]
    return [
        *(
            [(say("predict-class" if words.classifies else "predict"), [words.prediction])]
            if exercise.rows
            else []
        ),
        (say("loss" if exercise.rows else "value"), loss),
        (say("gradient" if exercise.rows else "differentiate"), words.derivatives),
        (say("step"), names + loss),
        (say("second-step"), names),
        (say("larger", rate=words.number(exercise.larger_eta)), names + loss),
    ]


def student_page(words: Wording, title: str, number: int, exercise: Exercise) -> str:
    variant = words.say("variant", number=str(number))
    body = _header(words, title, number) + _tag("p", words.say("name"), "name")
    body += _givens(words, exercise) + _tag("p", words.say("digits", count=str(exercise.digits))) + "<ol>\n"
    for text, names in questions(words, exercise):
        blanks = "".join(_tag("span", f"{name} =") for name in names)
        body += f"<li>{escape(text)}\n<div class=blanks>{blanks}</div></li>\n"
    return _document(words, f"{title} · {variant}", body + "</ol>\n")


def _givens(words: Wording, exercise: Exercise) -> str:
    say, loss = words.say, exercise.loss
    if isinstance(loss, LossOfAFormula):
        formula = f"{words.loss}({', '.join(words.parameters)}) = {words.formula(loss.formula.tree)}"
        parts = _tag("h2", say("the-function")) + _formulas([formula])
    else:
        parts = _data(words, exercise) + _tag("h2", say("the-model")) + _formulas(_model(words))
        name = as_text(words.notation.loss_name(words.loss_name))
        sums = zip(
            (words.loss, *words.derivatives),
            words.before_sums(),
            (words.row_loss, *words.row_slopes),
            strict=True,
        )
        parts += _tag("h2", say("the-loss", name=name))
        parts += _formulas(f"{left} = {f'{before} Σ {term}'.strip()}" for left, before, term in sums)
        parts += _tag("p", say("sums", count=as_text(words.notation.written("n"))))
    start = words.equations([*words.parameters, words.rate], (*exercise.points[0].theta, exercise.eta))
    parts += (
        _tag("h2", say("the-rule"))
        + _formulas(words.rules)
        + _tag("p", say("together") * (len(words.parameters) > 1))
    )
    return parts + _tag("h2", say("the-start")) + _tag("p", start, "start")


def _data(words: Wording, exercise: Exercise) -> str:
    notation, scaling, data = words.notation, words.exercises.scaling, words.notation.run.data
    names, target = (
        [as_text(notation.column(name)) for name in data.x_names],
        as_text(notation.column(data.y_name)),
    )

    def named(symbol: str, name: str) -> str:
        return symbol if name == symbol else f"{symbol}: {name}"

    raw = [words.say("raw", name=name) if name in words.features else name for name in names]
    headings = [*raw, *words.features] if scaling else list(map(named, words.features, names))
    cells = ([str(place), *map(words.number, row)] for place, row in enumerate(exercise.rows, 1))
    table = _table([as_text(notation.word("label.row")), *headings, named("y", target)], cells, "data")
    if scaling:
        table += _tag(
            "p", words.say("standardized" if notation.run.coordinates.intercept != "none" else "rescaled")
        )
        table += _formulas(
            f"{symbol} = {f'({name} − {words.factor(mean)})' if mean else name} / {words.number(spread)}"
            for symbol, name, (mean, spread) in zip(words.features, raw, scaling, strict=True)
        )
    if words.classifies and data.classes != ("0", "1"):
        zero, one = (as_text(notation.class_value(each)) for each in (0, 1))
        table += _tag("p", words.say("classes", one=one, zero=zero))
    return _tag("h2", words.say("the-data")) + table


def _model(words: Wording) -> list[str]:
    if not words.classifies:
        return [f"{words.prediction} = {words.weighted_sum()}"]
    return [f"z = {words.weighted_sum()}", f"{words.prediction} = 1 / (1 + exp(−z))"]


def key_page(words: Wording, title: str, exercises: Sequence[Exercise]) -> str:
    name, body = f"{title} · {words.say('key')}", ""
    for number, exercise in enumerate(exercises, 1):
        body += f"<section>{_header(words, name, number)}"
        body += _tag("p", words.say("rounding", count=str(exercise.digits), share=f"{TOLERANCE:.0%}"))
        body += _data(words, exercise) if exercise.rows else ""
        body += _tag(
            "p",
            words.equations([*words.parameters, words.rate], (*exercise.points[0].theta, exercise.eta)),
            "start",
        )
        answers, body = iter(exercise.answers), body + "<ol>\n"
        for (text, names), working in zip(
            questions(words, exercise), _workings(words, exercise), strict=True
        ):
            answer = words.equations(names, tuple(next(answers) for _ in names))
            body += f"<li>{escape(text)}\n{working}{_tag('p', answer, 'answer')}</li>\n"
        body += "</ol></section>\n"
    return _document(words, name, body)


def _workings(words: Wording, exercise: Exercise) -> Iterator[str]:
    """One for each question."""
    first, second, third = exercise.points
    if exercise.rows:
        row, features = first.rows[0], exercise.rows[0][-1 - len(words.features) : -1]
        lines = [
            f"{'z' if words.classifies else words.prediction} = {words.weighted_sum(first.theta, features)} "
            f"= {words.number(row.score)}"
        ]
        lines += [
            f"{words.prediction} = 1 / (1 + exp({words.number(-row.score)})) = {words.number(row.prediction)}"
        ] * words.classifies
        yield _formulas(lines)
    yield _loss_at(words, exercise, first, with_slopes=True)
    yield _gradient_at(words, exercise, first)
    yield _step(words, first, exercise.eta, second) + _loss_at(words, exercise, second, with_slopes=True)
    yield _gradient_at(words, exercise, second) + _step(words, second, exercise.eta, third)
    verdict = words.say(
        "overshoots" if exercise.overshoots else "still-falls", before=words.number(first.loss)
    )
    yield (
        _step(words, first, exercise.larger_eta, exercise.overshot)
        + _loss_at(words, exercise, exercise.overshot)
        + _tag("p", verdict)
    )


def _loss_at(words: Wording, exercise: Exercise, point: Point, *, with_slopes: bool = False) -> str:
    if isinstance(exercise.loss, LossOfAFormula):
        return _formulas(
            [
                f"{words.loss} = {words.formula(exercise.loss.formula.tree, point.theta)} = "
                f"{words.number(point.loss)}"
            ]
        )
    assert isinstance(exercise.loss, LossOnRows)
    # An intercept's column would repeat the residuals.
    extra = [
        place for place, name in enumerate(words.inputs) if with_slopes and (name or words.loss_name == "mae")
    ]
    guess, cost = words.prediction, words.say("row-loss") if words.classifies else words.row_loss
    headings = [
        *["z"] * words.classifies,
        guess,
        f"y − {guess}",
        cost,
        *(words.row_slopes[place] for place in extra),
    ]
    rows = [
        [
            str(number),
            *map(
                words.number,
                (
                    *[row.score] * words.classifies,
                    row.prediction,
                    row.residual,
                    row.loss,
                    *(row.slopes[place] for place in extra),
                ),
            ),
        ]
        for number, row in enumerate(point.rows, 1)
    ]
    sums_residuals = with_slopes and "" in words.inputs and words.loss_name != "mae"
    sums = [
        words.number(point.sums[1]) * sums_residuals,
        words.number(point.sums[0]),
        *(words.number(point.sums[1 + place]) for place in extra),
    ]
    table = _table(
        [as_text(words.notation.word("label.row")), *headings],
        [*rows, ["Σ", *[""] * (1 + words.classifies), *sums]],
        "working",
    )
    return table + _formulas(
        [_from_a_sum(words, words.loss, words.before_sums(len(rows))[0], point.sums[0], point.loss)]
    )


def _from_a_sum(words: Wording, name: str, before: str, total: Decimal, result: Decimal) -> str:
    working = f"{before}{' × ' * (len(before) > 1)}{words.factor(total)} = " * bool(before)
    return f"{name} = {working}{words.number(result)}"


def _gradient_at(words: Wording, exercise: Exercise, point: Point) -> str:
    if isinstance(exercise.loss, LossOfAFormula):
        return _formulas(
            f"{name} = {words.formula(tree)} = {words.formula(tree, point.theta)} = {words.number(value)}"
            for name, tree, value in zip(
                words.derivatives, exercise.loss.derivatives, point.gradient, strict=True
            )
        )
    parts = zip(
        words.derivatives, words.before_sums(len(point.rows))[1:], point.sums[1:], point.gradient, strict=True
    )
    return _formulas(_from_a_sum(words, *each) for each in parts)


def _step(words: Wording, before: Point, eta: Decimal, after: Point) -> str:
    return _formulas(
        f"{name} = {words.number(old)} − {words.number(eta)} × {words.factor(slope)} = {words.number(new)}"
        for name, old, slope, new in zip(
            words.parameters, before.theta, before.gradient, after.theta, strict=True
        )
    )
