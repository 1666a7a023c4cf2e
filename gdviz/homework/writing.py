"""From settings to a folder of homework: the students' pages, the key, and the table of answers."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gdviz.api.targets import Target, read_request
from gdviz.config import parsers
from gdviz.config.resolver import Request
from gdviz.config.settings import FigureSettings, flag
from gdviz.errors import GdvizError
from gdviz.experiments.experiment import run_experiment
from gdviz.experiments.problem import Problem
from gdviz.files import home_expanded
from gdviz.formulas.calculus import derivative
from gdviz.formulas.plain_text import is_short
from gdviz.homework.arithmetic import LOSSES
from gdviz.homework.exercises import Exercise, Exercises
from gdviz.homework.pages import key_page, questions, student_page
from gdviz.homework.wording import Wording
from gdviz.ledger import own_files
from gdviz.narration.story import Story
from gdviz.outputs import Outputs
from gdviz.reporting import Tell

MOST_VARIANTS, MOST_FEATURES = 500, 3
_PLAIN = {
    "optimizer": ("gd",),
    "batch_size": ("full",),
    "schedule": ("constant",),
    "warmup": None,
    "path": None,
}
_OF_THE_LENGTH = ("steps", "epochs", "stop_loss", "stop_change", "stop_gradient")


def write_homework(
    target: Target,
    given: Mapping[str, Any],
    variants: int | str,
    output: str | None,
    tell: Tell,
) -> list[Path]:
    """The students' folder, the key and the table."""
    try:
        count = int(parsers.between(1, MOST_VARIANTS, whole=True)(variants))
    except ValueError as error:
        raise GdvizError(f"--variants cannot be '{variants}'. {error}") from None
    asked = read_request(target, given, FigureSettings).without_its_files()
    request, study = run_experiment(_by_hand(asked), tell=tell, check=_check_the_problem)
    settings, story = request.settings, Story.of(study, request.settings)
    (eta,) = asked.given.get("eta", ("good",))
    exercises = Exercises(
        story.run,
        asked.settings.value("seed"),
        "start" in asked.given,
        None if isinstance(eta, str) else eta,
        settings.digits,
    )
    drawn, words = exercises.first(count), Wording(story.notation, exercises)
    for note in (
        *request.notes,
        *(study.problem.data.notes if study.problem.data else ()),
        *story.language.notes,
    ):
        tell(note)
    if "start" in asked.given and not story.has_data:
        tell("each variant starts from a point of its own, near --start.")
    folder = home_expanded(output) if output else Path("renders", f"{Path(target).stem.lower()}-homework")
    students, teacher, title = folder / "students", folder / "teacher", settings.title or words.say("title")
    with Outputs(folder, request.input_files, "homework") as outputs:
        outputs.remove_unused(own_files(students, "homework"))
        for number, exercise in enumerate(drawn, 1):
            outputs.write_text(
                students / f"variant-{number:03}.html", student_page(words, title, number, exercise)
            )
        key = outputs.write_text(teacher / "key.html", key_page(words, title, drawn))
        table = outputs.write_text(teacher / "answers.csv", _table_of_answers(words, drawn))
    for note in outputs.notes:
        tell(note)
    return [students, key, table]


def _by_hand(request: Request) -> Request:
    """Plain descent on the blackboard's model, whatever the scene has room to draw."""
    given = request.given
    for name, plain in _PLAIN.items():
        if given.get(name, plain) != plain:
            raise GdvizError(f"homework is plain descent on a few rows, by hand. Leave out {flag(name)}.")
    for name in ("eta", "start", "loss", "degree", "l1", "l2"):
        if len(given.get(name, ())) > 1:
            raise GdvizError(f"homework has one run. Give {flag(name)} once.")
    if request.settings.model == "network" or request.info.name in ("softmax", "digits"):
        raise GdvizError(
            "homework covers linear models, logistic ones of two classes, and formulas. Give another scene "
            "or --model."
        )
    defaults = {name: value for name, value in request.info.defaults.items() if name not in _PLAIN}
    info = replace(
        request.info,
        parameters=(),
        features=(),
        ignores=(),
        compares=True,
        varies="",
        starts_askew=False,
        defaults=defaults,
        models=("linear", "logistic", "polynomial", "penalized"),
    )
    if request.settings.function is not None:
        info = replace(info, parameters=request.info.parameters)
    # The seed draws the variants, and the run itself takes no step.
    dropped = dict.fromkeys(("seed", "order", "eta_each", *_PLAIN, *_OF_THE_LENGTH), "")
    flags = {name: value for name, value in request.flags.items() if name not in dropped}
    return replace(request, info=info, flags=flags | {"steps": 0}, ignored=request.ignored | dropped)


def _check_the_problem(problem: Problem) -> None:
    if problem.data is None or problem.choice is None:
        formula = problem.formula
        if not (formula and all(is_short(derivative(formula.tree, name)) for name in formula.variables)):
            raise GdvizError(
                "homework needs a formula that a student can differentiate. Give --function a shorter one."
            )
        return
    if problem.choice.degree > 1 or problem.loss.penalty:
        raise GdvizError("homework has no powers of x and no penalty. Give --degree 1, and no --l1 or --l2.")
    if problem.model.output.units > 1:
        raise GdvizError("homework tells apart two classes. Set one against the rest with --positive.")
    if problem.loss.name not in LOSSES:
        raise GdvizError(
            f"homework cannot work {problem.loss.name} by hand. Give --loss one of {', '.join(LOSSES)}."
        )
    if problem.model.intercept == "center":
        raise GdvizError(
            "homework descends the intercept, or has none. Give --intercept learn or none, or --hold."
        )
    if (features := problem.model.features) > MOST_FEATURES:
        raise GdvizError(
            f"homework takes up to {MOST_FEATURES} features, and the data has {features}. Choose with --x."
        )


def _table_of_answers(words: Wording, exercises: Sequence[Exercise]) -> str:
    """Where the decimal mark is a comma, spreadsheets expect semicolons between cells."""
    text, has_commas = io.StringIO(), words.notation.language.decimal_mark == ","
    writer, asked = csv.writer(text, delimiter=";" if has_commas else ","), questions(words, exercises[0])
    names = [(number, name) for number, (_, own) in enumerate(asked, 1) for name in own]
    headings = [
        words.say("column", number=str(number), name=name)
        for number, name in (*names, (len(asked), words.say("rises")))
    ]
    writer.writerow(map(_as_text, [words.say("variant", number="").strip(), *headings]))
    for number, exercise in enumerate(exercises, 1):
        answers = (words.number(each).replace("−", "-") for each in exercise.answers)
        writer.writerow([number, *answers, _as_text(words.say("yes" if exercise.overshoots else "no"))])
    return "\N{BYTE ORDER MARK}" + text.getvalue()


def _as_text(cell: str) -> str:
    """No spreadsheet takes it for a formula, at whichever separator it splits the line."""
    return re.sub(r"(^|[,;\t\r\n])\s*(?=[-+=@\"])", r"\1'", cell)
