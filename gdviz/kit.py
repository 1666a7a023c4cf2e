"""What scenes are written with. Like the names in `gdviz` itself, these are public."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

from gdviz.config.catalog import SceneInfo
from gdviz.config.derived import key_of
from gdviz.config.recipes import Recipe
from gdviz.config.resolver import Request
from gdviz.config.settings import FigureSettings, validate
from gdviz.config.themes import theme_named
from gdviz.experiments import batches, capacity, comparisons, trainings
from gdviz.experiments.experiment import run_experiment
from gdviz.experiments.study import Study
from gdviz.graphics.fonts import using_font_of
from gdviz.graphics.geometry import Box
from gdviz.graphics.marks import Dots, Fill, Stroke
from gdviz.narration.prediction import Prediction
from gdviz.narration.story import Story
from gdviz.panels import cards
from gdviz.panels.boards.backpropagation import WeightSlopes, WeightSteps, WorkedSteps
from gdviz.panels.boards.derivations import Derivation, OneRow
from gdviz.panels.boards.four_parts import FourParts
from gdviz.panels.boards.one_parameter import Nudging, StepFactor
from gdviz.panels.boards.pseudocode import Pseudocode
from gdviz.panels.boards.tables import Degrees, Residuals, Results, Variances
from gdviz.panels.boards.working import Working
from gdviz.panels.charts.altimeter import Altimeter
from gdviz.panels.charts.history import EtaByStep, LossByStep
from gdviz.panels.charts.limit import EtaLimit
from gdviz.panels.charts.rows_in_use import RowsInUse
from gdviz.panels.charts.ruler import FeatureRuler
from gdviz.panels.charts.split import ValidationSplit
from gdviz.panels.classes.confusion import ConfusionMatrix
from gdviz.panels.classes.curves import ClassCurves
from gdviz.panels.classes.images import ImageGallery, OneImage, RightAnswers, WrongAnswers
from gdviz.panels.classes.network import ImageNetwork
from gdviz.panels.classes.sample import SampleRows
from gdviz.panels.classes.scores import ClassScores
from gdviz.panels.classes.weights import WeighedImage, WeightImages
from gdviz.panels.fit.line import FittedLine, TouringLine
from gdviz.panels.fit.plane import FittedPlane, PlaneEdgeOn
from gdviz.panels.introduction import standardizing_shots
from gdviz.panels.layout import Layout, Shots, Slot, column, grid, row
from gdviz.panels.loss.bowl import LossBowl
from gdviz.panels.loss.choosing import landscape_of
from gdviz.panels.loss.contour_map import CloseUpMap, ContourMap, JitterMap, TrueMap
from gdviz.panels.loss.parabola import LossParabola
from gdviz.panels.loss.partials import CutBowl, CutTerrain, FirstCut, GradientMap, SecondCut
from gdviz.panels.loss.rules import RuleInUse, StepMap
from gdviz.panels.loss.slice import LossSlice
from gdviz.panels.loss.stretching_bowl import StretchingBowl
from gdviz.panels.loss.sweeps import AbsoluteSweep, SquaredSweep
from gdviz.panels.loss.terrain import Terrain
from gdviz.panels.models.curve import FittedCurve, SweptCurve
from gdviz.panels.models.decision_map import DecisionMap, SweptMap
from gdviz.panels.models.network import NetworkDiagram
from gdviz.panels.models.penalty_map import PenaltyMap
from gdviz.panels.models.predicted_and_true import PredictedAndTrue
from gdviz.panels.models.probabilities import LogLossCurve, ScoreCurve
from gdviz.panels.models.strengths import Strengths
from gdviz.panels.models.weights import WeightBars
from gdviz.panels.models.worked_network import WorkedNetwork
from gdviz.panels.panel import Panel
from gdviz.panels.stage import Stage
from gdviz.rendering.camera import PanelCamera
from gdviz.rendering.mobjects import PanelMobject
from gdviz.rendering.outlines import MathText
from gdviz.rendering.scene import DescentScene
from gdviz.rendering.writing import ManimWriter
from gdviz.storyboard.beats import Beat
from gdviz.storyboard.camera import CameraMove
from gdviz.storyboard.lines import Line, Numbers, one_of

__all__ = [
    "AbsoluteSweep",
    "Altimeter",
    "Beat",
    "CameraMove",
    "ClassCurves",
    "ClassScores",
    "CloseUpMap",
    "ConfusionMatrix",
    "ContourMap",
    "CutBowl",
    "CutTerrain",
    "DecisionMap",
    "Degrees",
    "Derivation",
    "DescentScene",
    "Dots",
    "EtaByStep",
    "EtaLimit",
    "FeatureRuler",
    "Fill",
    "FirstCut",
    "FittedCurve",
    "FittedLine",
    "FittedPlane",
    "FourParts",
    "GradientMap",
    "ImageGallery",
    "ImageNetwork",
    "JitterMap",
    "Layout",
    "Line",
    "LogLossCurve",
    "LossBowl",
    "LossByStep",
    "LossParabola",
    "LossSlice",
    "MathText",
    "NetworkDiagram",
    "Nudging",
    "Numbers",
    "OneImage",
    "OneRow",
    "Panel",
    "PanelCamera",
    "PenaltyMap",
    "PlaneEdgeOn",
    "PredictedAndTrue",
    "Prediction",
    "Pseudocode",
    "Residuals",
    "Results",
    "RightAnswers",
    "RowsInUse",
    "RuleInUse",
    "SampleRows",
    "ScoreCurve",
    "Script",
    "SecondCut",
    "Shots",
    "Slot",
    "SquaredSweep",
    "StepFactor",
    "StepMap",
    "Story",
    "Strengths",
    "StretchingBowl",
    "Stroke",
    "SweptCurve",
    "SweptMap",
    "Terrain",
    "TouringLine",
    "TrueMap",
    "ValidationSplit",
    "Variances",
    "WeighedImage",
    "WeightBars",
    "WeightImages",
    "WeightSlopes",
    "WeightSteps",
    "WorkedNetwork",
    "WorkedSteps",
    "Working",
    "WrongAnswers",
    "against_plain_descent",
    "cards",
    "column",
    "constant_against_schedule",
    "from_both_sides",
    "grid",
    "growing_penalty",
    "jitter",
    "landscape_of",
    "on_a_slice",
    "one_of",
    "one_row_at_a_time",
    "panel",
    "range_of_degrees",
    "range_of_etas",
    "raw_and_standardized",
    "row",
    "standardizing_shots",
    "stopping_rules",
    "straight_boundary",
    "three_batch_sizes",
    "three_strides",
    "two_weights",
    "with_a_zigzag",
    "with_model",
]

Script = Iterator[Beat | Line]
"""What a scene's `script` returns."""


