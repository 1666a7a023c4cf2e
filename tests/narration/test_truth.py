"""Random clips say nothing false.

The checks go by a line's name and the raw trace, and share no code with what chose the caption.
GDVIZ_TRUTH_CASES=4000 runs more cases than the usual few.
"""

import os
import re
from itertools import combinations_with_replacement
from pathlib import Path
from random import Random

import numpy as np
import pytest
from conftest import clips_of
from scipy.optimize import linprog

from gdviz import GdvizError
from gdviz.languages.catalogue import english_entries
from gdviz.languages.templates import placeholders_in
from gdviz.narration.notation import as_text
from gdviz.narration.quotes import quotes_of
from gdviz.narration.speaking import spoken_quotes
from gdviz.narration.story import Story
from gdviz.optim.loop import record

CASES, GROUPS = int(os.environ.get("GDVIZ_TRUTH_CASES", "96")), 8
CURVES = """x^2 x^4-3x^2+x sin(x) tanh(x) -exp(-x^2) 1/(1+x^2) x+1/x x^3+x^4/4 x^3 |x| exp(x) ln(x) x^2-ln(x)
    exp(x^2) sqrt(|x|) x^4 x^2/10+sin(3x) -x^2 max(x,0) max(3x,-x) x^3-3x
    100(x-40)^2 x*exp(-x) double-well""".split()  # noqa: SIM905
SURFACES = """x^2+y^2 x^2+10y^2 (x-y)^2 (x^2+y^2-1)^2 x^3-3x+y^2 |x|+|y| sin(x)cos(y) x+y x^2+xy+y^2 x^2y^2
    exp(-x)+y^2 -exp(-x^2-y^2) x^2+10sin(y) sqrt(x^2+y^2)
    rosenbrock himmelblau beale saddle ravine hills""".split()  # noqa: SIM905
SCENES = {
    1: ["parabola", "slope", "overshoot", "rates", "race"],
    2: ["bowl", "gradient", "hiker", "overshoot", "rates", "race"],
    "data": ["parabola", "slope", "overshoot", "bowl", "plane", "bowl-and-fit", "hiker", "rates", "race"],
    "models": [
        *2 * ["curve", "penalty", "logistic"],
        "network",
        "backprop",
        "bowl",
        "plane",
        "rates",
        "race",
    ],
    "data only": ["batches", "scaling", "losses", "gradient"],
}


def random_model(seed):
    random, numbers, given = Random(seed), np.random.default_rng(seed), {"data": "rows.csv"}

    def sometimes(chance, name, *options):
        if random.random() < chance:
            given[name] = random.choice(options)

    scene = random.choice(SCENES["models"])
    model = {"logistic": scene, "network": scene, "backprop": "network"}.get(scene, "linear")
    model = (
        random.choice(["linear", "logistic", "network"][: 2 + (scene != "bowl")])
        if scene in ("bowl", "rates", "race")
        else model
    )
    features = (
        1 if scene == "curve" or (scene, model) == ("bowl", "logistic") else random.choice([1, 2, 2, 3])
    )
    units = numbers.normal(size=(rows := random.choice([6, 14, 40]), features))
    y = random.choice(
        [units.sum(axis=1), np.sin(2 * units[:, 0]), (units**2).sum(axis=1), units.prod(axis=1)]
    )
    y = y + numbers.normal(0, random.choice([0, 0.2, 1]), rows)
    has_classes = model == "logistic" or (model == "network" and random.random() < 0.7)
    x = random.choice([0, 0, 5, 2000]) + random.choice([1, 1, 30]) * units.round(random.choice([0, 3, 3]))
    np.savetxt(
        "rows.csv",
        np.column_stack([x, y > np.median(y) if has_classes else y * random.choice([1, 1e4])]),
        delimiter=",",
    )
    given |= {"model": model} | (
        {"optimizer": ["gd", random.choice(["adam", "adamw"])]} if scene == "race" else {}
    )
    if scene != "backprop":
        sometimes(0.7 if scene in ("bowl", "plane") else 0.3, random.choice(["l1", "l2"]), 0.001, 0.1, 3)
        sometimes(0.15, "batch_size", 1, 4)
        sometimes(0.15, "optimizer", "momentum", "rmsprop", "adam", "adamw")
    if model != "network" and scene not in ("bowl", "plane"):
        sometimes(0.4, "degree", 2, 3, 5, *([[1, 3]] if scene != "penalty" else []))
    if not has_classes:
        sometimes(0.2, "loss", "sse", "half-mse", "mae", "rmse", "huber")
    if model == "network":
        sometimes(0.4, "hidden", 1, 3, "3,2")
        sometimes(0.4, "activation", "sigmoid", "relu")
    sometimes(0.3, "validation", 0, 0.2, 0.5)
    sometimes(0.15, "scale", "none", "standard")
    sometimes(0.3, "eta", 0.003, 0.1, 5, "slow", "fast", "oscillating", "diverging")
    sometimes(0.15, "warmup", 3, 50)
    sometimes(0.1, "schedule", "step", "cosine")
    sometimes(0.4, "steps", 0, 1, 3, 20, 200)
    return scene, given


