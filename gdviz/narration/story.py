"""What a scene is given: its runs, with their facts, their framing, their notation and their shared lines."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from functools import cached_property

from gdviz.config.settings import FigureSettings
from gdviz.experiments.run import Run
from gdviz.experiments.study import Study
from gdviz.facts.comparing import Facts
from gdviz.languages.language import Language, language_named
from gdviz.narration.framing import Framing
from gdviz.narration.notation import FunctionNotation, Notation, Symbols
from gdviz.narration.shared import classes, endings, failures, opening, starts, steps
from gdviz.narration.subject import Subject
from gdviz.storyboard.beats import Beat
from gdviz.storyboard.lines import Line, Numbers


@dataclass(frozen=True)
class Story:
    facts: Facts
    """Of the run that is spoken of."""
    language: Language
    symbols: Symbols
    is_of_one_run: bool = False
    taught: frozenset[str] = frozenset()
    """The ideas that earlier chapters of its lesson have explained."""

    # Each is a choice among lines, of which a beat says the one that is true of its run.
    question, validation, convex = opening.QUESTION, opening.VALIDATION, opening.CONVEX
    start, guess, downhill = starts.START, starts.GUESS, starts.DOWNHILL
    rule, idea, step_by_step = starts.RULE, starts.IDEA, starts.STEP_BY_STEP
    habit, own_habit, falling = steps.HABIT, steps.OWN_HABIT, steps.FALLING
    fitting, comparing = steps.FITTING, steps.COMPARING
    verdict, in_brief, near_minimum = endings.VERDICT, endings.IN_BRIEF, endings.NEAR_MINIMUM
    last_numbers, accuracy, may_overfit = endings.LAST_NUMBERS, endings.ACCURACY, endings.MAY_OVERFIT
    swings_in_the_gaps = failures.SWINGS_IN_THE_GAPS
    validation_outliers = failures.VALIDATION_OUTLIERS
    penalty, accuracy_of_one = opening.PENALTY, endings.ACCURACY_OF_ONE

    @classmethod
    def of(cls, study: Study, settings: FigureSettings) -> "Story":
        language = language_named(settings.lang, settings.loss_name, settings.decimal_mark)
        symbols, taught = Symbols.of(settings, language, study.problem.data), getattr(settings, "taught", ())
        return cls(Facts.of(study, settings.digits), language, symbols, taught=frozenset(taught))

    def about(self, study: Study) -> "Story":
        return replace(self, facts=Facts.of(study, self.symbols.digits), is_of_one_run=False)

    @cached_property
    def each(self) -> list["Story"]:
        """The story of each run."""
        return [replace(self, facts=facts, is_of_one_run=True) for facts in self.facts.each]

    @cached_property
    def framing(self) -> Framing:
        return Framing(self.facts)

    @cached_property
    def notation(self) -> Notation:
        run, language, symbols = self.run, self.language, self.symbols
        kind, style = (
            Notation if self.has_data else FunctionNotation,
            self.index if run.style is None else run.style,
        )
        return kind(run, symbols.digits, language.decimal_mark, language, symbols, style, not self.compares)

    @cached_property
    def spoken(self) -> "Story":
        """The same story, in the wording of speech."""
        return replace(self, language=self.language.spoken)

    @cached_property
    def subject(self) -> Subject:
        return Subject(self.notation)

    @property
    def study(self) -> Study:
        return self.facts.study

    @property
    def run(self) -> Run:
        return self.facts.run

    @property
    def index(self) -> int:
        return self.facts.index

    @property
    def compares(self) -> bool:
        return self.facts.compares

    @property
    def has_data(self) -> bool:
        return self.facts.has_data

    @property
    def steps(self) -> int:
        return self.study.lead.trace.steps

    def first_steps(self, count: int) -> range:
        return range(1, min(count, self.run.trace.steps if self.is_of_one_run else self.steps) + 1)

    def says(self, line: Line) -> str:
        """The name of the alternative that is true of this run, or nothing."""
        return true.name if (true := line.true_of(self.facts, self.taught)) else ""

    def knows(self, idea: str) -> bool:
        """Whether an earlier chapter of its lesson has taught this."""
        return idea in self.taught

    def held_out_rows(self, shot: str | None = None) -> Iterator[Beat]:
        """Sets any validation set apart, with a word on it in `shot` unless an earlier chapter had one."""
        if self.says(self.validation):
            yield Beat(self.validation, id="validation-set", shot=shot, numbered=False)
        if self.run.trace.held_out:
            yield Beat(reveal={"held-out"}, seconds=2.4 if shot else 1.2)

    def introduction(self) -> Iterator[Beat]:
        """For a scene that draws only the loss: a page with the table, its question and its model."""
        return opening.introduction(self.facts, self.framing, self.taught)

    def the_model(self, then: str | None = None) -> Iterator[Beat]:
        """The model, and whatever gdviz holds still, sets aside or rescales. It ends on the shot `then`.

        It leaves the parts "candidates" and "pivot" on screen.
        """
        return opening.the_model(self.facts, self.framing, self.taught, then, shows_theta=then is not None)

    def standardizing(self, then: str | None = None) -> Iterator[Beat]:
        """Only the part of `the_model` that explains standardized features."""
        return opening.standardizing(self.framing, self.taught, then)

    def softmax(self, numbers: Numbers) -> Iterator[Beat]:
        """From an example's scores to its loss, on a shot with `ClassScores`, whose `numbers` it takes."""
        return classes.softmax(numbers)

    def confusion(self, shot: str | None = None, page: str | None = None) -> Iterator[Beat]:
        """What its `ConfusionMatrix` shows, after turning to the shot or the page that has one."""
        return classes.confusion(self.facts, self.notation, shot, page)

    def conclusion(self, reveal: Set[str] = frozenset(), hide: Set[str] = frozenset()) -> Iterator[Beat]:
        """How the run ended; of several, how each one did and which did best."""
        if not self.compares:
            yield Beat(self.verdict, reveal=reveal, hide=hide, seconds=1.3)
            return
        for story in self.each:
            yield Beat(self.in_brief, run=story.index)
            if story.index == 0:
                yield Beat(reveal=reveal, hide=hide, seconds=1.3)
        yield from self.ranking()

    @property
    def _own_runs(self) -> list["Story"]:
        return [self] if self.is_of_one_run else self.each

    @property
    def failed(self) -> "Story | None":
        """The first run that failed; else one that is only unfinished; else the one that overfits most."""
        faulty = (story for story in self._own_runs if story.facts.diagnosis.failure)
        overfitted = (story for story in self._own_runs if story.facts.diagnosis.overfits)
        worst = max(overfitted, key=lambda story: story.facts.held_out_losses[-1], default=None)
        return min(faulty, key=lambda story: story.facts.diagnosis.failure == "unfinished", default=worst)

    def diagnosis(
        self, losses: str | None = None, units: str | None = None, *, is_flexible: bool = False
    ) -> Iterator[Beat]:
        """What is wrong with its model, why, and the cure. Of several runs it takes the one that `failed`.

        `losses` is a shot with `LossByStep` to turn to, and `units` one with `NetworkDiagram`.
        A flexible model that has learnt, and has no validation set, gets a warning that it may overfit.
        """
        each, failed = self._own_runs, self.failed
        warns = is_flexible and self.steps > 0 and not self.run.trace.held_out
        if failed or len(each) == 1:
            for beat in failures.beats((failed or each[0]).facts, losses, units):
                # In a list of captions, these take the place of the warning.
                yield replace(beat, numbered=True) if warns and beat.id in ("cure", "underfits") else beat
        if warns and not (failed or each[0].facts.diagnosis.underfits):
            yield Beat(self.may_overfit, rest=0.5)

    def ranking(self, *, by_loss: bool = False) -> Iterator[Beat]:
        """Names the run that did best, unless there is a tie."""
        if found := self.facts.winner(by_loss=by_loss):
            yield Beat(endings.WINNER[found[0]], run=found[1])