def _for_stories(compare: Callable[[Study], Study]) -> Callable[[Story], Story]:
    """Turn a comparison of studies into one of stories, which is what scenes hold."""
    return wraps(compare, assigned=("__name__", "__doc__"))(lambda story: story.about(compare(story.study)))


against_plain_descent = _for_stories(comparisons.against_plain_descent)
from_both_sides = _for_stories(comparisons.from_both_sides)
range_of_etas = _for_stories(comparisons.range_of_etas)
raw_and_standardized = _for_stories(comparisons.raw_and_standardized)
three_batch_sizes = _for_stories(comparisons.three_batch_sizes)
three_strides = _for_stories(comparisons.three_strides)
constant_against_schedule = _for_stories(comparisons.constant_against_schedule)
stopping_rules = _for_stories(comparisons.stopping_rules)
one_row_at_a_time = _for_stories(batches.one_row_at_a_time)
on_a_slice = _for_stories(trainings.on_a_slice)
range_of_degrees = _for_stories(capacity.range_of_degrees)


def _for_stories_or_none(compare: Callable[..., Study | None]) -> Callable[..., Story | None]:
    """The same, for a comparison that gives None where it has no runs to show."""

    def about(story: Story, *arguments: Any) -> Story | None:
        return story.about(found) if (found := compare(story.study, *arguments)) else None

    return wraps(compare, assigned=("__name__", "__doc__"))(about)


with_a_zigzag = _for_stories_or_none(comparisons.with_a_zigzag)
jitter = _for_stories_or_none(batches.jitter)
growing_penalty = _for_stories_or_none(capacity.growing_penalty)
two_weights = _for_stories_or_none(capacity.two_weights)
with_model = _for_stories_or_none(capacity.with_model)
straight_boundary = _for_stories_or_none(capacity.straight_boundary)


def panel(kind: type[Panel], **settings: Any) -> PanelMobject:
    """A panel for a plain Manim scene whose camera is `PanelCamera`. The keywords are those of `plot`."""
    values = validate(settings, FigureSettings)
    info = SceneInfo(
        kind.__name__,
        defaults={} if values.keys() & {"data", "function", "intercept", "path"} else kind.defaults,
        parameters=kind.parameters,
        features=kind.features,
        needs_data=kind.needs_data,
        models=kind.models,
        reads=kind.reads,
    )
    request, study = run_experiment(Request(info, Recipe(), values))
    chosen = request.settings
    story = Story.of(kind.comparisons(study), chosen)
    box = Box(0, 0, *(chosen.size or _usual_size(kind.aspect)))
    description = f"{kind.__name__} {key_of(chosen)} {sorted(values.items())}"
    with using_font_of(theme := theme_named(chosen.theme)):
        return PanelMobject(
            kind(Stage(story, theme, heights=chosen.heights, writer=ManimWriter()), box), description
        )


def _usual_size(aspect: float) -> tuple[int, int]:
    """In canvas units. It fits a frame of 1920 by 1080."""
    return min(round(800 * aspect), 1800), min(round(1800 / aspect), 800)
