"""Choosing how a model's features are scaled, where the user has left that to gdviz."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

from gdviz.arrays import Array
from gdviz.config.catalog import SceneInfo
from gdviz.config.derived import DerivedValues, key_of
from gdviz.config.settings import RunSettings
from gdviz.data.dataset import Dataset
from gdviz.experiments.models import ModelBuilder, ModelChoice
from gdviz.experiments.problem import BAD_CONDITION
from gdviz.optim.model import LinearModel
from gdviz.optim.network import Network, has_usual_size


def is_tuned_automatically(settings: RunSettings) -> bool:
    """A number for η and a start both mean something else in other coordinates."""
    is_tied = settings.start or settings.path or settings.eta_each
    return not is_tied and all(isinstance(eta, str) for eta in settings.eta)


def advice_on_another_eta(flag: str | None) -> str:
    """`flag` gives the coordinates that gdviz chose. It is None if no flag does just that."""
    advice = "To try another η in the same coordinates, render the clip again with --eta"
    return f"{advice}, or give --eta with {flag}." if flag else f"{advice}."


def standardizes_y(settings: RunSettings, data: Dataset, derived: DerivedValues) -> bool:
    """For a scene that shows its arithmetic, where the loss and η have to be those of the numbers shown."""
    may_scale = (is_tuned_automatically(settings) or derived.was_scaled) and settings.scale != "none"
    is_new = not (derived.holds_no_scaling and key_of(settings) in derived.earlier)
    wanted = "standard" if may_scale and is_new and data.y.std() and not has_usual_size(data.y) else "none"
    derived.keep(settings, "scale", scale := derived.recall(settings, "scale", "y") or wanted, "y")
    return bool(scale == "standard")


@dataclass(frozen=True)
class Scaling:
    """It builds a model in coordinates that suit it. Scaling never changes what is minimized."""

    builder: ModelBuilder
    derived: DerivedValues
    scene: SceneInfo

    def linear(self, notes: list[str]) -> LinearModel:
        builder, settings, choice = self.builder, self.builder.settings, self.builder.choice
        can_mix = choice.degree > 1 and not choice.terms and not choice.l1

        def choose() -> str:
            if can_mix and self._may_scale and settings.scale in (None, "standard"):
                return "orthogonal"
            if settings.scale or builder.data.start or not self._may_scale:
                return "none"
            return "standard" if self.derived.was_scaled or self._narrow_condition else "none"

        scale = self._chosen(choose, "powers" if can_mix else "features")
        if scale == "orthogonal":
            notes.append(
                "the powers of x are too alike to descend on, so the steps are in orthogonal mixtures of "
                f"them. θ is in the data's units. --scale none keeps them raw. {self._advice(scale)}"
            )
        elif scale == "standard":
            reason = "as they were in the clip"
            if condition := self._narrow_condition:
                reason = f"because the raw loss is a narrow valley (condition number {condition:.3g})"
            notes.append(
                f"standardized the features, {reason}. --scale none keeps them raw. {self._advice(scale)}"
            )
        return self._linear((settings.scale or "none") if scale == "none" else scale)

    def network(self, notes: list[str]) -> Network:
        builder, settings = self.builder, self.builder.settings

        def is_scaled(values: Array, part: str) -> bool:
            def choose() -> str:
                # --scale standard sees to the features alone, and leaves y open.
                is_open = settings.scale == "standard" and part == "y" and not self.derived.holds_no_scaling
                may_scale = self._may_scale and (settings.scale is None or is_open)
                return "standard" if may_scale and len(values) > 1 and not has_usual_size(values) else "none"

            return self._chosen(choose, part) == "standard"

        scales_x = is_scaled(builder.data.x, "features")
        scales_y = (
            builder.output.activation == "identity"
            and not self.scene.shows_arithmetic
            and is_scaled(builder.data.y, "y")
        )
        if scaled := " and ".join(
            name for name, does in (("the features", scales_x), ("y", scales_y)) if does
        ):
            advice = advice_on_another_eta(None) if scales_y else self._advice("standard")
            notes.append(f"standardized {scaled}, as a network needs. --scale none keeps them raw. {advice}")
        return builder.network(standardized=settings.scale == "standard" or scales_x, scales_output=scales_y)

    @cached_property
    def _linear(self) -> Callable[[str], LinearModel]:
        """A model keeps its factorization, which is slow on many rows."""
        return cache(self.builder.linear)

    @property
    def _may_scale(self) -> bool:
        """Once a clip has been scaled, the numbers that are given to it are in its coordinates."""
        settings, derived = self.builder.settings, self.derived
        was_left_raw = derived.holds_no_scaling and "adamw" in settings.optimizer
        return (is_tuned_automatically(settings) and not was_left_raw) or derived.was_scaled

    def _chosen(self, choose: Callable[[], str], what: str) -> str:
        """The recipe's choice, or a new one. "none" leaves the scaling as the settings have it."""
        settings, choice, derived = self.builder.settings, self.builder.choice, self.derived
        is_asked_for = choice == ModelChoice.of(settings, self.builder.data)
        part = what if is_asked_for else (what, tuple(choice))

        def kept_or_new() -> str:
            return str(derived.recall(settings, "scale", part) or choose())

        is_the_runs_own = is_asked_for and what != "y"
        scale = derived.value_for(settings, "scale", (), kept_or_new) if is_the_runs_own else kept_or_new()
        derived.keep(settings, "scale", scale, part)
        return scale

    @cached_property
    def _narrow_condition(self) -> float | None:
        """The raw loss's condition number, if it is a narrow valley that standardizing would widen."""
        raw, standard = (self.builder.condition(self._linear(scale)) for scale in ("none", "standard"))
        return raw if raw > max(BAD_CONDITION, 2 * standard) else None

    def _advice(self, scale: str) -> str:
        """With a penalty, giving --scale standard or taking it away changes which weights are counted."""
        settings, choice = self.builder.settings, self.builder.choice
        changes_the_loss = (choice.l1 or choice.l2) and "standard" in (scale, settings.scale)
        return advice_on_another_eta(None if changes_the_loss else f"--scale {scale}")
