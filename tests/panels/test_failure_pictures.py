"""The pictures of the model scenes show what their captions tell."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import clips_of, labels, panels_at, words

from gdviz.graphics.labels import points_along
from gdviz.graphics.marks import Dots, Fill, Stroke
from gdviz.panels.charts.history import LossByStep
from gdviz.panels.models.curve import FittedCurve
from gdviz.panels.models.decision_map import DecisionMap
from gdviz.panels.models.penalty_map import PenaltyMap
from gdviz.panels.models.predicted_and_true import PredictedAndTrue

TABLES = Path(__file__).parents[1] / "samples/models"


@pytest.fixture(autouse=True)
def tables(scratch_folder):
    shutil.copytree(TABLES, ".", dirs_exist_ok=True)


def texts_at(frames, beat):
    return {str(mark.text) for _, mark in labels(frames, frames.moves[beat][-1])}


def test_beside_the_validation_loss_the_training_loss_has_no_penalty(thumbnail):
    frames = thumbnail("logistic", l2=0.05, validation=0.3)
    (chart,) = (
        each for each in panels_at(frames, frames.moves["conclusion"][-1]) if isinstance(each, LossByStep)
    )
    run = chart.run
    scores = run.trace.theta[-1, 0] + run.data.x @ run.trace.theta[-1, 1:]
    bare = np.logaddexp(0, (1 - 2 * run.data.y) * scores).mean()
    assert chart.series(chart.stage.run_views[0])[-1] == pytest.approx(bare)


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "given", [{"data": "many-columns.csv"}, {"data": "cat30.csv", "x": ["district", "area"]}]
)
def test_the_largest_weights_that_survive_have_their_columns_names(given):
    (frames,) = clips_of("penalty", **given, size="320x180", fps=2)
    trace = frames.scene.story_of("l1").each[-1].run.trace
    weights = frames.scene.story_of("l1").each[-1].facts.last_weights
    shown = " ".join(words(frames))
    largest = [trace.parameters[1 + index] for index in np.argsort(-np.abs(weights))[:8] if weights[index]]
    assert largest
    assert [name for name in largest if name.rpartition("=")[2] not in shown] == []


def test_a_run_that_overfits_among_several_has_its_validation_loss_drawn(thumbnail):
    frames = thumbnail("logistic", degree=[1, 6], validation=0.3)
    best = frames.scene.story.failed.facts.best_step
    assert {"validation", "training", f"step {best}"} <= texts_at(frames, "on-new-examples")

    def legend(beat):
        marks = (mark for _, mark in labels(frames, frames.moves[beat][-1]))
        return [mark.opacity == 1 for mark in marks if "degree" in str(mark.text)][-2:]

    assert (legend("on-new-examples"), legend("predict")) == ([False, True], [True, False])


def test_a_penalized_classifier_shows_the_formula_of_its_loss(thumbnail):
    frames = thumbnail("logistic", l2=0.05)
    assert any("Σ" in text or "Sigma" in text for text in texts_at(frames, "with-a-penalty"))


def test_a_run_that_looks_level_shows_how_far_it_has_to_go(thumbnail):
    given = {"scale": "standard", "degree": [1, 10], "optimizer": "adam", "eta": 0.1, "steps": 1000}
    frames = thumbnail("curve", data="growth-by-year.csv", **given)
    assert {"always guessing", "it could get down to here"} <= texts_at(frames, "failure")


def test_a_run_that_stays_above_guessing_has_that_level_on_its_chart(thumbnail):
    frames = thumbnail("network", data="tiny-slope.csv", eta=0.1, batch_size=4)
    assert "always guessing" in texts_at(frames, "cure")


def test_a_field_of_one_colour_says_so(thumbnail):
    note = "about the same probability everywhere"
    assert note in texts_at(thumbnail("network", l2=0.1), "failure")
    assert note not in texts_at(thumbnail("network"), "conclusion")


def test_the_band_of_a_typical_miss_ends_with_the_rows(thumbnail):
    frames = thumbnail("curve", data="rents-lucky-split.csv", predict=500)
    (fit,) = (
        each for each in panels_at(frames, frames.moves["typical-miss"][-1]) if isinstance(each, FittedCurve)
    )
    (band,) = (each for mark in fit.marks for each in getattr(mark, "marks", ()) if isinstance(each, Fill))
    assert (
        fit.axes.place(140.0, 0.0)[0] < np.vstack(band.outlines)[:, 0].max() < fit.axes.place(160.0, 0.0)[0]
    )


def test_a_failure_has_its_picture(thumbnail):
    frames = thumbnail("network", l2=0.1)
    assert "always guessing" in [str(mark.text) for _, mark in labels(frames, frames.moves["cure"][-1])]
    frames = thumbnail("network", data="xor4.csv", hidden=3, activation="relu", eta=5)
    marks = [mark for panel in panels_at(frames, frames.moves["failure"][-1]) for mark in panel.marks]
    rings, arms, flat_parts = (len(mark.lines) for mark in marks if getattr(mark, "role", "") == "residual")
    assert (rings, arms, flat_parts) == (3, 12, 1)


def test_the_rare_cases_that_are_missed_are_ringed(thumbnail):
    frames = thumbnail("logistic", data="rare.csv")
    marks = [mark for panel in panels_at(frames, frames.moves["cure"][-1]) for mark in panel.marks]
    assert [len(mark.lines) for mark in marks if getattr(mark, "closed", False)] == [2]


def test_another_threshold_finds_the_rare_cases_that_its_caption_counts(thumbnail):
    frames = thumbnail("logistic", data="rare-fraud.csv")
    run = frames.scene.story.run
    x, y, theta = run.data.x, run.data.y, run.trace.theta[-1]
    picked = theta[0] + x @ theta[1:] >= np.log(0.03 / 0.97)
    assert (picked[y == 1].sum(), y.sum(), picked[y == 0].sum()) == (10, 12, 63)
    end = frames.moves["other-threshold"][-1]
    marks = [mark for panel in panels_at(frames, end) for mark in panel.marks]
    assert [len(mark.lines) for mark in marks if getattr(mark, "closed", False)] == [2]
    assert not any("accuracy" in str(mark.text) for _, mark in labels(frames, end))


@pytest.mark.parametrize(
    ("scene", "given", "beat", "words"),
    [
        ("logistic", {"data": "rare.csv"}, "failure", "○ missed"),
        ("curve", {"data": "signal.csv", "degree": [1, 3]}, "best-degree-run-1", "always guessing"),
        ("backprop", {}, "nudge", "+0.1"),
        ("backprop", {}, "nudge", r"\Delta L = +0.008"),
        ("backprop", {"data": "houses.csv"}, "row-all-slopes", r"\partial L/\partial w_{11} = −0.0128"),
        ("logistic", {"data": "buyers.csv", "y": "bought", "eta": 0.01}, "score", "× 3"),
        ("network", {"data": "many-columns.csv", "steps": 20}, "question", "examples: 30"),
        ("network", {"l2": 0.1}, "with-a-penalty", r"L = log-loss + \lambda\,\Sigma\,\theta^2"),
        ("penalty", {}, "l2-weight-sizes", "2,254"),
        ("penalty", {}, "circle-two-weights", "×: least error"),
    ],
)
def test_a_picture_names_what_its_caption_speaks_of(scene, given, beat, words, thumbnail):
    frames = thumbnail(scene, **given)
    assert words in [str(mark.text) for _, mark in labels(frames, frames.moves[beat][-1])]


def test_a_cost_that_is_too_high_to_draw_is_named(thumbnail):
    frames = thumbnail("logistic", data="buyers.csv", y="bought", eta=0.01)
    shown = [str(mark.text) for _, mark in labels(frames, frames.moves["descent"][0])]
    assert "off the chart" in shown


def test_a_classifier_that_scores_all_alike_has_no_boundary_drawn(thumbnail):
    frames = thumbnail("network", data="xor4.csv")

    def boundaries(frame):
        (panel,) = (each for each in panels_at(frames, frame) if isinstance(each, DecisionMap))
        drawn = [mark for each in panel.marks for mark in getattr(each, "marks", [])]
        return [mark for mark in drawn if getattr(mark, "role", "") == "parameter" and mark.opacity]

    assert not boundaries(frames.moves["line-no-line"][-1])
    assert boundaries(frames.moves["network-accuracy"][-1])


@pytest.mark.parametrize(("table", "is_counted"), [("same-spot.csv", True), ("o-rings.csv", False)])
def test_examples_on_one_spot_are_counted_only_where_there_is_room(thumbnail, table, is_counted):
    frames = thumbnail("logistic", data=table)
    marks = [mark for _, mark in labels(frames, frames.moves["two-classes"][-1])]
    assert any(mark.halo and str(mark.text).isdigit() for mark in marks) == is_counted


def test_the_choice_of_a_strength_shows_the_losses_of_every_one(thumbnail):
    frames = thumbnail("penalty")
    shown = texts_at(frames, "l2-too-much-run-3")
    assert {"0.0223", "0.947", "0.106", "0.103", "1.10", "1.09"} <= shown


def test_the_map_goes_back_to_the_strength_that_has_not_converged(thumbnail):
    frames = thumbnail("penalty", data="dose-response.csv", l2=[0.01, 1, 100], steps=50)
    shown = texts_at(frames, "circle-unconverged")
    assert r"\lambda = 0.01" in shown and r"\lambda = 100" not in shown


def test_a_key_explains_the_hollow_markers(thumbnail):
    frames = thumbnail("logistic", validation=0.3)
    assert "△ ○ validation" in texts_at(frames, "accuracy")


def test_the_first_circle_is_whole_under_a_weak_penalty(thumbnail):
    frames = thumbnail("penalty", l2=[0.001, 1])
    (panel,) = (
        each for each in panels_at(frames, frames.moves["circle"][-1]) if isinstance(each, PenaltyMap)
    )
    marks = [mark for each in panel.marks for mark in getattr(each, "marks", [])]
    (circle,) = (mark.lines[0] for mark in marks if getattr(mark, "closed", False) and mark.role == "penalty")
    assert panel.axes.plot.holds(circle).all()


def test_another_threshold_moves_the_boundary_and_leaves_the_probabilities(thumbnail):
    frames = thumbnail("logistic", data="fraud-sums.csv")

    def field(beat):
        marks = (mark for panel in panels_at(frames, frames.beats[beat][-1]) for mark in panel.marks)
        inner = [mark for each in marks for mark in getattr(each, "marks", [])]
        return inner[0].pixels, sum(map(len, inner[-1].lines))

    (before, no_line), (after, line) = field("accuracy"), field("other-threshold")
    assert (before == after).all() and line > 50 > no_line


def test_the_two_pulls_are_equal_and_opposite_where_they_balance(thumbnail):
    frames = thumbnail("penalty")
    frame = frames.beats["circle-touches"][-1]
    (panel,) = (each for each in panels_at(frames, frame) if isinstance(each, PenaltyMap))
    marks = [mark for each in panel.marks for mark in getattr(each, "marks", [])]
    error, penalty = (np.diff(mark.lines[0], axis=0)[0] for mark in marks if getattr(mark, "width", 0) == 8)
    assert np.hypot(*error) > 60 and np.allclose(error, -penalty, atol=3)


def test_the_names_on_a_chart_of_losses_keep_clear_of_its_curves(thumbnail):
    frames = thumbnail("network", validation=0.3, steps=20, batch_size=8, lang="es")
    frame = frames.moves["cure"][-1]
    (chart,) = (each for each in panels_at(frames, frame) if isinstance(each, LossByStep))
    strokes = [mark for each in chart.marks for mark in getattr(each, "marks", [])]
    curves = points_along([line for stroke in strokes for line in stroke.lines])
    names = {
        str(mark.text): mark.box for panel, mark in labels(frames, frame) if panel is chart and mark.halo
    }
    assert set(names) == {"solo adivinar", "validación", "entrenamiento"}
    assert len(curves) and not any(box.holds(curves).any() for box in names.values())


def test_the_name_of_the_training_curve_stays_by_it_when_the_curves_are_far_apart(thumbnail):
    frames = thumbnail("curve")
    shown = labels(frames, frames.moves["overfits-run-2"][-1])
    names = {str(mark.text): mark for panel, mark in shown if isinstance(panel, LossByStep)}
    assert names["training"].baseline > names["validation"].baseline + 150


def test_early_stopping_shows_the_curve_of_its_step_and_no_numbers_of_the_last(thumbnail):
    shown = texts_at(thumbnail("curve"), "early-stopping")
    assert "step 17" in shown and not any("0.0223" in text for text in shown)


@pytest.mark.parametrize(
    ("settings", "beat", "strength"),
    [
        ({"steps": 30}, "failed-run", 0),
        ({"steps": 30}, "cure", 0),
        ({"l1": 0.01, "eta": 1}, "l1-zeros-run-1", 0),
    ],
)
def test_a_swept_picture_is_of_the_run_that_failed(thumbnail, settings, beat, strength):
    assert rf"\lambda = {strength}" in texts_at(thumbnail("penalty", **settings), beat)


@pytest.mark.parametrize(("scene", "first"), [("network", "line-try-boundary"), ("logistic", "two-classes")])
def test_the_validation_set_is_not_shown_before_it_is_introduced(thumbnail, scene, first):
    frames = thumbnail(scene, validation=0.3)
    assert not any("validation" in text for text in texts_at(frames, first))
    assert "△ ○ validation" in texts_at(frames, "validation-set")


def test_a_tiny_new_loss_fits_in_its_box(thumbnail):
    frames = thumbnail("backprop", eta=20)
    shown = labels(frames, frames.moves["row-improves"][-1])
    ((panel, mark),) = ((panel, mark) for panel, mark in shown if str(mark.text).startswith("L = 1.59"))
    assert panel.box.margin(mark.box) > 0


def test_the_curve_of_a_crushing_penalty_is_not_dimmed(thumbnail):
    frames = thumbnail("penalty", data="flat-prices.csv", y="price", l2=1000)
    panels = panels_at(frames, frames.moves["failure"][-1])
    marks = [mark for panel in panels for each in panel.marks for mark in getattr(each, "marks", [])]
    assert [mark.opacity for mark in marks if getattr(mark, "role", "") == "parameter"] == [1]


def test_the_axes_of_a_curve_reach_a_prediction_beyond_the_data(thumbnail):
    frames = thumbnail("curve", data="world.csv", predict=2050)
    (fit,) = (
        each for each in panels_at(frames, frames.moves["predict"][-1]) if isinstance(each, FittedCurve)
    )
    assert fit.axes.y.high > 10.7


@pytest.mark.parametrize(
    ("scene", "given"), [("penalty", {}), ("penalty", {"l1": [0.1, 2]}), ("network", {"steps": 20})]
)
def test_a_wide_table_shows_its_validation_set_as_dots(scene, given, thumbnail):
    frames = thumbnail(scene, data="many-columns.csv", validation=0.3, **given)
    panels = panels_at(frames, end := frames.beats["validation-set"][-1])
    marks = [mark for panel in panels for mark in panel.marks]
    training, validation = (mark.centres for mark in marks if isinstance(mark, Dots) and mark.opacity)
    assert (len(training), len(validation)) == (21, 9) and training[:, 0].max() < validation[:, 0].min()
    assert {"training: 21", "validation: 9"} <= {str(mark.text) for _, mark in labels(frames, end)}


def test_the_first_circle_ends_clear_of_the_best_fit(thumbnail):
    circle = thumbnail("penalty", data="many-columns.csv").scene.story_of("circle")
    assert 0.2 < circle.run.trace.l2 < 0.5  # Standardized weights that are unrelated shrink by λ / (1 + λ).


def test_a_network_of_several_features_plots_the_true_values_against_its_predictions(thumbnail):
    frames = thumbnail("network", data="a-times-b.csv")
    end = frames.moves["predicted-and-true"][-1]
    (panel,) = (each for each in panels_at(frames, end) if isinstance(each, PredictedAndTrue))
    drawn = np.vstack([mark.centres for mark in panel.marks if isinstance(mark, Dots) and mark.opacity])
    run = panel.run
    wanted = panel.axes.place(run.problem.model.predict(run.trace.position[-1], run.data.x), run.data.y)
    assert np.allclose(np.sort(drawn, axis=0), np.sort(wanted, axis=0))


def test_the_close_up_of_a_corner_keeps_the_least_error_in_view(thumbnail):
    frames = thumbnail("penalty", data="many-columns.csv")
    end = frames.moves["diamond-corner-zero-run-2"][-1]
    (panel,) = (each for each in panels_at(frames, end) if isinstance(each, PenaltyMap))
    (cross,) = (mark for mark in panel.marks if isinstance(mark, Stroke) and mark.role == "text")
    assert cross.opacity == 1
