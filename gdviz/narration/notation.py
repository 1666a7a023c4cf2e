"""The symbols, names and numbers of one run, in one language."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gdviz.arrays import Array
from gdviz.config.names import GREEK_SYMBOLS
from gdviz.config.settings import FigureSettings
from gdviz.data.dataset import Dataset, Meaning
from gdviz.data.names import text_for
from gdviz.facts.digits import Formats
from gdviz.formulas.parser import GREEK
from gdviz.formulas.typesetting import variable
from gdviz.languages.grammar import contracted
from gdviz.languages.language import Language
from gdviz.languages.numbers import NumberFormat, brief, count
from gdviz.optim.basis import powers_up_to
from gdviz.phrases import Phrase, Span, formula, joined, plain, runs_right_to_left, superscript, tinted

ARTICLE = "article"
"""The role of an article, until it is joined to the preposition before it."""
MARKERS, HOLLOW_MARKERS = "●■◆▲▼★", "○□◇△▽☆"
DIAMOND, POINTS_DOWN = map(MARKERS.index, "◆▼")
_LONGEST_FACTOR, _LONGEST_NAME = 24, 80
_SPELLINGS = {
    **{f"\\{name}": letter for name, letter in (GREEK | GREEK_SYMBOLS).items()},
    r"\nabla ": "∇",
    r"\nabla": "∇",
    r"\partial ": "∂",
    r"\partial": "∂",
    r"\sum": "Σ",
    r"\cdots": "⋯",
    r"\cdot": "·",
    r"\times": "×",
    r"\leftarrow": "←",
    r"\sqrt": "√",
    r"\approx": "≈",
    r"\leq": "≤",
    r"\geq": "≥",
    r"\sigma": "σ",
    r"^\prime": "′",
    r"\hat{y}": "ŷ",
    r"\bar{y}": "ȳ",
    r"\bar{x}": "x̄",
}
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_RAISED = str.maketrans("()+1abcdefghijklmnoprstuvwxyz", "⁽⁾⁺¹ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ")
_RULE_NAMES = {
    "momentum": "Momentum",
    "nesterov": "Nesterov",
    "adagrad": "AdaGrad",
    "rmsprop": "RMSProp",
    "adam": "Adam",
    "adamw": "AdamW",
}


def class_look(index: int) -> tuple[str, int]:
    """A class's colour, and the place of its marker among `MARKERS`."""
    role = ("data", "positive")[index] if index < 2 else f"class-{index + 1}"
    return role, (0, 3, 1, 2, 4, 5, 2, 4, 5, 0, 3, 1)[index]


def as_text(phrase: Phrase) -> str:
    """A phrase in plain Unicode, for a caption track."""

    def spelled(source: str) -> str:
        source = re.sub(r"_{?(\d+)}?", lambda index: index[1].translate(_LOWERED), source)
        for command, character in _SPELLINGS.items():
            source = source.replace(command, character)
        # What is left is in an author's own formula.
        group = r"{((?:[^{}]|{(?:[^{}]|{[^{}]*})*})*)}"
        while (flatter := re.sub(rf"\\d?frac{group}{group}", r"(\1)/(\2)", source)) != source:
            source = flatter
        source = re.sub(r"\^{(\([a-z](?:\+1)?\))}", lambda step: step[1].translate(_RAISED), source)
        source = re.sub(r"\^{(\d+)}", lambda power: superscript(power[1]), source).replace("^2", "²")
        return re.sub(r"\\(?:left|right|mathrm|[,;!])|\\", "", source).replace("{", "(").replace("}", ")")

    return "".join(spelled(span.text) if span.math else span.text for span in phrase)


