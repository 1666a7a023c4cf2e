"""Over random tables and settings, the model scenes say only what NumPy and SciPy bear out.

The checks work from the table and θ alone. GDVIZ_DIAGNOSIS_CASES=3000 runs more than the usual few.
"""

import os
from functools import cached_property
from itertools import combinations_with_replacement, pairwise

import numpy as np
import pytest
from conftest import clips_of
from scipy.optimize import minimize
from scipy.spatial import KDTree
from scipy.special import expit, logit

from gdviz import GdvizError
from gdviz.facts.answer import Answer
from gdviz.languages.catalogue import english_entries
from gdviz.narration.shared.causes import CAUSE

CASES, GROUPS = int(os.environ.get("GDVIZ_DIAGNOSIS_CASES", "48")), 12
ACTIVATIONS = {"tanh": np.tanh, "sigmoid": expit, "relu": lambda sums: np.maximum(sums, 0)}


def random_case(seed):
    """A scene, its settings, and whether gdviz alone is to answer for how it trains."""
    random = np.random.default_rng(seed)

    def pick(*options):
        return options[random.integers(len(options))]

    scene = pick("curve", "penalty", "logistic", "logistic", "network", "backprop")
    classifies = scene == "logistic" or (
        scene != "curve" and random.random() < (0.25 if scene == "penalty" else 0.6)
    )
    features, rows = 1 if scene == "curve" else pick(1, 2, 2), pick(12, 30, 90)
    units = random.uniform(-1.7, 1.7, (rows, features))
    pattern = pick(
        units.sum(axis=1), np.sin(2 * units[:, 0]), (units**2).sum(axis=1), random.normal(size=rows)
    )
    y = (pattern - pattern.mean()) / pattern.std() + pick(0.02, 0.3, 1) * random.normal(size=rows)
    y = 1.0 * (y > np.quantile(y, pick(0.5, 0.5, 0.9))) if classifies else (y + pick(0, 5)) * pick(1, 1, 1e4)
    given = {"data": ((units + pick(0, 0, 4)) * pick(1, 1, 30, 1e4), y)}

    def sometimes(chance, name, *options):
        if random.random() < chance:
            given[name] = pick(*options)

    if scene in ("network", "backprop"):
        sometimes(0.6, "activation", "sigmoid", "relu")
        sometimes(0.3, "hidden", 1, 2, 3, *[[3, 2]] * (scene == "network"))
    elif classifies:
        given["model"] = "logistic"
        sometimes(0.4, "degree", 2, 4)
    if scene != "backprop":
        sometimes(0.3, "optimizer", "momentum", "nesterov", "rmsprop", "adam", "adagrad")
        sometimes(0.3, "validation", 0.2, 0.5)
    if is_left_to_gdviz := random.random() < 0.35:
        return scene, given, is_left_to_gdviz
    sometimes(0.6, "eta", 1e-4, 0.01, 0.3, 3, 40)
    sometimes(0.25, "steps", 1, 8, 60, 400)
    sometimes(0.15, "scale", "none", "standard")
    if scene != "backprop":
        sometimes(0.35, pick("l1", "l2"), 0.001, 0.05, 5)
        sometimes(0.12, "batch_size", 1, 5)
        sometimes(0.07, "optimizer", "adamw")
    return scene, given, is_left_to_gdviz