def random_case(seed):
    if seed % 3 == 2:
        return random_model(seed)
    random, given = Random(seed), {}

    def sometimes(chance, name, *options):
        if random.random() < chance:
            count = random.choice([1] * 5 + [2, 3]) if name in ("eta", "optimizer", "schedule") else 1
            given[name] = random.sample(options, count) if count > 1 else random.choice(options)

    kind = random.choice([1, 2, "data", "data", "data only"])
    if kind in (1, 2):
        given["function"] = random.choice(CURVES if kind == 1 else SURFACES)
        sometimes(0.4, "start", *([random.choice([0, 1, -1, 0.3, 2.5, -2]) for _ in range(kind)],))
    else:
        numbers, rows = np.random.default_rng(seed), random.choice([3, 8, 40])
        x = numbers.normal(
            random.choice([0, 3, 2000]), random.choice([1, 1, 30]), (rows, random.choice([1, 2]))
        )
        y = (2 + x.sum(axis=1) + numbers.normal(0, random.choice([0, 0.5, 5]), rows)) * 10.0 ** random.choice(
            [0, 0, -3, 4]
        )
        np.savetxt("rows.csv", np.column_stack([x, y]), delimiter=",")
        given["data"] = "rows.csv"
        sometimes(0.3, "loss", "half-mse", "mae", "rmse", "huber")
        sometimes(0.1, "metric", "mae", "rmse")
        sometimes(0.25, "batch_size", 1, 2, 5)
        sometimes(0.15, "scale", "none", "standard")
    etas = [float(f"{10 ** random.uniform(-3.5, 0.7):.2g}") for _ in range(5)]
    sometimes(0.75, "eta", *etas, "slow", "good", "fast", "oscillating", "diverging")
    sometimes(0.3, "optimizer", "gd", "momentum", "nesterov", "adagrad", "rmsprop", "adam")
    sometimes(0.2, "schedule", "constant", "step", "exponential", "inverse-time", "cosine")
    sometimes(0.4, "steps", 0, 1, 2, 3, 7, 20, 60, 400)
    sometimes(0.05, "stop_change", 1e-6, 0.1)
    return random.choice(SCENES[kind]), given


