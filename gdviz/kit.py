"""What scenes are written with. Like the names in `gdviz` itself, these are public."""

from typing import Any

from gdviz.config.catalog import SceneInfo
from gdviz.config.derived import key_of
from gdviz.config.settings import FigureSettings, for_scene, validate
from gdviz.experiments.batches import JITTER_STEPS, jitter, one_row_at_a_time
from gdviz.experiments.comparisons import (
    against_plain_descent,
    from_both_sides,
    range_of_etas,
    raw_and_standardized,
    three_batch_sizes,
    three_strides,
)
from gdviz.experiments.rates import constant_against_schedule, stopping_rules
from gdviz.experiments.study import run_experiment
from gdviz.graphics.geometry import Box
from gdviz.graphics.theme import THEMES
from gdviz.narration.candidates import Candidates
from gdviz.narration.languages import language
from gdviz.narration.scaling import Scaled
from gdviz.narration.story import Story
from gdviz.panels import cards
from gdviz.panels.boards.four_parts import FourParts
from gdviz.panels.boards.tables import Residuals, Results, Variances
from gdviz.panels.boards.workings import Derivation, OneRow, Pseudocode
from gdviz.panels.charts.altimeter import Altimeter
from gdviz.panels.charts.history import EtaByStep, LossByStep
from gdviz.panels.charts.limit import EtaLimit
from gdviz.panels.charts.rows_in_use import RowsInUse
from gdviz.panels.charts.ruler import FeatureRuler
from gdviz.panels.fit.line import FittedLine, TouringLine
from gdviz.panels.fit.plane import FittedPlane, PlaneEdgeOn
from gdviz.panels.layout import Layout, Slot, column, grid, row
from gdviz.panels.loss.bowl import LossBowl
from gdviz.panels.loss.choosing import landscape_of
from gdviz.panels.loss.contour_map import CloseUpMap, ContourMap, JitterMap, TrueMap
from gdviz.panels.loss.parabola import LossParabola
from gdviz.panels.loss.partials import CutBowl, CutTerrain, FirstCut, GradientMap, SecondCut
from gdviz.panels.loss.rules import RuleInUse, StepMap
from gdviz.panels.loss.sweeps import AbsoluteSweep, SquaredSweep
from gdviz.panels.loss.terrain import Terrain
from gdviz.panels.panel import Panel
from gdviz.panels.stage import Stage
from gdviz.rendering.camera import PanelCamera
from gdviz.rendering.mobjects import PanelMobject
from gdviz.rendering.scene import DescentScene
from gdviz.storyboard.beats import Beat

__all__ = [
    "JITTER_STEPS",
    "AbsoluteSweep",
    "Altimeter",
    "Beat",
    "Candidates",
    "CloseUpMap",
    "ContourMap",
    "CutBowl",
    "CutTerrain",
    "Derivation",
    "DescentScene",
    "EtaByStep",
    "EtaLimit",
    "FeatureRuler",
    "FirstCut",
    "FittedLine",
    "FittedPlane",
    "FourParts",
    "GradientMap",
    "JitterMap",
    "Layout",
    "LossBowl",
    "LossByStep",
    "LossParabola",
    "OneRow",
    "PanelCamera",
    "PlaneEdgeOn",
    "Pseudocode",
    "Residuals",
    "Results",
    "RowsInUse",
    "RuleInUse",
    "Scaled",
    "SecondCut",
    "Slot",
    "SquaredSweep",
    "StepMap",
    "Story",
    "Terrain",
    "TouringLine",
    "TrueMap",
    "Variances",
    "against_plain_descent",
    "cards",
    "column",
    "constant_against_schedule",
    "from_both_sides",
    "grid",
    "jitter",
    "landscape_of",
    "one_row_at_a_time",
    "panel",
    "range_of_etas",
    "raw_and_standardized",
    "row",
    "stopping_rules",
    "three_batch_sizes",
    "three_strides",
]


def panel(kind: type[Panel], **settings: Any) -> PanelMobject:
    """A panel for a plain Manim scene whose camera is `PanelCamera`. The keywords are those of `plot`."""
    values = validate(settings, FigureSettings)
    info = SceneInfo(
        kind.__name__, parameters=kind.parameters, features=kind.features, needs_data=kind.needs_data
    )
    chosen = for_scene(values, info)
    story = Story(run_experiment(chosen, info), language(chosen.lang), chosen.symbol)
    box = Box(0, 0, *(chosen.size or (round(800 * kind.aspect), 800)))
    description = f"{kind.__name__} {key_of(chosen)} {sorted(values.items())}"
    return PanelMobject(kind(Stage(story, THEMES[chosen.theme], heights=chosen.heights), box), description)