class Oracle:
    """One run's model, worked out again."""

    def __init__(self, run, others):
        self.run, self.trace, self.others = run, run.trace, [Oracle(other, ()) for other in others]
        self.classifies, self.x, self.y = bool(run.trace.classes), run.data.x, run.data.y
        self.held = run.problem.held_out and run.problem.held_out.data

    def layers(self, step):
        theta, first = self.trace.theta[step], 0
        for inputs, units in pairwise([self.x.shape[1], *self.trace.hidden, 1]):
            yield theta[first : (first := first + (inputs + 1) * units)].reshape(units, -1)

    def sums(self, x, step=-1):
        found = []
        for layer in self.layers(step):
            found.append(layer[:, 0] + x @ layer[:, 1:].T)
            x = ACTIVATIONS[self.trace.activation](found[-1])
        return found

    def outputs(self, x, step=-1):
        if self.trace.hidden:
            mean, spread = self.run.data.y_scale or (0, 1)
            return (self.sums(x, step)[-1][:, 0] - mean) / spread
        model = self.run.problem.model  # In the data's units, the terms of a high degree cancel.
        return model.fixed_part(x) + model.outputs(self.trace.position[step], model.inputs(x))

    def losses(self, outputs, y):
        return np.logaddexp(0, (1 - 2 * y) * outputs) if self.classifies else (y - outputs) ** 2

    def loss(self, step=-1):
        """As a share of the loss of guessing."""
        mean = self.y.mean()
        guess = np.log(mean / (1 - mean)) if self.classifies else mean
        return self.losses(self.outputs(self.x, step), self.y).mean() / self.losses(guess, self.y).mean()

    def validation(self, step=-1):
        return self.losses(self.outputs(self.held.x, step), self.held.y).mean()

    @cached_property
    def least(self):
        """Of a linear model with no penalty."""
        units = (self.x - self.x.mean(axis=0)) / self.x.std(axis=0)
        picks = (
            each for n in range(self.trace.degree + 1) for each in combinations_with_replacement(units.T, n)
        )
        terms = np.column_stack([np.prod([np.ones(len(units)), *each], axis=0) for each in picks])
        terms = np.linalg.qr(terms)[0] * len(terms) ** 0.5
        y = self.y if self.classifies else self.y / self.y.std()

        def least_with(columns):
            return minimize(lambda w: self.losses(columns @ w, y).mean(), np.zeros(columns.shape[1])).fun

        return least_with(terms) / least_with(terms[:, :1])

    @property
    def is_linear_and_free(self):
        return not (self.trace.hidden or self.trace.l1 or self.trace.l2)

    def is_barely_separable(self):
        is_long = self.classifies and self.is_linear_and_free and self.trace.steps > 10_000
        return is_long and self.least < 0.5 * self.loss()

    def has_converged(self):
        loss, scale = self.trace.loss, self.run.objective.baseline
        # Where classes can barely be separated, a long descent may level off far above the least.
        slack = 0.02 if not self.classifies else 0.3 if self.trace.steps < 2000 else 0.9
        is_near = not self.is_linear_and_free or self.loss() < 1.25 * self.least + slack
        is_always_right = self.classifies and ((self.outputs(self.x) > 0) == self.y).all()
        if self.is_linear_and_free and is_always_right and self.loss() <= 0.5:  # There is no minimum to near.
            return True
        return is_near and loss[-1] < min(loss[0] + 0.2 * scale, loss.min() + 0.4 * scale)

    def beats_guessing(self):
        if not self.classifies:
            return self.loss() < 0.951
        return np.mean((self.outputs(self.x) >= -1e-6) == self.y) > max(self.y.mean(), 1 - self.y.mean())

    def hardly_beats_guessing(self):
        if not self.classifies:
            return self.loss() > 0.949
        if self.trace.hidden and np.ptp(self.outputs(self.x)) < 0.011:
            return True
        return np.mean((self.outputs(self.x) >= -1e-6) != self.y) > 0.66 * min(
            self.y.mean(), 1 - self.y.mean()
        )

    def validates_as_a_guess_does(self):
        """In accuracy, or no better."""
        y = self.held.y
        if not (self.classifies and np.ptp(y)):
            return not np.ptp(y)
        return np.mean((self.outputs(self.held.x) > 0) == y) <= max(y.mean(), 1 - y.mean()) + 1e-12

    def is_above_the_minimum(self):
        """SciPy's search stalls where these runs do, so this scores the minimum that gdviz found."""
        model = self.run.problem.model
        best = self.losses(model.outputs(self.run.objective.minimum, model.design), self.y).mean()
        return self.losses(self.outputs(self.x), self.y).mean() > 1.01 * best

    def mistakes(self):
        return np.sum((self.outputs(self.x) > 0) != self.y)

    def mistakes_at_the_best_threshold(self):
        """As a share of those of guessing."""
        scores = self.outputs(self.x)
        fewest = min(np.sum((scores >= each) != self.y) for each in scores)
        return fewest / min(self.y.sum(), (1 - self.y).sum())

    def neighbours_miss_alike(self):
        misses = self.y - (expit(self.outputs(self.x)) if self.classifies else self.outputs(self.x))
        units = self.x / self.x.std(axis=0)
        nearest = KDTree(units).query(units, 2)[1][:, 1]
        return np.corrcoef(misses, misses[nearest])[0, 1] > 0.2

    def dead(self):
        return sum((sums <= 1e-9).all(axis=0).sum() for sums in self.sums(self.x)[:-1])

    def saturated(self):
        return sum(((np.abs(sums) > 1.8).mean(axis=0) >= 0.9).sum() for sums in self.sums(self.x)[:-1])

    def swing(self):
        heights = self.outputs(np.linspace(self.x.min(0), self.x.max(0), 1000))
        return np.ptp(np.append(heights, self.y))

    def is_clearly_under(self, other):
        return 1.01 * self.validation() < other.validation()

    def simpler(self):
        return [each for each in self.others if each.trace.degree < self.trace.degree]

    def rose(self):
        return self.validation() > 1.05 * self.validation(int(self.trace.validation_loss.argmin()))

    def all_have_converged(self):
        return all(each.has_converged() for each in (self, *self.others))