class Facts:
    """Of the run that a caption speaks of."""

    def __init__(self, study, index):
        self.runs, self.run = study.runs, study.runs[index]
        self.trace, self.ground = self.run.trace, self.run.objective
        self.loss, self.path = self.trace.loss, self.trace.position
        self.moves, self.changes = np.diff(self.path, axis=0), np.diff(self.loss)
        self.lengths = np.hypot.reduce(np.abs(self.moves), axis=1)
        self.noise = 1e-9 * max(abs(self.loss[0]), self.ground.baseline)
        self.turns = (np.sign(self.moves[1:]) * np.sign(self.moves[:-1]) < 0).any(axis=1)

    def quoted(self, name):
        return numbers_in(as_text(self.quotes[name]))[0]

    def heights_around(self, share, step=-1):
        span = (
            10 * np.abs(self.path[[0, -1]]).max()
            if self.ground.domain is None
            else np.ptp(self.ground.domain)
        )
        shifts = np.random.default_rng(0).uniform(-1, 1, (400, self.path.shape[1]))
        return self.ground.values(self.path[step] + share * span * shifts)

    def is_in_a_valley(self, step=-1):
        drop = max(self.loss[0] - self.loss[step], self.ground.baseline)
        return np.nanmin(self.heights_around(0.02, step)) > self.loss[step] - 2e-3 * max(
            drop, abs(self.loss[step])
        )

    def is_lowest(self, step=-1):
        if self.trace.rows and self.trace.loss_name == "mse" and not self.trace.hidden:
            model = self.ground.model
            least = np.mean(
                (model.target - model.design @ np.linalg.lstsq(model.design, model.target)[0]) ** 2
            )
            return self.loss[step] <= 1.002 * least + 1e-6 * model.y.var()
        slack = 2e-3 * abs(self.loss[step]) + 1e-5 * self.ground.baseline
        return self.is_in_a_valley(step) and np.nanmin(self.heights_around(1)) > self.loss[step] - slack

    def terms(self, x):
        """Standardized, which changes no model's reach."""
        units = (x - x.mean(axis=0)) / x.std(axis=0)
        picks = (
            each
            for count in range(self.trace.degree + 1)
            for each in combinations_with_replacement(units.T, count)
        )
        return np.column_stack([np.prod([np.ones(len(x)), *each], axis=0) for each in picks])

    def can_be_parted(self, *, wholly):
        """By linear programming: no row on the wrong side, and every row, or some, on the right one."""
        sides = (2 * self.run.data.y - 1)[:, None] * self.terms(self.run.data.x)
        needs = np.vstack([sides, sides.sum(axis=0)])
        return linprog(
            0 * needs[0], -needs, -np.append(np.full(len(sides), wholly), 1), bounds=(None, None)
        ).success

    def predictions(self, run=None):
        run = run or self.run
        return run.problem.model.predict(run.trace.position[-1], run.data.x)

    def misfit(self, run=None):
        run = run or self.run
        return run.objective.loss.value(run.data.y - self.predictions(run))

    def ahead(self, distance):
        way = self.moves[np.flatnonzero(self.lengths)[-1]]
        return self.ground.value(self.path[-1] + distance * way / np.abs(way).max())

    def shows_the_best(self):
        return np.allclose(
            self.trace.theta[-1], self.trace.minimum, 1e-3, 0.011 * np.abs(self.trace.theta[:3]).max()
        )


def first_step(facts):
    return np.diff(facts.ground.values(np.linspace(*facts.path[:2], 3000)))


def never_rises(facts):
    return (facts.changes <= facts.noise).all() and facts.loss[-1] < facts.loss[0]


def blew_up(facts):
    is_past_its_limit = facts.trace.eta_limit and facts.run.eta > facts.trace.eta_limit
    return facts.loss[-1] > facts.loss[0] + 5 * facts.ground.baseline or (
        is_past_its_limit and (facts.trace.steps == 0 or facts.changes[-1] > 0)
    )


def grows_in_the_end(facts):
    position = facts.path[-1]
    for _ in range(20_000):
        position = position - facts.run.eta * facts.ground.gradient(position)
        if facts.ground.value(position) > facts.loss.max():
            return True
    return facts.run.eta < 1.001 * facts.trace.eta_limit


def never_comes_back(facts):
    run = facts.run
    if run.is_noisy or facts.trace.schedule != "constant":
        return True
    longer = record(facts.ground, facts.path[0], run.eta, facts.trace.steps + 400, rule=run.rule)
    return longer.steps < facts.trace.steps + 400 or longer.loss[-2:].max() > facts.loss.max()


def soonest(facts, step):
    def rows_to_arrive(run):
        return np.inf if run.arrival is None else run.arrival * run.batching.size

    others = [run for run in facts.runs if run is not facts.run]
    by_steps = all(run.arrival is None or run.arrival > step for run in others)
    by_rows = all(rows_to_arrive(run) > rows_to_arrive(facts.run) for run in others)
    return facts.is_lowest(step) and (by_steps or by_rows)


def is_best_on_held_out_rows(facts):
    return sorted(facts.runs, key=lambda run: run.trace.validation_loss[-1])[0] is facts.run