@dataclass(frozen=True)
class Symbols:
    """The teacher's letters, in mathtext, names for columns, and digits."""

    parameter: str = r"\theta"
    rate: str = r"\eta"
    loss: str = "L"
    labels: tuple[str, ...] = ()
    """As COLUMN=TEXT."""
    digits: int | None = None
    count: str = "n"
    prediction: str = r"\hat{y}"
    step: str = ""
    """If there is one, the update rule is an equation with indices, and no assignment."""
    has_own_loss_symbol: bool = False
    """Then the letter stands for the loss, in place of a name such as MSE."""

    @classmethod
    def of(cls, settings: FigureSettings, language: Language, data: Dataset | None) -> "Symbols":
        """The columns of built-in data have names in each language."""

        def in_mathtext(name: str) -> str:
            return re.sub(r"[A-Za-z]+", lambda word: "\\" * (word[0] in GREEK_SYMBOLS) + word[0], name)

        letters = map(settings.value, ("symbol", "rate_symbol", "loss_symbol", "count_symbol"))
        parameter, rate, loss, count = map(in_mathtext, letters)
        prediction = in_mathtext(settings.prediction_symbol or "") or cls.prediction
        names = language.section(data.subject) if data and data.subject else {}
        own = [
            f"{each.header}={names[each.header]}"
            for each in (data.meanings.values() if data else ())
            if each.header in names and not text_for(settings.label, each.header, each.name)
        ]
        labels, step = (*own, *settings.label), settings.step_symbol or ""
        has_own_loss = settings.loss_symbol is not None
        return cls(parameter, rate, loss, labels, settings.digits, count, prediction, step, has_own_loss)

    def label(self, column: Meaning) -> str | None:
        """The teacher's name for a column, or for one of its categories."""
        if column.value and (own := text_for(self.labels, f"{column.header}={column.value}")):
            return own
        others = [
            each
            for each in self.labels
            if not (column.value and each.count("=") > column.header.count("=") + 1)
        ]
        label = text_for(others, column.header, column.name)
        return f"{label}={column.value}" if label and column.value else label

    def name(self, column: Meaning, *, with_unit: bool = True) -> str:
        name = self.label(column) or (f"{column.name}={column.value}" if column.value else column.name)
        shows_unit = with_unit and column.unit and not column.value and not name.endswith((")", "]"))
        return f"{name} ({column.unit})" if shows_unit else name


