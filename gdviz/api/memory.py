"""Runs and scenes that have been worked out, for as long as the files that they read stay as they are."""

from dataclasses import dataclass, field
from typing import NamedTuple

from gdviz.api.clips import Staged, stage_request
from gdviz.config.resolver import Request
from gdviz.experiments.experiment import run_experiment
from gdviz.experiments.inputs import Inputs
from gdviz.experiments.study import Study
from gdviz.reporting import Tell, ignore


class _Scene(NamedTuple):
    request: Request
    study: Study
    staged: Staged | None = None


@dataclass
class Memory:
    """A lesson's scenes share it, and so do the states of a file that is being previewed."""

    inputs: Inputs = field(default_factory=Inputs)
    _scenes: list[_Scene] = field(default_factory=list)
    _earlier: list[_Scene] = field(default_factory=list)

    def _like(self, request: Request) -> list[_Scene]:
        def source(each: Request) -> object:
            return each.info.name, each.recipe.derived, each.recipe.kept, each.columns

        known = [] if request.info.own_class else [*self._scenes, *self._earlier]
        return [
            each
            for each in known
            if source(each.request) == source(request) and not each.request.info.own_class
        ]

    def run(self, request: Request, tell: Tell = ignore) -> tuple[Request, Study]:
        earlier = [each.study for each in self._like(request)]
        request, study = run_experiment(request, self.inputs, tell, earlier=earlier)
        self._scenes.append(_Scene(request, study))
        return request, study

    def stage(self, request: Request, study: Study) -> Staged:
        def asked(each: Request) -> object:
            return each.settings, each.given, each.recipe.edits, each.ignored, each.notes

        same = (each for each in self._like(request) if each.staged and each.study.runs is study.runs)
        staged = next((each.staged for each in same if asked(each.request) == asked(request)), None)
        staged = staged or stage_request(request, study, self.run)
        self._scenes.append(_Scene(request, study, staged))
        return staged

    def forget_the_unused(self) -> None:
        """Those that have not been asked for since this was last called."""
        self._earlier, self._scenes = self._scenes, []