CHECKS = [
    (
        "levelled-off near-its-lowest brief-converged no-minimum no-minimum-partly brief-no-minimum "
        "underfits fits-closer zeros zeros-so-far no-zeros all-zeros crushed rare-class no-better "
        "no-better-in-loss held-out-holds",
        Oracle.has_converged,
    ),
    (
        "reshaping boundary-moves may-overfit predict predict-class predict-by some-units-dead",
        lambda o: o.has_converged() and (o.beats_guessing() or (o.trace.degree == 1 and not o.classifies)),
    ),
    (
        "crushed crushed-classifier rare-class classes-overlap no-better no-better-so-far no-gradient",
        Oracle.hardly_beats_guessing,
    ),
    ("fit-ends", lambda o: o.has_converged() or o.trace.optimizer == "adamw"),
    (
        "no-intercept no-intercept-in-accuracy",
        lambda o: o.hardly_beats_guessing() and o.run.coordinates.intercept == "none",
    ),
    ("slowed-by-the-schedule", lambda o: o.trace.schedule != "constant"),
    ("early-stopping", lambda o: o.trace.validation_loss.min() < np.mean((o.held.y - o.y.mean()) ** 2)),
    ("may-be-a-plateau", lambda o: o.trace.hidden and o.has_converged()),
    ("no-better-in-loss crushed-probabilities", lambda o: o.loss() > 0.949 and o.beats_guessing()),
    ("classes-overlap", lambda o: o.loss() < 0.991 and o.mistakes_at_the_best_threshold() >= 0.5),
    (
        "classes-overlap poor-threshold",
        lambda o: (
            np.mean((o.outputs(o.x) >= 0) != o.y) > 0.89 * min(o.y.mean(), 1 - o.y.mean())
            or np.ptp(o.outputs(o.x)) < 0.011
        ),
    ),
    ("poor-threshold", lambda o: o.hardly_beats_guessing() and o.mistakes_at_the_best_threshold() <= 0.5),
    ("cure-smaller-lambda", lambda o: o.trace.l1 or o.trace.l2),
    (
        "crushed",
        lambda o: (o.trace.l1 or o.trace.l2) and (o.trace.hidden or o.least < 0.95),
    ),
    ("other-threshold", lambda o: o.outputs(o.x)[o.y == 1].mean() > o.outputs(o.x)[o.y == 0].mean()),
    ("rare-class cure-threshold other-threshold-by-chance", lambda o: abs(o.y.mean() - 0.5) >= 0.299),
    (
        "levelled-off",
        lambda o: o.run.is_noisy or o.trace.loss[-1] > 0.9 * o.trace.loss[-1 - o.trace.steps // 10] - 1e-6,
    ),
    ("steps-too-short", lambda o: o.run.is_noisy or np.diff(o.trace.loss).max() <= 1e-6 * o.trace.loss[0]),
    ("no-gradient", lambda o: (o.trace.theta == o.trace.theta[0]).all()),
    ("no-gradient-at-zero", lambda o: not o.trace.position.any()),
    ("boundary-moves", lambda o: o.trace.loss.max() < 1.2 * o.trace.loss[0]),
    ("weights-learn", lambda o: np.ptp(o.trace.position, axis=0).all()),
    ("dead-units some-units-dead", lambda o: o.trace.activation == "relu" and o.dead()),
    ("saturated-units", lambda o: o.trace.activation != "relu" and o.saturated()),
    ("identical-units", lambda o: any(len(np.unique(each, axis=0)) < len(each) for each in o.layers(0))),
    (
        "steps-too-long too-large-for-raw-features too-large-for-raw-target cure-smaller-eta fit-bounces "
        "restless",
        lambda o: (np.diff(o.trace.loss) >= 0).any() or o.trace.outcome == "diverged",
    ),
    ("network-underfits chosen-underfits", lambda o: o.loss() > 0.49 and o.neighbours_miss_alike()),
    (
        "too-large-for-raw-features cure-standardize-powers",
        lambda o: np.abs(o.run.problem.model.design).max() > 5,
    ),
    (
        "cure-standardize",
        lambda o: np.abs(o.run.problem.model.design).max() > 5 or o.run.problem.model.x.std(0).min() < 0.05,
    ),
    ("too-large-for-raw-target cure-standardize-target", lambda o: np.abs(o.y).max() > 10),
    ("too-large-for-the-penalty", lambda o: o.trace.l2 and o.trace.loss.max() > o.trace.loss[0]),
    ("cure-outlier", lambda o: np.abs(o.y - o.y.mean()).max() > 2.4 * o.y.std()),
    (
        "validation-outliers",
        lambda o: (
            np.abs(o.held.y - o.y.mean()).max() > 0.5 * np.ptp(o.y)
            or np.abs(o.held.y - o.outputs(o.held.x)).max() > o.y.std()
        ),
    ),
    (
        "cure-validated-better-before",
        lambda o: o.validation() > o.validation(o.trace.validation_loss.argmin()),
    ),
    ("poor-probabilities", lambda o: o.validation() > 0.999 * o.losses(logit(o.y.mean()), o.held.y).mean()),
    ("gain-by-chance", lambda o: not o.held or len(o.held.y) < 5 or o.validates_as_a_guess_does()),
    ("gain-by-chance", lambda o: o.loss() > 0.49 or o.trace.hidden or o.trace.degree > 1),
    (
        "better-only-in-training cure-fitted-noise",
        lambda o: o.loss() < 0.96 and o.trace.validation_loss[-1] > o.trace.loss.min(),
    ),
    (
        "memorizes-early",
        lambda o: o.loss() < 0.51 and o.validation() > 1.5 * o.losses(o.outputs(o.x), o.y).mean(),
    ),
    ("cure-overfitting", lambda o: o.validation() > o.validation(int(o.trace.validation_loss.argmin()))),
    ("better-by-chance no-intercept-in-accuracy", lambda o: o.loss() < 0.96),
    ("cure-steps-and-lambda", lambda o: o.trace.l1 or o.trace.l2),
    (
        "decayed decay-holds-back cure-less-decay cure-compare-decay cure-steps-and-decay only-decay",
        lambda o: o.trace.optimizer == "adamw",
    ),
    (
        "unfinished cure-more-steps cure-steps-with-room-for-noise fit-unfinished",
        lambda o: not o.is_linear_and_free or o.run.is_noisy or o.loss() > 1.0001 * o.least,
    ),
    (
        "has-overfitted overfits-early cure-rare-and-overfitted held-out-rises held-out-ends-higher",
        Oracle.rose,
    ),
    (
        "held-out-rises",
        lambda o: (
            o.trace.l1
            or o.trace.l2
            or np.diff(np.log(o.trace.loss[o.trace.validation_loss.argmin() :])).max() < 0.3
        ),
    ),
    ("overfits", lambda o: o.rose() or any(other.is_clearly_under(o) for other in o.others)),
    (
        "best-degree best-degree-that-swings best-degree-of-few best-lambda",
        lambda o: o.all_have_converged() and all(map(o.is_clearly_under, o.others)),
    ),
    (
        "degrees-tie degrees-tie-of-few tie-that-swings needs-no-penalty",
        lambda o: (
            o.all_have_converged()
            and (
                len(o.held.y) < 6
                or o.validation() < 4 * min(each.validation() for each in o.others) + 1e-5 * o.y.var()
            )
        ),
    ),
    ("best-lambda-of-few", lambda o: all(o.validation() < 1.001 * each.validation() for each in o.others)),
    ("lowest-with-no-penalty", lambda o: all(o.validation() < each.validation() for each in o.others)),
    ("degrees-tie", lambda o: all(o.validation() < each.validation() for each in o.simpler())),
    ("predict-by-validation", lambda o: all(o.validation() < 1.001 * each.validation() for each in o.others)),
    ("creeps-above-the-minimum", lambda o: not o.is_linear_and_free or o.is_above_the_minimum()),
    ("both-fall", lambda o: o.trace.validation_loss[1] <= 1.3 * o.trace.validation_loss[0]),
    ("accuracy-by-a-hair", lambda o: np.ptp(o.outputs(o.x)) < 0.011),
    ("best-degree-by-luck", lambda o: o.losses(o.outputs(o.x), o.y).mean() > 1.9 * o.validation()),
    ("jumps-to-and-fro", lambda o: o.trace.gradient[-1] @ o.trace.gradient[-2] < 0),
    ("tie-but-too-stiff", lambda o: any(1.5 * o.loss() < each.loss() for each in o.simpler())),
    ("tie-but-no-better", lambda o: o.others[0].hardly_beats_guessing() and o.beats_guessing()),
    ("tie-but-swings", lambda o: o.others[0].swing() > max(o.swing(), 1.3 * np.ptp(o.y))),
    ("penalty-helps", lambda o: o.is_clearly_under(o.others[0]) and o.others[0].is_linear_and_free),
    ("too-much", lambda o: any(each.is_clearly_under(o) and each.loss() < o.loss() for each in o.others)),
    ("swings-in-the-gaps best-degree-that-swings tie-that-swings", lambda o: o.swing() > 1.3 * np.ptp(o.y)),
    (
        "predict",
        lambda o: o.trace.degree == 1 or abs(Answer(o.run, None).y - o.y.mean()) < 2 * np.ptp(o.y),
    ),
    ("no-overfitting", lambda o: o.validation() < 1.51 * min(each.validation() for each in o.others)),
    ("curve-calms boundary-calms weights-shrink circle-shrinks lambdas-tie", Oracle.all_have_converged),
]
"""The names of lines, and what has to hold when one of them is said."""
OF_THE_DESCENT = {
    "unfinished",
    "steps-too-long",
    "steps-too-short",
    "dead-units",
    "saturated-units",
    "no-gradient",
    "no-gradient-at-zero",
    "identical-units",
}


def test_every_check_has_its_line_and_every_cause_its_check():
    checked = {name for names, _ in CHECKS for name in names.split()}
    assert checked <= english_entries().keys()
    assert {line.name for line in CAUSE.alternatives()} <= checked


def faults(scene, given, is_left_to_gdviz):
    (frames,) = clips_of(scene, **given, size="320x180", fps=1)
    script, said = frames.scene.storyboard.script, {}
    for passage in (passage for passage in script.passages if passage.beat.say):
        runs, name = script.pages[passage.page].runs, passage.beat.say.name
        run = said[name] = runs[passage.beat.run or 0]
        if passage.page in ("circle", "diamond"):  # Their models have two of the terms.
            continue
        oracle = Oracle(run, [other for other in runs if other is not run])
        with np.errstate(all="ignore"):
            if not all(check(oracle) for names, check in CHECKS if name in names.split()):
                yield name
    if "overfits" in said and any(
        said.get(name) is said["overfits"] for name in ("best-degree", "degrees-tie")
    ):
        yield "overfits, and is chosen"
    network = said.get("line-is-as-accurate")
    if network and Oracle(script.pages["line"].runs[0], ()).mistakes() > Oracle(network, ()).mistakes():
        yield "line-is-as-accurate"
    last = Oracle(frames.scene.story.study.runs[-1], ())
    is_told = {line.name for line in CAUSE.alternatives()} & said.keys()
    with np.errstate(all="ignore"):
        if scene not in ("curve", "penalty") and not (is_told or last.beats_guessing()):
            yield "fails in silence"
    # Classes that only huge weights separate keep any descent unfinished, however long it is.
    is_out_of_reach = any(Oracle(run, ()).is_barely_separable() for run in frames.scene.story.study.runs)
    if is_left_to_gdviz and (is_told & OF_THE_DESCENT) and not is_out_of_reach:
        yield f"gdviz's own choices: {is_told}"
    for name in {"failure", "cure"} & frames.moves.keys():
        frames.draw(frames.moves[name].stop - 1)


@pytest.mark.exhaustive
@pytest.mark.parametrize("group", range(GROUPS))
def test_random_model_scenes_say_what_happened(group):
    found, made = [], 0
    for seed in range(group, CASES, GROUPS):
        scene, given, is_left_to_gdviz = random_case(seed)
        try:
            found += [(seed, scene, fault) for fault in faults(scene, given, is_left_to_gdviz)]
            made += 1
        except GdvizError as error:
            assert "beat" not in str(error), (seed, scene)
    assert (found, made > CASES / GROUPS / 3) == ([], True)