@dataclass(frozen=True)
class Notation(Formats):
    language: Language
    symbols: Symbols
    index: int = 0
    """The run's place in its study, which gives it its colour and its marker."""
    alone: bool = True
    """Whether it is the only run of its study."""

    @property
    def role(self) -> str:
        return "parameter" if self.index == 0 else f"run-{self.index}"

    @property
    def marker(self) -> Phrase:
        return plain(MARKERS[self.index], self.role)

    @property
    def label(self) -> Phrase:
        """The run's marker, and what tells it from the others."""
        run = self.run
        # Each rule has an η of its own.
        known_by = ("optimizer", "eta") if run.known_by == ("optimizer",) else run.known_by
        traits = [plain(run.letter)] if run.letter else [self.trait(name) for name in known_by]
        return tinted((*self.marker, *plain("\N{NO-BREAK SPACE}"), *joined(traits, " · ")), self.role)

    @property
    def as_trained(self) -> "Notation":
        """That of the run which this one is a projection of, or itself."""
        if not (original := self.run.original):
            return self
        return Notation(
            original, self.digits, self.decimal_mark, self.language, self.symbols, self.index, self.alone
        )

    def trait(self, setting: str) -> Phrase:
        if (run := self.run).original:
            return self.as_trained.trait(setting)
        if setting == "eta":
            phrase = (*self.rate, *plain(" = "), *self.eta)
        elif setting == "optimizer":
            is_own = not (run.is_plain or run.is_recorded or run.rule.name in _RULE_NAMES)
            phrase = plain(run.rule.name[:24]) if is_own else self.rule_name(run.rule.name)
        elif setting == "loss":
            phrase = self.loss_name(run.trace.bare_loss_name)
        elif setting == "activation":
            phrase = self.word(f"activation.{run.trace.activation}")
        elif setting == "degree":
            phrase = self.word("label.degree", degree=self.count(run.trace.degree))
        elif setting in ("l1", "l2"):
            prefix = plain(f"{setting.upper()}, " if "l1" in run.known_by and "l2" in run.known_by else "")
            phrase = (*prefix, *self.strength, *plain(" = "), *self.number(getattr(run.trace, setting)))
        elif setting == "scale":
            phrase = self.word("label.standardized" if run.coordinates.standardized else "label.raw")
        elif setting == "start":
            phrase = self.word("label.from", start=self.rough_point(run.trace.position[0]))
        elif setting == "schedule":
            phrase = self.word(f"schedule.{run.trace.schedule}")
        elif setting == "batch_size":
            phrase = self.word(f"label.batch-{run.batching.kind}", size=self.count(run.batching.size))
        else:
            rule = setting.removeprefix("stop_")
            threshold = self.number(getattr(run.stopping, rule))
            phrase = self.word(f"label.stop-{rule}", threshold=threshold, metric_name=self.metric_name)
        return tuple(replace(span, role="") for span in phrase)

    def step_name(self, step: int) -> Phrase:
        return (*self.word("label.step"), *plain(" "), *self.count(step))

    def rule_name(self, name: str) -> Phrase:
        return plain(_RULE_NAMES[name]) if name in _RULE_NAMES else self.word(f"rule.{name}")

    def word(self, key: str, **values: Phrase) -> Phrase:
        return self.filled(self.language.word(key), **values)

    def filled(self, template: str, **values: Phrase) -> Phrase:
        spans = list[Span]()
        for span in self.language.filled(template, self.letters | values):
            if span.role == ARTICLE and spans and not spans[-1].math:
                spans[-1] = replace(spans[-1], text=contracted(spans[-1].text + span.text, self.language))
            else:
                spans.append(replace(span, role="") if span.role == ARTICLE else span)
        return tuple(spans)

    def written(self, source: str, role: str = "") -> Phrase:
        """One of gdviz's formulas, with the teacher's letters for n, L and ŷ."""
        letters = {"n": self.symbols.count, "L": self.symbols.loss, r"\hat{y}": self.symbols.prediction}
        own = re.compile(r"\\hat{y}|(?<![A-Za-z\\])[nL](?![A-Za-z])")
        return formula(own.sub(lambda letter: letters[letter[0]], source), role)

    @property
    def prediction(self) -> Phrase:
        return formula(self.symbols.prediction)

    @cached_property
    def letters(self) -> dict[str, Phrase]:
        """The symbols that any template can quote."""
        symbols = {"theta": self.theta(), "eta": self.rate, "nabla": self.gradient(), "L": self.loss}
        symbols |= {"x": formula("x"), "y": formula("y"), "y_hat": self.prediction}
        return symbols | {"z": formula("z"), "p": formula("p"), "lambda": self.strength}

    @property
    def rate(self) -> Phrase:
        """The symbol of the learning rate. `eta` is its value."""
        return formula(self.symbols.rate, "eta")

    @property
    def loss(self) -> Phrase:
        return formula(self.symbols.loss, "loss")

    @property
    def strength(self) -> Phrase:
        """The symbol of a penalty's strength."""
        return formula(r"\lambda", "penalty")

    def percent(self, share: float, role: str = "") -> Phrase:
        """Format a share as a percentage, never rounding up to 100%."""
        decimals = 0 if self.run.coordinates.rows <= 100 or share == 1 else 1
        value = 100 * share if share == 1 else min(100 * share, 100 - 0.1**decimals)
        return plain(NumberFormat(decimals, 3, self.language.decimal_mark)(value) + "%", role)

    def chance(self, probability: float) -> Phrase:
        """In percent. Neither a sigmoid nor a softmax ever gives 0 or 1."""
        percent = (*self.number(round(100 * min(max(probability, 0.001), 0.999), 1)), *plain("%"))
        if 0.001 <= probability <= 0.999:
            return percent
        return self.word("label.over" if probability > 0.5 else "label.under", value=percent)

    def class_in_colour(self, index: int) -> Phrase:
        return tinted(self.class_value(index), self.class_role(index))

    def class_role(self, index: int) -> str:
        """Images show their classes themselves, and need no colour for each."""
        return "data" if self.run.data.image_side else class_look(index)[0]

    def class_value(self, index: int) -> Phrase:
        """The name of a class, by its number."""
        if self.run.data.is_one_against_the_rest and not index:
            return self.word("label.the-rest")
        value = " ".join(self.run.data.classes[index].split())[:_LONGEST_NAME]
        if re.fullmatch(r"-?[\d.]+", value):
            value = value.replace("-", "−").replace(".", self.language.decimal_mark)
        return plain(value)

    def class_name(self, index: int) -> Phrase:
        """As "passed = yes"."""
        name = self.column(self.run.data.y_name, with_unit=False)
        return tinted((*name, *plain(" = "), *self.class_value(index)), class_look(index)[0])

    def class_key(self, index: int) -> Phrase:
        """Its marker and its name, in its colour."""
        role, marker = class_look(index)
        return tinted((*plain(MARKERS[marker] + "\N{NO-BREAK SPACE}"), *self.class_value(index)), role)

    def gradient(self, *, of_a_batch: bool = False) -> Phrase:
        return formula(rf"\nabla {self.symbols.loss}" + ("_B" if of_a_batch else ""), "gradient")

    @property
    def gradient_name(self) -> Phrase:
        """In symbols only where the loss has a letter already."""
        if self.symbols.has_own_loss_symbol or self.run.problem.data is None:
            return self.gradient(of_a_batch=self.run.is_noisy)
        return tinted(
            self.word("label.batch-gradient" if self.run.is_noisy else "label.gradient"), "gradient"
        )

    def number(self, value: float, role: str = "", digits: int = 4) -> Phrase:
        return plain(brief(value, self.language.decimal_mark, digits), role)

    def rough(self, value: float, role: str = "", digits: int = 3) -> Phrase:
        """In so few digits that a listener can follow it: 80,300 for 80,283."""
        value = float(f"{value:.{self.symbols.digits or digits}g}")
        return self.count(round(value), role) if 1e6 <= abs(value) < 1e12 else self.number(value, role, 12)

    def count(self, value: int, role: str = "") -> Phrase:
        return plain(count(value, self.language.decimal_mark), role)

    def column(self, name: str, *, short: bool = False, with_unit: bool = True) -> Phrase:
        """In a `short` text, such as an equation, it has no unit, and a long name is written as x."""
        given, meaning = name, self.run.data.meaning(name)
        elapsed, label = self.run.data.dates.get(name), self.symbols.label(meaning)
        name = self.symbols.name(meaning, with_unit=with_unit and not short)
        if elapsed and not label:
            unit = self.word(f"unit.{elapsed.unit}")
            return unit if short else self.word("label.since", unit=unit, date=plain(elapsed.since))
        if match := re.fullmatch(r"([xy])([0-9]?)", name) or re.fullmatch(
            r"([A-Za-z])_{?(\d+|[a-z])}?", name
        ):
            return formula(f"{match[1]}_{{{match[2]}}}" if match[2] else match[1])
        name = " ".join(name.split())
        if short and len(name) > _LONGEST_FACTOR and given in self.run.data.x_names:
            names = self.run.data.x_names
            return formula("x" if len(names) == 1 else f"x_{{{names.index(given) + 1}}}")
        name = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1].rstrip() + "…"
        # Without the mark, the signs and digits between two such names would be turned round too.
        return plain(name + "\N{LEFT-TO-RIGHT MARK}" * runs_right_to_left(name))

    def theta(self, axis: int | None = None) -> Phrase:
        """The descended parameters, or one of them."""
        model = self.run.coordinates
        alone = model.intercept == "none" if model.dimensions == 1 else axis is None
        index = "" if alone else f"_{{{(axis or 0) + (model.intercept != 'learn')}}}"
        return formula(self.symbols.parameter + index, "parameter")

    def at_step(self, symbol: Phrase, *, is_next: bool = False) -> Phrase:
        """With the step's index, if the teacher writes one."""
        if not (step := self.symbols.step):
            return symbol
        return formula(f"{symbol[0].text}^{{({step}{'+1' * is_next})}}", symbol[0].role)

    @property
    def new_theta(self) -> Phrase:
        """The parameters after a step."""
        is_indexed = self.symbols.step
        return (
            self.at_step(self.theta(), is_next=True)
            if is_indexed
            else tinted(self.word("label.new"), "parameter")
        )

    def coefficient(self, index: int) -> Phrase:
        """The symbol of one column of the trace's `theta`."""
        model = self.run.problem.model
        alone = model.dimensions == 1 and model.intercept == "none"
        suffix = "" if alone else f"_{{{index + (model.intercept == 'none')}}}"
        return formula(self.symbols.parameter + suffix, "parameter")

    def term(self, index: int, *, in_symbols: bool = False) -> Phrase:
        """A feature, or a product of features."""
        names, model = self.run.data.x_names, self.run.problem.model
        if model.degree == 1 and not in_symbols:
            return self.column(names[index], with_unit=False)
        letters = ["x"] if len(names) == 1 else [f"x_{{{number + 1}}}" for number in range(len(names))]
        powers = zip(letters, powers_up_to(model.degree, len(names))[index], strict=True)
        return formula(
            "".join(letter + (f"^{{{power}}}" if power > 1 else "") for letter, power in powers if power)
        )

    def axis_name(self, axis: int) -> Phrase:
        """A descended parameter, with what it is."""
        model, classifies = self.run.coordinates, self.run.problem.model.classifies
        if (feature := axis - (model.intercept == "learn")) < 0:
            mean = "label.mean-score" if classifies else "label.mean-prediction"
            meaning = self.word(mean if model.standardized else "label.intercept")
        elif self.run.problem.model.features == self.run.trace.degree == 1 and not classifies:
            meaning = self.word("label.standard-slope" if model.standardized else "label.line-slope")
        elif self.term(feature)[0].math and not model.standardized:
            return self.theta(axis)
        else:
            key = "label.standard-weight-of" if model.standardized else "label.weight-of"
            meaning = self.word(key, name=self.term(feature))
        return (*self.theta(axis), *plain(" ("), *meaning, *plain(")"))

    def loss_name(self, name: str) -> Phrase:
        bare, _, penalty = name.partition("+")
        word = self.word(f"loss.{bare}")
        return tinted(
            self.word("loss.penalized", name=word, kind=plain(penalty.upper().replace("+", " + ")))
            if penalty
            else word,
            "loss",
        )

    def symbol_or_name(self, name: str) -> Phrase:
        """The teacher's own letter for the loss that is descended, and otherwise a loss's name."""
        has_a_symbol = self.symbols.has_own_loss_symbol and name == self.run.trace.loss_name
        return self.loss if has_a_symbol else self.loss_name(name)

    @property
    def metric_name(self) -> Phrase:
        return self.symbol_or_name(self.run.trace.metric_name)

    def named_loss(self) -> Phrase:
        name = self.loss_name(self.run.trace.loss_name)
        key = "label.loss-lettered" if self.symbols.has_own_loss_symbol else "label.loss-named"
        return tinted(self.word(key, name=name), "loss")

    def vector(self, texts: Sequence[str], role: str = "") -> Phrase:
        separator = "; " if self.language.decimal_mark == "," or "," in "".join(texts) else ", "
        return plain(f"({separator.join(texts)})" if len(texts) > 1 else texts[0], role)

    def point(self, position: Array) -> Phrase:
        formats = self.position_formats
        return self.vector(
            [number_format(value) for number_format, value in zip(formats, position, strict=True)], self.role
        )

    @cached_property
    def start(self) -> Phrase:
        """It is kept, since a network's has thousands of numbers."""
        return self.point(self.run.trace.position[0])

    @cached_property
    def goal(self) -> Phrase:
        return self.point(self.run.goal)

    def rough_point(self, position: Array, role: str = "") -> Phrase:
        return self.vector([self.number(value)[0].text for value in position], role or self.role)

    def partial(self, axis: int) -> Phrase:
        """∂L/∂θ for one parameter."""
        return formula(rf"\partial {self.symbols.loss}/\partial " + self.theta(axis)[0].text, "gradient")

    @property
    def eta(self) -> Phrase:
        if self.run.is_recorded:
            return plain("?", "eta")
        return self.number(self.run.eta, "eta", max(6, self._limit_digits))

    @property
    def limit(self) -> Phrase:
        return self.number(self.run.trace.eta_limit or 0.0, digits=self._limit_digits)

    @property
    def _limit_digits(self) -> int:
        """Enough digits that η and its limit do not look equal when they differ."""
        eta, limit = self.run.eta, self.run.trace.eta_limit or 0.0
        return next((digits for digits in range(4, 13) if f"{eta:.{digits}g}" != f"{limit:.{digits}g}"), 4)


class FunctionNotation(Notation):
    """A function names its own variables, which multiply no column. Its value is L, unless it has a name."""

    def theta(self, axis: int | None = None) -> Phrase:
        count, written = self.run.coordinates.dimensions, self.run.problem.formula
        if written is None or (axis is None and count > 1):
            return super().theta(axis)
        return formula(variable(written.variables[min(axis or 0, count - 1)]), "parameter")

    def axis_name(self, axis: int) -> Phrase:
        if self.run.problem.recording:
            return self.word("label.direction", number=self.count(axis + 1))
        return self.theta(axis)

    def loss_name(self, name: str) -> Phrase:
        if name == "recorded":
            return self.word("label.recorded-loss")
        return self.loss if name == "function" else super().loss_name(name)

    def named_loss(self) -> Phrase:
        name = self.run.trace.loss_name
        return tinted(self.word("label.loss"), "loss") if name == "function" else self.loss_name(name)
