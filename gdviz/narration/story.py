"""What to say of a run. Each property is the key of a caption whose condition in `claims` holds."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gdviz.arrays import Array
from gdviz.config.settings import FigureSettings
from gdviz.experiments.run import Run
from gdviz.experiments.study import Study
from gdviz.narration.claims import CONDITIONS, FALLBACKS, OF_A_MINIMUM
from gdviz.narration.evidence import Evidence
from gdviz.narration.languages import Language, language
from gdviz.narration.model_facts import ModelFacts
from gdviz.narration.notation import FunctionNotation, Notation
from gdviz.narration.ranking import winner
from gdviz.narration.symbols import Symbols
from gdviz.narration.topics import BRIEF_ENDINGS, COMPARISONS, ENDINGS, FIRST_STEPS, HABITS, STRIDES
from gdviz.optim.rules import RULES
from gdviz.storyboard.beats import Beat

_NEAR = 0.14
"""The share of its way that a run has left when the camera closes in."""


@dataclass(frozen=True)
class Story:
    study: Study
    language: Language
    symbols: Symbols
    index: int = 0
    """The run that is spoken of."""
    is_of_one_run: bool = False

    @classmethod
    def of(cls, study: Study, settings: FigureSettings) -> "Story":
        return cls(study, language(settings.lang, settings.loss_name), Symbols.of(settings))

    @property
    def run(self) -> Run:
        return self.study.runs[self.index]

    @cached_property
    def notation(self) -> Notation:
        style = self.index if self.run.style is None else self.run.style
        kind = Notation if self.has_data else FunctionNotation
        return kind(self.run, self.language, self.symbols, style, alone=not self.compares)

    @cached_property
    def each(self) -> list["Story"]:
        """The story of each run."""
        return [replace(self, index=index, is_of_one_run=True) for index in range(len(self.study.runs))]

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.run)

    @cached_property
    def facts(self) -> ModelFacts:
        return ModelFacts(self.run)

    def holds(self, caption: str) -> bool:
        return caption not in CONDITIONS or bool(CONDITIONS[caption](self))

    def _first_true(self, captions: str) -> str | None:
        return next(filter(self.holds, captions.split()), None)

    def truthfully(self, caption: str) -> str:
        """The caption, or a plainer one if it is not true of this run."""
        if caption in FALLBACKS and not self.holds(caption):
            return self.truthfully(FALLBACKS[caption])
        is_unsure = caption in OF_A_MINIMUM and not self.run.objective.knows_its_lowest
        return OF_A_MINIMUM[caption] if is_unsure else caption

    def about(self, study: Study) -> "Story":
        return replace(self, study=study, index=0, is_of_one_run=False)

    @property
    def compares(self) -> bool:
        return self.study.compares

    @property
    def steps(self) -> int:
        return self.study.lead.trace.steps

    @property
    def has_data(self) -> bool:
        return self.run.problem.data is not None

    @property
    def starts_differ(self) -> bool:
        return len({tuple(run.trace.position[0]) for run in self.study.runs}) > 1

    @property
    def has_one_loss(self) -> bool:
        """Whether its runs have one degree and one penalty."""
        return len({run.problem.choice for run in self.study.runs}) == 1

    @property
    def is_a_bowl(self) -> bool:
        """Whether its loss is that of a fit, and has a known minimum for its picture to be built round."""
        return self.has_data and bool(self.run.objective.optima)

    @property
    def has_a_landscape(self) -> bool:
        """Whether its runs can be drawn on one curve or surface."""
        is_drawable = self.run.coordinates.dimensions <= 2 and self.run.trace.degree == 1
        return is_drawable and self.has_one_loss and (self.is_a_bowl or not self.has_data)

    @property
    def has_a_picture_of_the_fit(self) -> bool:
        """Whether its model can be drawn as a curve, or as a boundary in a plane."""
        model = self.run.problem.model
        return model.features == 1 or (model.features == 2 and model.classifies)

    @property
    def best_on_held_out_rows(self) -> int:
        """The run that ends with the lowest loss on them, or else the last."""
        return min(reversed(self.each), key=lambda each: each.facts.held_out_losses[-1:].sum()).index

    @property
    def start(self) -> str:
        if self.starts_differ:
            return "starts"
        return "start" if self.run.objective.optima else "start-plainly"

    @property
    def guess(self) -> str:
        return "guess-plainly" if self.compares else "guess"

    @property
    def beyond_the_minimum(self) -> Array:
        start = self.run.trace.position[0]
        return np.asarray(start + 1.4 * (self.run.objective.minimum - start))

    def conclusion(self, reveal: Set[str] = frozenset(), hide: Set[str] = frozenset()) -> Iterator[Beat]:
        """How the run ended; of several, how each one did and which did best."""
        if not self.compares:
            yield Beat(say=self.verdict, reveal=reveal, hide=hide, seconds=1.3)
            return
        for story in self.each:
            yield Beat(say=story.in_brief, run=story.index)
            if story.index == 0:
                yield Beat(reveal=reveal, hide=hide, seconds=1.3)
        yield from self.ranking()

    def ranking(self, *, by_loss: bool = False) -> Iterator[Beat]:
        """Names the run that did best, unless there is a tie."""
        if self.has_one_loss and (found := winner(self.each, by_loss=by_loss)):
            yield Beat(say=found[0], run=found[1])

    @property
    def ends_alike(self) -> bool:
        """Whether all the runs have read the same number of rows."""
        return len({run.trace.rows_seen.max(initial=0) for run in self.study.runs}) == 1

    @property
    def batch_kind(self) -> str:
        return f"kind-{self.run.batching.kind}"

    @property
    def stride(self) -> str:
        """How this run's η compares with what its landscape needs."""
        return self._first_true(STRIDES) or "stride-any"

    @property
    def in_brief(self) -> str:
        return self._first_true(BRIEF_ENDINGS) or "brief-ends"

    @property
    def ends_close(self) -> bool:
        return self.evidence.ends_close

    @property
    def reads_as_the_minimum(self) -> bool:
        """In the digits that are shown, which the teacher may have raised."""
        run, formats = self.run, self.notation.theta_formats
        ends = zip(formats, run.trace.theta[-1], run.coordinates.theta(run.goal), strict=True)
        is_alike = not self.symbols.digits or all(show(last) == show(best) for show, last, best in ends)
        return is_alike and self.evidence.exact_from is not None

    @property
    def loss_reads_otherwise(self) -> bool:
        """Whether the last loss differs from the first in the digits that are shown."""
        return len({self.notation.loss_format(loss) for loss in self.run.trace.loss[[0, -1]]}) > 1

    def first_steps(self, count: int) -> range:
        return range(1, min(count, self.run.trace.steps if self.is_of_one_run else self.steps) + 1)

    @cached_property
    def home_stretch(self) -> int | None:
        """The step from which a lone run stays so near the minimum that the camera has to close in."""
        run = self.run
        if self.compares or run.is_noisy or self.starts_at_minimum or run.trace.verdict == "diverging":
            return None
        if self.has_data and not self.is_a_bowl:
            return None
        away = np.abs(run.trace.position - run.goal)
        first = int(np.flatnonzero((away >= _NEAR * away.max(axis=0)).any(axis=1))[-1]) + 1
        first = max(first, 3)
        is_seen = first + 3 <= self.steps and (away[first:].max(axis=0) > 1e-3 * away.max(axis=0)).any()
        return first if is_seen else None

    @cached_property
    def on_the_floor(self) -> int:
        """The step from which there is hardly any height left to see the ball lose."""
        heights = self.run.trace.loss - self.run.objective.value(self.run.goal)
        high = np.flatnonzero(heights >= 0.03 * heights[0])
        if self.compares or not high.size:
            return self.steps
        return min(max(int(high[-1]) + 1, 3), self.home_stretch or self.steps)

    @property
    def shape(self) -> str:
        """What the model looks like."""
        return "line" if self.run.problem.model.features == 1 else "plane"

    @property
    def landscape(self) -> str:
        """What the loss looks like."""
        squared = self.run.objective.curvatures is not None
        if self.run.coordinates.dimensions == 1:
            return "parabola" if squared else "curve"
        return "bowl"

    @property
    def starts_at_minimum(self) -> bool:
        return self.run.starts_at_minimum

    @property
    def downhill(self) -> str:
        if self.starts_at_minimum and not self.starts_differ:
            return self.slope_sign
        if self.run.coordinates.dimensions > 1:
            return "arrow"
        return "slopes" if self.starts_differ else self.slope_sign

    @property
    def first_move(self) -> str | None:
        return None if self.starts_at_minimum else self._first_true("moves-right moves-left")

    @property
    def slope_sign(self) -> str:
        return self._first_true("no-way-down no-slope slope-negative slope-positive") or "slopes-cancel"

    @property
    def any_jumps(self) -> bool:
        """Whether the slope would flicker if it were drawn through all the steps."""
        return self.compares or self.run.is_noisy or self.jumps

    @property
    def jumps(self) -> bool:
        """Whether most steps overshoot."""
        return self.evidence.jumps

    @property
    def first_step(self) -> str | None:
        if not self.evidence.count or self.starts_at_minimum or self.compares or self.run.is_noisy:
            return None
        return self._first_true(FIRST_STEPS)

    @property
    def rule(self) -> str | None:
        if not self.steps:
            return None
        if "optimizer" in self.run.known_by:
            return "rules-differ"
        if not self.run.is_plain:
            return self.idea
        if any(run.is_noisy for run in self.study.runs):
            return "rule-batches"
        return "rule-slope" if self.run.coordinates.dimensions == 1 else "rule-gradient"

    @property
    def idea(self) -> str:
        """What this run's rule does."""
        rule = self.run.rule
        return f"idea-{rule.name}" if self.run.is_recorded or type(rule) in RULES.values() else "idea-own"

    def plainly(self, caption: str) -> str | None:
        """A caption that holds of plain descent, or else what holds of the rule in use."""
        return caption if all(run.is_plain for run in self.study.runs) else self.rule

    @property
    def habit(self) -> str | None:
        if self.compares:
            return self._first_true(COMPARISONS)
        return self.habit_alone

    @cached_property
    def habit_alone(self) -> str | None:
        """What this run's steps have in common."""
        return None if self.evidence.count < 2 or self.starts_at_minimum else self._first_true(HABITS)

    @property
    def fitting(self) -> str | None:
        """The `habit`, worded as what the line or the plane does."""
        if self.habit in ("shrinking", "falling"):
            return f"tilting-{self.shape}"
        if self.habit in ("zigzagging", "bouncing") and self.jumps:
            return f"swinging-{self.shape}"
        return f"flailing-{self.shape}" if self.habit == "climbing" else self.habit

    @property
    def side_of_limit(self) -> str:
        limit = self.run.trace.eta_limit
        if limit is None:
            return "no-limit"
        if abs(self.run.eta / limit - 1) < 1e-9:
            return "at-limit"
        return "above-limit" if self.run.eta > limit else "below-limit"

    @property
    def ends_near_the_data(self) -> bool:
        objective = self.run.objective
        return any(
            run.trace.loss[-1] <= 3 * max(objective.baseline, objective.least) for run in self.study.runs
        )

    @property
    def limit(self) -> str | None:
        if self.run.trace.eta_limit is None or not all(run.is_plain for run in self.study.runs):
            return "no-limit" if self.run.objective.has_bounded_slope and not self.evidence.rises else None
        if any(run.is_noisy for run in self.study.runs):
            return "limit-batches"
        is_scheduled = any(not run.trace.has_constant_eta for run in self.study.runs)
        return "limit" if self.run.coordinates.dimensions == 1 or is_scheduled else "limit-steepest"

    @property
    def verdict(self) -> str:
        return self._first_true(ENDINGS) or "ends"
