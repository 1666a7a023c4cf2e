"""What scenes are written with. Like the names in `gdviz` itself, these are public."""

from typing import Any

from gdviz.catalog import SceneInfo
from gdviz.choices import key_of
from gdviz.experiment import perform
from gdviz.locales import language
from gdviz.scene import DescentScene
from gdviz.script import Beat
from gdviz.settings import FigureSettings, for_scene, sound
from gdviz.stories.batches import JITTER_STEPS, jitter, one_row_at_a_time
from gdviz.stories.candidates import Candidates
from gdviz.stories.casts import (
    against_plain_descent,
    from_both_sides,
    range_of_etas,
    raw_and_standardized,
    three_batch_sizes,
    three_strides,
)
from gdviz.stories.descent import Story
from gdviz.stories.rates import constant_against_schedule, stopping_rules
from gdviz.stories.scaling import Scaled
from gdviz.views import cards
from gdviz.views.altimeter import Altimeter
from gdviz.views.bowl import LossBowl
from gdviz.views.camera import PanelCamera
from gdviz.views.choosing import landscape_of
from gdviz.views.contour_map import CloseUpMap, ContourMap, JitterMap, TrueMap
from gdviz.views.four_parts import FourParts
from gdviz.views.geometry import Box
from gdviz.views.guest import Guest
from gdviz.views.history import EtaByStep, LossByStep
from gdviz.views.layout import Layout, Slot, column, grid, row
from gdviz.views.limit import EtaLimit
from gdviz.views.line import FittedLine, TouringLine
from gdviz.views.panel import Panel
from gdviz.views.parabola import LossParabola
from gdviz.views.partials import CutBowl, CutTerrain, FirstCut, GradientMap, SecondCut
from gdviz.views.plane import FittedPlane, PlaneEdgeOn
from gdviz.views.rows_in_use import RowsInUse
from gdviz.views.ruler import FeatureRuler
from gdviz.views.rules import RuleInUse, StepMap
from gdviz.views.stage import Stage
from gdviz.views.sweeps import AbsoluteSweep, SquaredSweep
from gdviz.views.tables import Residuals, Results, Variances
from gdviz.views.terrain import Terrain
from gdviz.views.theme import THEMES
from gdviz.views.workings import Derivation, OneRow, Pseudocode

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


def panel(kind: type[Panel], **settings: Any) -> Guest:
    """A panel for a plain Manim scene whose camera is `PanelCamera`. The keywords are those of `plot`."""
    values = sound(settings, FigureSettings)
    info = SceneInfo(
        kind.__name__, parameters=kind.parameters, features=kind.features, needs_data=kind.needs_data
    )
    chosen = for_scene(values, info)
    story = Story(perform(chosen, info), language(chosen.lang), chosen.symbol)
    box = Box(0, 0, *(chosen.size or (round(800 * kind.aspect), 800)))
    description = f"{kind.__name__} {key_of(chosen)} {sorted(values.items())}"
    return Guest(kind(Stage(story, THEMES[chosen.theme], heights=chosen.heights), box), description)