def overfits(facts, step=None):
    held = facts.trace.validation_loss
    return held[-1] > 1.1 * held.min() and step in (None, held.argmin()) and held[-1] > facts.misfit()


def touches(facts):
    """The loss's gradient lies along the circle's radius."""
    slope, weights = facts.ground.bare.gradient(facts.path[-1]), facts.path[-1]
    return not facts.run.coordinates.standardized or -slope @ weights > 0.98 * np.hypot(*slope) * np.hypot(
        *weights
    )


def is_worked_rightly(facts):
    """The numbers of the first update are the run's, and multiply out as they are said."""
    slope, stride = facts.ground.gradient(facts.path[0])[0], -facts.moves[0, 0]
    return [facts.run.eta * slope, facts.quoted("stride")] == pytest.approx([stride] * 2, rel=0.01)


def is_nudged_rightly(facts):
    nudge, slope = facts.quoted("nudge"), facts.ground.gradient(facts.path[0])[0]
    change = facts.ground.value(facts.path[0] + nudge) - facts.loss[0]
    said = [facts.quoted("change"), facts.quoted("rate")]
    return said == pytest.approx([abs(change), slope], rel=0.04)


def multiplies_the_distance(facts):
    start, goal = facts.path[0], facts.run.goal
    after = start - facts.run.eta * facts.ground.gradient(start)
    return facts.quoted("factor") == pytest.approx(((after - goal) / (start - goal))[0], abs=0.01, rel=0.01)


def reads_a_slope(facts, sign):
    slopes = facts.trace.theta[-1, -facts.run.data.x.shape[1] :]
    return pytest.approx(sign * facts.quoted("rise") / facts.quoted("step"), rel=6e-3) in slopes.tolist()


def quotes_its_run(facts):
    """A metric reads as zero only if it is."""
    size = np.abs(getattr(facts.run.problem.data, "y", 0)).max()
    is_zero = abs(facts.trace.metric[-1]) <= 1e-12 * size
    reads_as_zero = re.search(r"(?:MSE|MAE|Huber|L) = 0(?:\.0*)?(?:\.$| at)", facts.text)
    is_of_its_degree = "degree" not in facts.quotes or facts.quoted("degree") == facts.trace.degree
    return facts.quoted("steps") == facts.trace.steps and is_of_its_degree and (is_zero or not reads_as_zero)


