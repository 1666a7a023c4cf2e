"""All the facts of a run, with those that compare it to the other runs of its study."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gdviz.config.names import MADE_UP_DATA
from gdviz.experiments.study import Study
from gdviz.facts.answer import Answer
from gdviz.facts.backpropagation import Backpropagation
from gdviz.facts.candidates import Candidates
from gdviz.facts.choosing import ChoiceFacts
from gdviz.facts.classes import Classes
from gdviz.facts.digits import Formats
from gdviz.facts.endings import EndFacts
from gdviz.facts.images import Images
from gdviz.facts.nudge import Nudge
from gdviz.facts.training import Training


@dataclass(frozen=True, eq=False)
class Facts(EndFacts, ChoiceFacts):
    """What a line's condition is given."""

    study: Study
    index: int
    each: list["Facts"] = field(repr=False)
    """The facts of every run of the study."""

    @classmethod
    def of(cls, study: Study, digits: int | None) -> "Facts":
        """Those of the study's first run."""
        each: list[Facts] = []
        each += [
            cls(run, Formats(run, digits, "."), study, index, each) for index, run in enumerate(study.runs)
        ]
        return each[0]

    @cached_property
    def candidates(self) -> Candidates:
        return Candidates(self.run, bool(self.study.settings.start))

    @cached_property
    def answer(self) -> Answer:
        return Answer(self.run, getattr(self.study.settings, "predict", None))

    @cached_property
    def classes(self) -> Classes:
        return Classes(self.run)

    @cached_property
    def images(self) -> Images:
        return Images(self.run)

    @cached_property
    def training(self) -> Training:
        """Only a run on a slice has these."""
        return Training(self.run)

    @cached_property
    def nudge(self) -> Nudge:
        return Nudge(self.run)

    @property
    def has_a_subject(self) -> bool:
        """Whether its data is about something, unlike the made-up x and y of the scenes' defaults."""
        return self.has_data and bool(self.run.data.subject or self.study.settings.data not in MADE_UP_DATA)

    @cached_property
    def backpropagation(self) -> Backpropagation:
        return Backpropagation(self.run)

    # What the runs have in common

    @property
    def compares(self) -> bool:
        return self.study.compares

    @property
    def starts_differ(self) -> bool:
        return len({tuple(run.trace.position[0]) for run in self.study.runs}) > 1

    @property
    def rules_differ(self) -> bool:
        return "optimizer" in self.run.known_by

    @property
    def has_one_loss(self) -> bool:
        """Whether the runs have one degree and one penalty, or lie over one slice."""
        problems = [run.problem for run in self.study.runs]
        return len({each.recording.slice if each.recording else each.choice for each in problems}) == 1

    @property
    def needs_validation(self) -> bool:
        """Its runs are of several models that have learnt, and no rows are held out to choose by."""
        if self.has_one_loss or self.losses_differ or self.run.trace.held_out:
            return False
        return sum(not each.diagnosis.failure for each in self.each) > 1

    @property
    def losses_differ(self) -> bool:
        """Whether the runs are measured by different losses, whose values cannot be compared."""
        return len({run.trace.metric_name.partition("+")[0] for run in self.study.runs}) > 1

    @property
    def run_that_an_outlier_pulls(self) -> int | None:
        """A squared loss's, if its fit lies clearly nearer an outlier than that of MAE or Huber does."""
        by_kind = {each.run.trace.loss_name in ("mae", "huber"): each for each in self.each}
        if self.run.known_by != ("loss",) or len(by_kind) < 2:
            return None
        if not all(each.answer.is_of_a_good_fit and each.has_finished for each in by_kind.values()):
            return None
        data = self.run.data
        squared, robust = (np.abs(data.y - by_kind[kind].answer.predict(data.x)) for kind in (False, True))
        row = robust.argmax()
        is_pulled = 2 * robust[row] ** 2 > robust @ robust and robust[row] - squared[row] > np.median(robust)
        return by_kind[False].index if is_pulled and len(robust) > 4 else None

    @property
    def all_are_plain(self) -> bool:
        return all(run.is_plain for run in self.study.runs)

    @property
    def any_is_noisy(self) -> bool:
        return any(run.is_noisy for run in self.study.runs)

    @property
    def all_arrive(self) -> bool:
        return all(each.arrives for each in self.each)

    @property
    def none_diverges(self) -> bool:
        return not any(each.diverges for each in self.each)

    @property
    def first_step_can_be_worked(self) -> bool:
        """Whether it is just η times the derivative, as one could check by hand."""
        run = self.run
        is_plain = run.is_plain and run.trace.has_constant_eta and not (run.is_noisy or run.trace.l1)
        return is_plain and bool(self.first_move) and (not self.compares or bool(run.letter))

    @property
    def has_a_limit(self) -> bool:
        """Whether a limit on η is known, and applies to every run's rule."""
        return self.run.trace.eta_limit is not None and self.all_are_plain

    @property
    def moves_by_rows(self) -> bool:
        """Whether the runs share a clock of rows read, and not of steps."""
        return self.study.by_rows

    @property
    def read_the_same_rows(self) -> bool:
        return len({run.trace.rows_seen.max(initial=0) for run in self.study.runs}) == 1

    @property
    def full_batch_lags(self) -> bool:
        """It is still on its way, where smaller batches have got close, at a constant η."""
        is_behind = any(each.is_on_its_way and not each.run.is_noisy for each in self.each)
        noisy = [each for each in self.each if each.run.is_noisy and each.run.trace.has_constant_eta]
        return is_behind and any(each.ends_close and each.jitters for each in noisy)

    @property
    def rank_of_eta(self) -> str:
        """Among runs that differ in η alone: "smallest", "largest" or "between". Otherwise empty."""
        etas = [run.eta for run in self.study.runs if self.run.known_by == ("eta",)]
        others = any(eta < self.run.eta for eta in etas), any(eta > self.run.eta for eta in etas)
        return {(False, True): "smallest", (True, False): "largest", (True, True): "between"}.get(others, "")

    @property
    def only_starts_elsewhere(self) -> bool:
        """It has the η of the run before it, and is told apart by its start."""
        is_alike = self.index > 0 and self.each[self.index - 1].run.eta == self.run.eta
        return is_alike and self.run.known_by == ("start",)

    @property
    def valleys_differ_by_start(self) -> bool:
        higher = [each.run for each in self.each if each.ends_in_another_valley and each.has_a_lower_valley]
        return any(
            run.eta == other.eta
            and run.rule == other.rule
            and (run.trace.position[0] != other.trace.position[0]).any()
            for run in higher
            for other in (each.run for each in self.each if each.arrives)
        )

    # Raw inputs in the first run, and standardized ones in the second

    @property
    def is_held_back_by_steep_sides(self) -> bool:
        (raw, standardized), limit = self.study.runs, self.run.trace.eta_limit
        long, short = (np.sqrt(run.problem.fit.model.condition) for run in self.study.runs)
        is_near_its_limit = limit is not None and limit / 3 < raw.eta < limit
        return bool(is_near_its_limit and raw.eta < standardized.eta and long > max(2 * short, 4))

    @property
    def end_on_the_same_fit(self) -> bool:
        """MAE and Huber can have a flat bottom, on which two runs stop at different fits."""
        first, second = (run.problem.fit.model.residuals(run.trace.position[-1]) for run in self.study.runs)
        return bool(np.abs(first - second).max() < 0.02 * np.abs(self.study.runs[0].data.y).max())

    # Which did best

    def winner(self, *, by_loss: bool = False) -> tuple[str, int] | None:
        """The reason, and the run. None wins in a tie, or if the best of them went wrong."""
        if not (self.compares and self.has_one_loss):
            return None
        runs = self.study.runs
        if any(each.meets_a_stopping_rule for each in self.each):
            stops = [each.run.trace.steps if each.meets_a_stopping_rule else None for each in self.each]
            return self._soonest("first-to-stop", stops)
        # The step from which a run that jitters stays near the minimum is a matter of luck.
        by_loss = by_loss or any(each.jitters for each in self.each)
        if not by_loss and any(run.arrival is not None for run in runs):
            arrivals = [run.arrival for run in runs]
            # A run that was given fewer steps might still have won.
            unfinished = [run.trace.steps if run.trace.verdict == "on-its-way" else None for run in runs]
            is_fair = min(self._times(arrivals)) <= min(self._times(unfinished))
            return self._soonest("first-there", arrivals) if is_fair else None
        if any(each.runs_off and not each.levels_off for each in self.each):
            exits = [
                each.run.objective.leaves(each.run.trace.position) if each.runs_off else None
                for each in self.each
            ]
            return self._soonest("first-out", exits)
        best, second = (self.each[index] for index in np.argsort([run.trace.loss[-1] for run in runs])[:2])
        low, high = best.run.trace.loss[-1], second.run.trace.loss[-1]
        # Runs that have settled at one height differ only by what is left of their rounding.
        are_level = best.has_settled and second.has_settled and not by_loss
        least_gap = (1e-3 if are_level else 1e-7) * best.run.objective.baseline
        is_tie = high - low < least_gap or best.formats.loss_format(low) == best.formats.loss_format(high)
        bounces = best.run.problem.is_a_richer_model and best.diagnosis.progress == "bounced"
        went_wrong = best.diverges or bounces or not best.ends_lower
        return None if went_wrong or is_tie else ("lowest-loss", best.index)

    def wins(self, reason: str) -> bool:
        return (reason, self.index) in (self.winner(), self.winner(by_loss=True))

    def _times(self, steps: Sequence[int | None]) -> list[float]:
        """A step of each run on the clock that they share. None is never."""
        return [
            np.inf if step is None else step * (run.batching.size if self.moves_by_rows else 1)
            for step, run in zip(steps, self.study.runs, strict=True)
        ]

    def _soonest(self, reason: str, steps: Sequence[int | None]) -> tuple[str, int] | None:
        times = self._times(steps)
        best, second = np.argsort(times)[:2]
        return (reason, int(best)) if 0 < times[best] < times[second] else None
