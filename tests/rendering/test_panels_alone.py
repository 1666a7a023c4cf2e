"""Every public panel as a mobject in a plain Manim scene."""

from pathlib import Path

import numpy as np
import pytest

from gdviz import GdvizError, kit
from gdviz.panels.tracked_state import TrackedState

PANELS = [
    kind
    for kind in map(vars(kit).get, kit.__all__)
    if isinstance(kind, type) and issubclass(kind, kit.Panel) and kind is not kit.Panel
]
each_panel = pytest.mark.parametrize("kind", PANELS, ids=lambda kind: kind.__name__)


def painted(mobject):
    camera = kit.PanelCamera(pixel_width=320, pixel_height=180)
    camera.capture_mobjects([mobject])
    return camera.pixel_array[..., :3]


@pytest.mark.exhaustive
@each_panel
def test_a_panel_draws_within_the_frame_and_reads_only_the_parts_that_it_declares(kind, monkeypatch):
    asked, shown = set(), TrackedState.shown
    monkeypatch.setattr(
        TrackedState, "shown", lambda state, part: asked.add(part.split(":")[0]) or shown(state, part)
    )
    mobject = kit.panel(kind).go_to(1.5)
    assert (painted(mobject) > 60).any(axis=-1).sum() > 80
    assert mobject.width < 14.2
    assert mobject.height < 8
    for part in kind.optional_parts:
        painted(mobject.reveal(part))
    assert asked <= {*kind.parts, *kind.optional_parts}
    for part in (*kind.parts, *kind.optional_parts):
        mobject.reveal(part, 0)
    assert not np.array_equal(painted(mobject), painted(kit.panel(kind).go_to(1.5)))


@each_panel
@pytest.mark.parametrize("given", [{"data": "houses.csv"}, {"function": "x^2"}, {"function": "x^2 + 3y^2"}])
def test_a_panel_draws_any_problem_or_says_why_it_cannot(kind, given, houses):
    try:
        assert painted(kit.panel(kind, **given)).any()
    except GdvizError as error:
        assert kind.__name__ in str(error)


def test_a_panel_keeps_the_usual_data_when_it_is_told_of_its_intercept():
    assert len(kit.panel(kit.ContourMap, intercept="learn").places.parameters(0, 0)) == 3


@each_panel
def test_the_manual_lists_a_panels_parts(kind):
    manual = (
        (Path(__file__).parents[2] / "docs/extending.md")
        .read_text("utf-8")
        .split("## Panels and their parts")[1]
    )
    (line,) = (line for line in manual.splitlines() if f"`{kind.__name__}`" in line)
    listed = [tuple(cell.split("`")[1::2]) for cell in line.split("|")[2:4]]
    assert listed == [kind.parts, kind.optional_parts]


@pytest.mark.exhaustive
@each_panel
def test_each_of_a_panels_main_parts_can_be_pointed_at(kind):
    mobject = kit.panel(kind).go_to(1)
    for part in kind.parts[:3] if kind is not kit.Results else ("table", "result-0"):
        assert 0 < mobject.places[part].width <= mobject.width


def test_a_part_is_told_from_those_that_stand_on_it():
    on = kit.panel(kit.FittedPlane).places
    dots = {
        part: sum(type(each).__name__ == "Circle" for each in on[part])
        for part in ("data", "model", "residuals")
    }
    assert (dots, len(on["residuals"])) == ({"data": 100, "model": 0, "residuals": 0}, 100)