CHECKS = [
    ("began-at-a-minimum near-a-minimum brief-near-a-minimum first-near-a-minimum", Facts.is_in_a_valley),
    ("no-steps", lambda f: f.trace.steps == 0),
    ("stopped stopped-early", lambda f: f.trace.outcome == "converged"),
    ("noisy", lambda f: f.run.batching.size < f.trace.rows),
    ("other-metric", lambda f: (np.diff(f.trace.metric) * f.changes < 0).any()),
    ("comparing-models", lambda f: len({(r.trace.degree, r.trace.l1, r.trace.l2) for r in f.runs}) > 1),
    ("comparing-losses", lambda f: len({r.trace.loss_name for r in f.runs}) > 1),
    ("line-parts no-minimum", lambda f: f.can_be_parted(wholly=True)),
    (
        "no-minimum no-minimum-partly no-minimum-of-many brief-no-minimum",
        lambda f: f.can_be_parted(wholly=False) and not (f.trace.l1 or f.trace.l2),
    ),
    ("no-line", lambda f: not f.can_be_parted(wholly=True)),
    (
        "only-local only-local-plainly all-arrive all-near-a-minimum near-minimum near-a-minimum "
        "began-at-minimum began-at-a-minimum minimum-of-the-loss settled-earlier at-minimum too-slow "
        "on-its-way near-its-lowest brief-at-minimum brief-near-a-minimum brief-low brief-on-its-way "
        "first-there-by-rows first-there first-near-a-minimum",
        lambda f: not f.trace.rows or f.trace.minimum is not None,
    ),
    (
        "no-line accuracy accuracy-again accuracy-held-out",
        lambda f: abs(f.quoted("accuracy") - 100 * np.mean((f.predictions() >= 0.5) == f.run.data.y)) < 0.51,
    ),
    ("hold-out", lambda f: f.quoted("all_rows") - f.quoted("held") == f.trace.rows < f.quoted("all_rows")),
    ("underfits", lambda f: f.is_lowest() and f.misfit() > 1.3 * min(map(f.misfit, f.runs))),
    ("fits-closer", lambda f: f.misfit() < f.misfit(f.runs[f.runs.index(f.run) - 1])),
    ("both-fall", lambda f: f.trace.validation_loss.min() < f.trace.validation_loss[0]),
    ("held-out-rises", lambda f: overfits(f, f.quoted("best_step"))),
    ("overfits", overfits),
    ("best-degree best-degree-of-few best-lambda best-lambda-is-no-use", is_best_on_held_out_rows),
    ("too-much", lambda f: not is_best_on_held_out_rows(f)),
    ("through-every-row", lambda f: f.misfit() < 1e-5 * f.ground.baseline),
    (
        "held-out-holds",
        lambda f: f.trace.validation_loss[-1] < 1.3 * f.trace.validation_loss.min() + 1e3 * f.noise,
    ),
    (
        "row-improves",
        lambda f: (
            f.ground.loss.compare(
                f.ground.model.target[row := f.run.batching.rows_used(0)],
                f.ground.model.outputs(f.path[1], f.ground.model.design[row]),
            )
            < f.trace.batch_loss[0]
        ),
    ),
    ("landscape-bowl every-line every-plane free-curve no-penalty", lambda f: not (f.trace.l1 or f.trace.l2)),
    (
        "curve-calms weights-shrink",
        lambda f: np.abs(f.runs[-1].trace.theta[-1, 1:]).sum() < np.abs(f.trace.theta[-1, 1:]).sum(),
    ),
    ("touches", touches),
    ("circle-shrinks", lambda f: all(run.trace.theta[-1, 1:].all() for run in f.runs)),
    ("corner-zero", lambda f: (f.trace.theta[-1, 1:] == 0).sum() == 1),
    (
        "zeros",
        lambda f: (
            (f.quoted("zeros"), f.quoted("weights"))
            == ((f.trace.theta[-1, 1:] == 0).sum(), f.trace.theta.shape[1] - 1)
        ),
    ),
    ("no-zeros", lambda f: f.trace.theta[-1, 1:].all()),
    ("boundary-moves", lambda f: f.loss[-1] < f.loss[0] and f.trace.accuracy[-1] > 0.5),
    ("field-even", lambda f: f.loss[0] == pytest.approx(np.log(2))),
    ("weights-learn", lambda f: f.quoted("parameter_count") == f.trace.theta.shape[1] and f.trace.steps),
    ("warming-up", lambda f: f.trace.eta[0] < f.run.eta),
    (
        "comparing-plainly comparing",
        lambda f: len({(r.trace.degree, r.trace.l1, r.trace.l2) for r in f.runs}) == 1,
    ),
    ("settled-earlier at-minimum at-minimum-again", lambda f: f.is_lowest() and f.shows_the_best()),
    ("all-arrive near-minimum began-at-minimum minimum-of-the-loss", Facts.is_lowest),
    ("each-arrives at-a-minimum brief-at-a-minimum", lambda f: f.is_lowest() and not f.trace.rows),
    ("began-at-minimum", lambda f: abs(f.loss[0] - f.loss[-1]) <= 3e-3 * abs(f.loss[0]) + 1e3 * f.noise),
    (
        "brief-at-a-minimum brief-zigzags-in brief-at-minimum brief-near-a-minimum",
        lambda f: f.is_lowest(int(f.quoted("arrival"))),
    ),
    ("first-there first-near-a-minimum", lambda f: soonest(f, int(f.quoted("arrival")))),
    (
        "lowest-loss",
        lambda f: (
            f.loss[-1] < f.loss[0]
            and all(run.trace.loss[-1] > f.loss[-1] + 1e-3 * f.noise for run in f.runs if run is not f.run)
        ),
    ),
    (
        "too-slow narrow-valley on-its-way not-there brief-on-its-way",
        lambda f: (
            f.loss[-1] <= f.loss[0]
            and (
                f.trace.rows
                or f.loss[-1] > f.ground.least + 1e-12 * f.ground.baseline
                or not f.shows_the_best()
            )
        ),
    ),
    ("too-slow on-its-way", lambda f: f.run.eta < f.trace.eta_limit and never_rises(f)),
    ("too-slow", lambda f: 4 * f.run.eta < f.trace.eta_limit),
    (
        "other-valley brief-in-another-valley brief-local-minimum",
        lambda f: (
            f.is_in_a_valley()
            and min(np.nanmin(f.heights_around(share)) for share in (1, 5, 40)) < f.loss[-1]
        ),
    ),
    ("brief-in-another-valley", lambda f: len(f.ground.local_minima) > 1),
    ("only-local", lambda f: len({tuple(run.trace.position[0]) for run in f.runs}) > 1),
    (
        "fit-diverges weights-diverge path-blows-up diverges blows-up blew-up brief-diverging brief-blew-up",
        blew_up,
    ),
    (
        "may-be-a-plateau slowed-by-the-schedule levelled-off brief-converged falling-slowly "
        "creeps-above-the-minimum brief-falling-slowly small-and-falling jitters-and-falls",
        lambda f: f.loss[-1] < f.loss.min() + 0.4 * f.ground.baseline,
    ),
    ("jumps-to-and-fro", lambda f: f.trace.gradient[-1] @ f.trace.gradient[-2] < 0),
    ("will-diverge", grows_in_the_end),
    ("has-been-lower", lambda f: f.loss[-1] > 1.5 * f.loss.min()),
    ("ends-higher", lambda f: f.loss[-1] > f.loss[0]),
    ("runs-off still-going", lambda f: not f.ahead(300) > f.ahead(30) - 0.01 * f.ground.baseline),
    ("runs-off runs-off-plainly brief-runs-off first-out", lambda f: f.loss[-1] < f.loss[0]),
    (
        "levels-off brief-levels-off",
        lambda f: not f.loss[-1] - f.ahead(1000) > 0.6 * (f.loss[0] - f.loss[-1]),
    ),
    ("undefined brief-undefined", lambda f: f.trace.outcome == "diverged"),
    (
        "at-no-slope level brief-level no-slope",
        lambda f: (
            np.abs([f.run.slope(0), f.run.slope(f.trace.steps)]).max(axis=1).min() < 1e-3 * f.ground.baseline
        ),
    ),
    (
        "stalls brief-stalls",
        lambda f: f.lengths[-1] < f.lengths.max() and np.nanmin(f.heights_around(0.2)) < f.loss[-1],
    ),
    (
        "jitters wanders settling hopping bounded unsettled swinging brief-jitter brief-wanders "
        "brief-hopping brief-oscillating brief-swinging flailing-line flailing-plane",
        lambda f: f.turns[-60:].any() or f.name.endswith(("line", "plane")),
    ),
    ("settling bounded keeps-bouncing unsettled brief-oscillating", lambda f: f.turns[-1]),
    ("jitters wanders brief-jitter brief-wanders", lambda f: (f.changes[-20:] > 0).any()),
    ("brief-stopped first-to-stop", lambda f: f.trace.outcome == "converged"),
    (
        "creeping hopping-later",
        lambda f: (f.loss - np.minimum.accumulate(f.loss)).max() < 0.1 * np.ptp(f.loss),
    ),
    ("brief-low", lambda f: f.loss[-1] < 1.01 * f.ground.value(f.ground.minimum)),
    (
        "at-a-minimum settled-earlier at-minimum",
        lambda f: (
            not f.run.is_plain
            or f.run.is_noisy
            or not f.trace.steps
            or f.trace.eta[-1] * np.abs(f.ground.gradient(f.path[-1])).max() <= 0.05 * np.abs(f.path).max()
        ),
    ),
    ("diverges blows-up brief-diverging", never_comes_back),
    ("settling", lambda f: f.changes[-1] <= f.noise),
    (
        "jitters hopping brief-jitter brief-hopping",
        lambda f: (
            f.is_lowest()
            or np.linalg.norm(f.trace.position[-1] - f.run.goal)
            < 0.11 * np.linalg.norm(f.path[0] - f.run.goal)
        ),
    ),
    ("first-step-short", lambda f: f.changes[0] < 0 and (first_step(f) <= f.noise).all()),
    (
        "first-step-over",
        lambda f: (
            f.changes[0] <= f.noise
            and ((first_step(f) > 0).any() or f.ground.gradient(f.path[1]) @ f.moves[0] > 0)
        ),
    ),
    ("first-step-higher", lambda f: f.changes[0] > 0),
    ("first-step-lower", lambda f: f.changes[0] < 0),
    ("shrinking", lambda f: never_rises(f) and (np.diff(f.lengths) <= 1e-5 * f.lengths[0]).all()),
    ("falling zigzagging creeping tilting-line tilting-plane", never_rises),
    ("restless", lambda f: (f.changes > 0).any()),
    ("zigzagging", lambda f: f.turns[:3].all()),
    ("unsettled bouncing swinging-line swinging-plane", lambda f: f.turns.any()),
    ("creeping", lambda f: f.lengths.max() < 0.25 * np.linalg.norm(f.path[0] - f.run.goal)),
    (
        "hopping-later",
        lambda f: (
            f.loss[-1] < f.loss[0]
            and f.loss[len(f.loss) // 2 :].min()
            > f.loss[: len(f.loss) // 2 + 1].min() - 0.01 * np.ptp(f.loss)
        ),
    ),
    ("climbing rising flailing-line flailing-plane", lambda f: (f.changes > 0).all()),
    ("climbing", lambda f: (np.diff(f.lengths) > 0).all()),
    ("climbing-later", lambda f: f.changes[0] < 0 < f.changes[-1]),
    ("uneven", lambda f: (f.changes > 0).any()),
    ("scheduled", lambda f: f.trace.eta[-1] < f.trace.eta[0]),
    ("at-slope-negative slope-negative slope-negative-again", lambda f: f.ground.gradient(f.path[0])[0] < 0),
    ("at-slope-positive slope-positive slope-positive-again", lambda f: f.ground.gradient(f.path[0])[0] > 0),
    ("moves-right moves-right-worked", lambda f: f.moves[0, 0] > 0),
    ("moves-left moves-left-worked", lambda f: f.moves[0, 0] < 0),
    ("at-no-way-down no-way-down", lambda f: f.is_in_a_valley(0)),
    ("comparing", lambda f: len({run.rule for run in f.runs}) == 1 < len(f.runs)),
    (
        "racing",
        lambda f: (
            len({run.rule for run in f.runs}) > 1
            and len({tuple(run.trace.position[0]) for run in f.runs}) == 1
        ),
    ),
    ("stride-short", lambda f: f.run.eta == min(run.eta for run in f.runs)),
    ("stride-long", lambda f: f.run.eta > min(run.eta for run in f.runs)),
    ("stride-right", lambda f: min(run.eta for run in f.runs) < f.run.eta < max(run.eta for run in f.runs)),
    ("schedule-shrinks", lambda f: len(f.runs) == 2),
    ("moves-right-worked moves-left-worked rule-worked", is_worked_rightly),
    ("nudge-falls nudge-rises derivative", is_nudged_rightly),
    ("nudge-falls", lambda f: f.ground.gradient(f.path[0])[0] < 0),
    ("nudge-rises", lambda f: f.ground.gradient(f.path[0])[0] > 0),
    ("factor-grows factor-shrinks factor-repeats", multiplies_the_distance),
    ("factor-grows", lambda f: f.quoted("factor") <= -1 and f.run.eta > f.trace.eta_limit),
    ("factor-shrinks", lambda f: abs(f.quoted("factor")) <= 1 and f.run.eta < f.trace.eta_limit),
    ("limit-derived", lambda f: 2 / f.quoted("curvature") == pytest.approx(f.quoted("limit"), rel=0.01)),
    ("convex", lambda f: f.trace.rows and not f.trace.hidden),
    ("reading-more reading-one-more", lambda f: reads_a_slope(f, 1)),
    ("reading-less reading-one-less", lambda f: reads_a_slope(f, -1)),
    (
        "typical-miss",
        lambda f: (
            [f.quoted("miss"), f.quoted("guess_miss")]
            == pytest.approx(
                [np.mean((f.run.data.y - f.predictions()) ** 2) ** 0.5, f.run.data.y.std()], 6e-3
            )
        ),
    ),
    ("typical-miss-in-training", lambda f: len(f.run.trace.held_out) < 5),
    ("typical-miss-large", lambda f: f.quoted("miss") > 0.94 * f.quoted("guess_miss")),
    ("early-stopping", lambda f: f.quoted("best_step") == f.trace.validation_loss.argmin()),
]
"""The names of lines, and what has to hold when one of them is said."""


def test_every_check_has_its_line_and_every_verdict_its_check():
    checked = {name for names, _ in CHECKS for name in names.split()}
    assert checked <= english_entries().keys()
    claims = {
        line.name
        for choice in (Story.verdict, Story.in_brief, Story.fitting)
        for line in choice.alternatives()
    }
    assert claims - checked == {"ends", "brief-ends", "stepping", "one-run"}  # These only quote the run.


def false_captions(scene, given):
    (frames,) = clips_of(scene, **given, size="320x180", fps=1)
    script = frames.scene.storyboard.script
    for passage in script.passages:
        facts = Facts(script.pages[passage.page], passage.beats[0][0].run or 0)
        facts.text = quoted = as_text(passage.phrase)
        if line := passage.beat.say:
            story = frames.scene.story_of(passage.page).each[passage.beat.run or 0]
            facts.name, facts.quotes = line.name, quotes_of(line, line.caption, story)
            facts.quotes = spoken_quotes(story.spoken, facts.quotes, is_of_one_run=True) | facts.quotes
            names = placeholders_in(line.speech or "") & facts.quotes.keys()
            quoted += " " + " ".join([line.speech or "", *(as_text(facts.quotes[name]) for name in names)])
            checks = [check for names, check in CHECKS if line.name in names.split()]
            with np.errstate(all="ignore"):
                if not all(check(facts) for check in (*checks, quotes_its_run)):
                    yield facts.text
        yield from falsely_said(frames.lines[passage.id], quoted, facts.run)
    frames.draw(frames.frame_count - 1)


def falsely_said(line, caption, run):
    """A spoken line is words alone, and each number in it is one that it quotes or the trace's, rounded."""
    trace, said = run.trace, " ".join(sentence.written for sentence in line)
    shown = [*trace.position[:2].ravel(), *run.slope(0), run.eta]
    if trace.hidden and trace.steps:  # The lines of backprop quote the working.
        shown += [
            *trace.batch_loss[:1],
            *trace.gradient[0],
            *run.problem.model.layers.forward(trace.position[0], run.problem.model.design).inputs[1].ravel(),
        ]
    slack = 1e-3 * max(np.abs(trace.position[:2]).max(), np.abs(run.goal).max(), np.abs(run.slope(0)).max())
    known = [pytest.approx(value, rel=6e-3) for value in numbers_in(caption)]
    known += [pytest.approx(value, rel=6e-3, abs=slack) for value in shown]
    is_in_words = all(re.fullmatch(r"[A-Za-z .,;:?'-]+", sentence.spoken) for sentence in line)
    if not is_in_words or any(number not in known for number in numbers_in(said)) or (caption and not said):
        yield said


def numbers_in(text):
    text = re.sub(
        "(?:×|(?<![0-9]))10([⁻⁰¹²³⁴-⁹]+)",
        lambda power: ("e" if power[0][0] == "×" else "1e") + power[1],
        text,
    )
    text = (
        re.sub(r"\bL[12]\b", "", text)
        .replace(",", "")
        .translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789"))
    )
    return list(map(float, re.findall(r"-?[0-9]+(?:\.[0-9]+)?(?:e-?[0-9]+)?", text)))


@pytest.mark.exhaustive
@pytest.mark.parametrize("group", range(GROUPS))
def test_random_clips_say_nothing_false(group):
    faults, made = [], 0
    for seed in range(group, CASES, GROUPS):
        scene, given = random_case(seed)
        try:
            faults += [(seed, scene, given, text) for text in false_captions(scene, given)]
            made += 1
        except GdvizError as error:
            assert "beat" not in str(error), (seed, scene, given)
        Path("rows.csv").unlink(missing_ok=True)
    assert not faults
    assert made > CASES / GROUPS / 3
