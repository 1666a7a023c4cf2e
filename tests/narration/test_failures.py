"""The model scenes tell what happened, and the terminal's cure works."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import gdviz
from gdviz.facts.chance import is_clearly_lower, neighbours_agree

TABLES = Path(__file__).parents[1] / "samples/models"


@pytest.fixture(autouse=True)
def tables(scratch_folder):
    shutil.copytree(TABLES, ".", dirs_exist_ok=True)
    level = np.arange(1, 11)
    np.savetxt(
        "smooth.csv", np.column_stack([level, 40 + 1.95**level]), "%g", ",", header="level,pay", comments=""
    )
    rows = np.column_stack(
        [np.arange(60), np.where(np.arange(60) == 29, 9000, 2 * np.arange(60) + np.sin(range(60)))]
    )
    np.savetxt("typo.csv", rows, "%g", ",", header="hours,score", comments="")
    x = np.random.default_rng(3).uniform(-1, 1, (120, 2))
    is_inside = (x**2).sum(axis=1) + np.random.default_rng(4).normal(0, 0.17, 120) < 0.6
    np.savetxt("chips.csv", np.column_stack([x, is_inside]), "%g", ",", header="a,b,passed", comments="")
    is_ill = np.random.default_rng(5).random(120) < 1 / (1 + np.exp(1.1 - 1.3 * x[:, 0]))
    np.savetxt("overlap.csv", np.column_stack([x[:, 0], is_ill]), "%g", ",", header="dose,ill", comments="")
    random = np.random.default_rng(0)
    skewed = np.append(random.uniform(0, 1, 38), [300, 900])
    many = np.random.default_rng(6).normal(size=3000)
    is_chosen = np.random.default_rng(7).random(3000) < 1 / (1 + np.exp(1 - 0.45 * many))
    for name, columns in {
        "faint": (many, is_chosen),
        "doubling": (np.arange(16), 2.0 ** np.arange(16)),
        "exact": (np.arange(30) / 3, np.arange(30) + 2),
        "parabola": (np.arange(40) / 3, (np.arange(40) / 3 - 5) ** 2),
        "skewed": (skewed, np.log1p(skewed) + random.normal(0, 0.1, 40)),
        "far": (np.append(x[:59, 0], 40), np.append(x[:59, 0] > 0, 0)),
        "noise": random.normal(size=(5, 30)),
    }.items():
        header = ",".join([*"abcd"[: len(columns) - 1], "y"])
        np.savetxt(f"{name}.csv", np.column_stack(columns), "%.17g", ",", header=header, comments="")


@pytest.fixture
def script(gdviz_command):
    def read(command):
        status, output, notes = gdviz_command("script", *shlex.split(command), "--json")
        assert status == 0, notes
        return " ".join(" | ".join(beat["caption"] for beat in json.loads(output)["beats"]).split()), notes

    return read


@pytest.fixture
def diagnoses(gdviz_command):
    def read(*arguments):
        return [
            run["diagnosis"] for run in json.loads(gdviz_command("trace", *arguments, "--json")[1])["runs"]
        ]

    return read


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("command", "said", "not_said"),
    [
        ("network --l2 0.1", "crushed the weights", "its shape;overfit"),
        ("network --data class-noise.csv", "on guessing could be chance", "the probability that"),
        ("curve --data doubling.csv --validation 0", "underfitting", "no mistake"),
        ("curve --data high-wave.csv --seed 1", "it predicts 371.43. The truth was 370.85", "was 371"),
        ("curve --data line-and-outlier.csv --seed 1", "degree 10", "beats degree 2"),
        ("backprop --data exact-line.csv", "still falls", "levelled off"),
        ("backprop --data xor4.csv --activation sigmoid --eta 0.5", "100%", "too soon"),
        ("penalty --data prices.csv --loss mae", "shrink", "keeps its weights small;not converged"),
        ("logistic --data two-moons.csv --eta 30", "The cure is a smaller η", "more steps"),
        ("network --data zigzag.csv --validation 0.3", "too soon", "overfits"),
        ("penalty --data life.csv", "swings far out, so take", "needs no penalty"),
        ("penalty --data faint.csv --model logistic", "use its probabilities", "hardly beats guessing"),
        ("network --data typo.csv --loss mae", "misses", "could be chance"),
        ("network --data faint.csv --optimizer adamw --weight-decay 0.5", "Only new examples", "The cure"),
        ("curve --data far-x.csv", "degree 1", "too stiff"),
        ("logistic --data coin-tosses.csv --degree 3 --l2 9 --scale standard", "If there is", "far smaller"),
        ("logistic --data fruit.csv --eta 100", "there is no minimum", "too soon"),
        ("curve --data gap.csv", "we predict", "gdp = 60,000"),
        ("curve --data sine.csv --validation 0", "never seen", "With x ="),
        ("network --data doses.csv --validation 0.1", "cannot tell how far off", "no better than"),
        ("logistic --data passes.csv --eta 10", "there is no minimum", "over the bottom"),
        # The O-rings of the space shuttle, after Dalal, Fowlkes and Hoadley (1989).
        ("logistic --data o-rings.csv --optimizer adagrad --eta 1", "accuracy", "over the bottom"),
        ("network --data rare-fraud.csv --optimizer adam --l2 0.05", "crushed the weights", "Saturated"),
        (
            "penalty --data house-batches.csv --y price --l1 0.01 --l1 10 --batch-size 1 --epochs 10",
            "cannot choose λ yet",
            "penalty helps",
        ),
        (
            "network --data class-noise.csv --hidden 16 --optimizer adam",
            "could be chance",
            "probability that",
        ),
        ("network --data class-noise.csv --l2 0.0001", "could be chance", "the probability that"),
        ("logistic --data class-noise.csv --degree 7 --l2 1e-6 --scale standard", "chance", "With "),
        ("network --data moons.csv --hidden 16 --optimizer adam", "the probability that", "chance"),
        ("penalty --optimizer adamw", "weight decay holds", "nothing to hold;with no penalty"),
        ("network --data and4.csv --l2 0.05", "at a threshold of ½;smaller λ", "cannot tell the classes"),
        ("network --data town-by-year.csv --hidden 1 --steps 3000 --optimizer adagrad", "falls", "stops"),
        ("curve --data prices.csv --optimizer adamw --eta slow", "try less decay", "gets there sooner"),
        ("penalty --data three-doses.csv", "largest weights shrink", "wildly;calms"),
        ("penalty --data seasons.csv", "Another λ might", "needs no penalty"),
        ("network --data adverts.csv", "85.3%;82.7%;no more accurate than the straight line", "The cure"),
        ("network", "accuracy is 100%", "no more accurate"),
        ("penalty --data dose-swing.csv", "Another might", "needs no penalty"),
        (
            "network --data one-huge-y.csv --eta 0.01 --activation sigmoid --steps 300 --loss mae",
            "too soon to judge",
            "squared error",
        ),
        (
            "curve --data growth-by-year.csv --scale standard --degree 1 --degree 10 --optimizer adam "
            "--eta 0.1 --steps 1000",
            "has not finished",
            "tie;, we predict",
        ),
        ("backprop --data tiny-concentrations.csv --eta 0.1", "standardize", "smaller η;too long"),
        ("network --data tiny-slope.csv --eta 0.1 --batch-size 4", "standardize", "smaller η"),
        ("logistic --data treatment.csv", "accuracy is 62%", "hardly"),
        ("penalty --data demand.csv --l1 1", "needs a test set", "too much"),
        ("curve --data rents-lucky-split.csv --predict 500", "typically 164 off", "28.5"),
        ("curve --data sine-in-small-batches.csv --seed 2 --batch-size 4", "a smaller η", "needs more steps"),
        ("penalty --data jump-at-five.csv", "needs a test set", "outlier"),
        (
            "penalty --data homes-on-a-raw-scale.csv --l2 0.1 --scale none --seed 7",
            "they end",
            "weights shrink",
        ),
        (
            "network --data celsius-14.csv --activation sigmoid --optimizer nesterov --eta 0.1",
            "Saturated neurons: 4 of 4;standardize",
            "may gain more later;, we predict",
        ),
        ("logistic --data forty-passes.csv --intercept none", "its accuracy hardly does", "no better"),
        ("curve --data load-by-hour.csv --degree 1 --degree 2", "misses a clear pattern", ", we predict"),
        (
            "network --data comfort-band.csv --activation sigmoid --optimizer adam --eta 0.01",
            "probabilities beat guessing",
            "could be chance",
        ),
        ("logistic --data twenty-students.csv --degree 5", "still above the minimum", "levelled off"),
        (
            "network --data outliers-in-batches.csv --hidden 12 --activation relu --batch-size 1 --epochs 10 "
            "--validation 0.3 --seed 2",
            "has not converged",
            "only fit noise",
        ),
        (
            "network --data twelve-genes-30.csv --hidden 1 --activation sigmoid --eta 1 --validation 0.3 "
            "--seed 2",
            "too long",
            "lands higher",
        ),
        ("network --data parted-in-one-step.csv", "accuracy is 100%", "shrink by themselves"),
        ("logistic --data moons-at-two-rates.csv --degree 1 --degree 8", "Only new examples", "prediction"),
        (
            "logistic --data moons-at-two-rates.csv --degree 6 --l2 0.01 --l2 10 --validation 0.3",
            "in validation, where guessing;validation loss is lowest for ● λ = 0.01",
            "Only new examples",
        ),
        ("network --data collinear-60.csv --seed 3 --hidden 8,8", "may fit noise", "gets there sooner"),
        (
            "curve --data noise-on-a-schedule.csv --seed 3 --schedule cosine --steps 100",
            "may only fit noise",
            "needs more steps",
        ),
        ("logistic --data moons-at-two-rates.csv --eta 1 --eta 30", "a smaller η", "goes to ■;step 14"),
        ("logistic --data moons-at-two-rates.csv --eta 1 --eta 30 --steps 14", "a smaller η", "goes to ■"),
        (
            "curve --data gdp-in-batches.csv --degree 10 --batch-size 4 --validation 0.5",
            "rises",
            "on both sets",
        ),
        (
            "network --data xor4.csv --hidden 2 --activation relu --eta 0.1 --steps 2000",
            "probabilities are all alike;get no gradient",
            "has overfitted",
        ),
        (
            "curve --data weak-slope-many-rows.csv --loss huber --validation 0.2",
            "That is a pattern",
            "does not confirm",
        ),
        ("curve --data five-doses.csv", "do not trust it in the gaps", "does best"),
        ("penalty --data five-doses.csv", "swings far", "needs no penalty"),
        ("penalty --data gdp-with-a-gap.csv", "favours;swings far from the data", "needs no penalty"),
        ("curve --data straight-prices.csv", "degree 1", "degree 10 does best"),
        (
            "logistic --data coin-tosses-won.csv --degree 4 --validation 0.3 --steps 50",
            "could be chance",
            "puts the probability",
        ),
        (
            "penalty --data rents-by-area.csv --l1 0.01 --degree 4 --validation 0.5 --seed 1",
            "cannot choose",
            "favours",
        ),
        ("network --data product-to-and-fro.csv --steps 3000 --hidden 2", "to and fro", "levelled off"),
        (
            "curve --data population-by-year.csv --optimizer adamw --weight-decay 0.3 --loss huber",
            "decay",
            "nan ",
        ),
        ("curve --data lucky-split.csv", "perhaps by luck", "overfitting;does best;, we predict"),
        ("network --data one-outlier-held-out.csv --validation 0.1 --seed 1", "cannot tell", "is typically"),
        ("curve --data skewed-income.csv --steps 30 --seed 1", "already overfits", "needs more steps"),
        ("logistic --data apples-and-oranges.csv --l1 0.01 --validation 0.25 --seed 2", "100%", "overfit"),
        ("network --data zigzag-ring.csv", "still falls", "levelled off"),
        ("network --data coin-flips-in-patches.csv", "could be chance", "the probability that"),
        ("network --data coin-flips-with-a-trend.csv", "could be chance", "the probability that"),
        ("network --data noise-of-three.csv", "On new examples it may do worse", "Guessing the mean"),
        ("network --data lucky-noise.csv --eta 30", "the descent diverges", "underfitting"),
        (
            "network --data won-by-luck.csv --validation 0.3",
            "Do not trust its probabilities",
            "probability that",
        ),
        ("network --data two-close-frauds.csv", "finds 12 of its 27", "underfitting"),
        ("curve --data five-levels.csv --intercept none", "has no intercept", "swings;in the gaps"),
        (
            "network --data raw-loans.csv --scale none --activation relu",
            "Try standardizing",
            "Another threshold",
        ),
        (
            "network --data few-of-twenty.csv --hidden 8,8 --eta 0.1 --validation 0.4 --seed 1",
            "did better on the validation set at step",
            "It needs more steps",
        ),
        ("logistic --data slight-trend.csv --eta 0.001", "far too short", "levelled off;close to its lowest"),
        (
            "penalty --data rents-of-flats.csv --l1 0.01 --l1 1 --steps 200 --validation 0.2 --seed 2",
            "cannot choose λ yet",
            "penalty helps",
        ),
        ("network --data band.csv --hidden 1 --l2 0.01", "or too small;more neurons", "features may"),
        (
            "backprop --data labels-by-chance.csv --activation sigmoid --steps 30",
            "not there yet",
            "gains little",
        ),
        ("curve --data a-vee.csv --validation 0.4", "overfitting", "The truth was 0.836"),
        ("network --data areas-and-rooms.csv --lang es", "de area, rooms y age", "The cure"),
        ("penalty --data many-columns.csv", "lowest with no penalty", "needs no penalty"),
        ("curve --data growth.csv", "degree 8 does best", "does worse on new examples"),
        ("network --data carbon.csv --eta 0.001", "Saturated neurons: 4 of 4", "far too short"),
        ("penalty --data one-wave.csv --l1 0.001", "favours λ = 0.001", "Another might"),
        ("penalty --data wide-classes.csv --model logistic", "that model hardly beats", "penalty helps"),
        ("curve --data one-wave.csv --degree 3 --eta 0.0001 --steps 500", "blows up too", "it ends with"),
        (
            "logistic --data weak-trend.csv --degree 5 --validation 0.3 --seed 3",
            "not on the validation",
            "chance",
        ),
        (
            "logistic --data weak-trend.csv --batch-size 8 --eta 1",
            "steps are too long",
            "its lowest;too little",
        ),
        ("logistic --data weak-trend.csv --batch-size 8 --eta 0.1", "close to its lowest", "too long"),
        ("network --data weak-trend.csv --eta oscillating --hidden 1", "steps are too long", "cannot tell"),
        (
            "network --data house-prices.csv --optimizer adam --eta 0.01 --activation relu",
            "standardize",
            "Dead",
        ),
        ("curve --data forces.csv --optimizer rmsprop --eta 0.01 --validation 0.5", "blows up", "more steps"),
        ("penalty --data product-only.csv --l1 0.01 --l1 0.3 --l1 3", "hardly beats", "penalty helps"),
        ("curve --data eight-on-a-line.csv --validation 0", "passes through", "underfitting"),
        ("curve --validation 0", "underfitting", "does best"),
        ("curve --data ball.csv --loss mae --seed 1", "degree 2", "degree 10 does best"),
        ("backprop --data raw-band.csv --activation sigmoid --hidden 3 --eta 0.01", "standardize", "short"),
        ("penalty --data yearly-co2.csv --l1 0.0001 --batch-size 8", "cannot choose λ yet", "too much"),
        ("network --data fall.csv --validation 0.3", "Step 150", "overfitted"),
        ("penalty --data fall.csv --l1 0.001", "could still go lower", "too much;have converged"),
        ("curve --data deep-wave.csv --batch-size 4 --validation 0.1 --loss huber", "10 does best", "tie"),
        (
            "network --data coin-labels.csv --eta 1 --validation 0.3 --seed 2 --hidden 8,8 "
            "--activation sigmoid",
            "already overfits",
            "Give it more",
        ),
        ("penalty --data no-trend.csv --seed 2", "hardly beats guessing", "penalty helps"),
        (
            "network --data two-outliers.csv --hidden 4,4 --activation relu --optimizer adam --eta 0.05 "
            "--steps 500",
            "only the rest can learn;, we predict",
            "Try a smaller",
        ),
        ("curve --data two-outliers.csv", "half of its misses are under", "typically"),
        ("logistic --data disc.csv --degree 2 --steps 3", "not there yet", "side to side"),
        ("network --data three-waves.csv --hidden 1 --eta 0.01", "may be too simple", "for that scale"),
        ("curve --scale orthogonal --eta 1", "Try a smaller η;steps are too long", "more steps"),
        ("curve --scale orthogonal --eta 0.999 --steps 40", "side to side, and gain little", "more steps"),
        ("curve --scale orthogonal --eta 1.001 --steps 40", "has not settled", "blows up"),
        ("curve --data u-shape.csv", "underfitting;so take degree 2", "say too little"),
        ("curve --data pure-noise.csv --degree 2 --seed 4", "no better than guessing", "does best"),
        ("backprop --data raw-sine.csv --hidden 1 --eta 0.01", "Saturated neurons;standardize", "too large"),
        ("network --data middle-band.csv --hidden 1 --eta 1", "has not converged", "too long"),
        (
            "network --data two-groups.csv --hidden 8,8 --optimizer adamw --weight-decay 0.3 "
            "--validation 0.3 --seed 2",
            "has been lower",
            "still falls",
        ),
        (
            "network --data cut-off.csv --activation relu --eta 5 --steps 100 --validation 0.5 --seed 1",
            "Dead neurons",
            "side to side",
        ),
        ("network --data steep-growth.csv --steps 3000 --hidden 1", "has risen again", "stops improving"),
        ("backprop --data one-step.csv --eta 0.5 --hidden 1 --seed 2", "steps are too long", "not scaled"),
        ("logistic --data faint.csv --l1 0.3", "a smaller λ may find it", "say too little"),
        ("backprop --data rents.csv --eta 0.1", "Saturated neurons;standardize", "too large"),
        ("penalty --data dose-response.csv --l2 0.01 --steps 50", "two-weight example", "too soon to judge"),
        ("curve --data tea.csv --optimizer adamw", "degree 4 does best", "After step;early stopping"),
        ("network --data tea.csv --epochs 5 --batch-size 1", "has not converged", "gains little now"),
        ("logistic --data sick.csv --validation 0.3", "no better than guessing", "overfit"),
        ("curve --data anscombe-two.csv", "degree 2 does best", "does worse on new examples"),
        ("curve --data four-years.csv --degree 12", "so take degree 12", "take the simpler"),
        (
            "network --data thirty-doses.csv --hidden 2 --optimizer adam --eta good --validation 0.2",
            "typically",
            "overfit",
        ),
        ("curve --data two-outliers.csv --predict 900", "half of its misses;Away from it", "typically"),
        ("logistic --data twenty-exams.csv --degree 2 --batch-size 4", "close to its lowest", "close to ("),
        ("network --data sleep-and-marks.csv", "little or no better than guessing", "not converged"),
        ("curve --data absorbance.csv --eta 0.1", "First standardize", "more steps"),
        ("network --data sixty-sines.csv --hidden 1", "underfitting", "could be chance"),
        ("network --data dilutions.csv --validation 0.3", "typically", "overfit"),
        ("logistic --data coin-flips.csv", "could be chance", "sign of overfitting"),
        ("network --data twenty-wide.csv --validation 0.25", "a sign of overfitting", "typically"),
        ("curve --data life-by-gdp.csv --y life", "beats degree 6. But do not trust it", "take the simpler"),
        ("curve --data shoe-sizes.csv --y score", "does not confirm it", "That is a pattern"),
        ("penalty --data flat-prices.csv --y price --steps 50", "Another λ might", "needs no penalty"),
        ("network --data sixty-apart.csv --batch-size 1 --epochs 10", "still falls", "levelled off"),
        (
            "network --data sixty-apart.csv --batch-size 1 --epochs 10 --activation sigmoid",
            "still falls",
            "levelled off",
        ),
        ("network --data xor4.csv --eta 1 --hidden 2", "too small, or stuck", "threshold"),
        ("logistic --data xor --l1 0.05", "may be too simple", "may find it"),
        ("curve --data weak-slope.csv", "does not confirm it", "could be chance"),
        (
            "penalty --data marks-at-random.csv --optimizer adam --eta 0.1 --steps 300 --validation 0 "
            "--l1 0.1",
            "needs more steps",
            "may not be enough",
        ),
        ("logistic --data sprouting.csv", "accuracy is 72%", "With temp"),
        (
            "network --data age-bought.csv --optimizer adam --eta 0.01",
            "has not converged",
            "too long;too large",
        ),
        (
            "logistic --data survival.csv --batch-size 1 --epochs 5",
            "has not converged",
            "close to its lowest",
        ),
        ("curve --data shoes-and-iq.csv --seed 2", "does not confirm it", "That is a pattern"),
        ("logistic --data rare.csv", "perhaps by luck. False alarms: 17", "training cases"),
        (
            "logistic --data rare-fraud.csv",
            "At a threshold of 0.03, it finds 10 of its 12 training cases. False alarms: 63",
            "luck",
        ),
        (
            "curve --data signal.csv --degree 1 --degree 2 --degree 3",
            "the simplest curve hardly beats guessing",
            "may say too little",
        ),
        ("logistic --data rare-illness.csv --l1 1", "Try a smaller λ", "Moving the threshold"),
        ("network --data strain.csv --validation 0.3", "still falls", "side to side"),
        ("penalty --steps 30", "no weight is at zero yet", "L1 sets"),
        ("penalty --l1 0.01 --eta 1", "so the weights mislead", "cannot choose"),
        ("logistic --l2 0.05 --validation 0.3", "log-loss + L2 = 0.283 + 0.075", "0.358"),
        (
            "backprop --data buyers.csv --y bought --eta 0.1 --scale none",
            "Saturated neurons",
            "may gain more later",
        ),
        ("network --data moons.csv --validation 0.3", "First, train a straight boundary", "too soon"),
        (
            "backprop --data a-times-b.csv --activation sigmoid --eta 0.01",
            "has not converged",
            "too long;smaller η",
        ),
        (
            "curve --data co2-by-year.csv --degree 2 --batch-size 1 --epochs 10 --validation 0.2",
            "has not converged",
            "clearly beats",
        ),
        ("curve --data sleep-weak.csv --seed 1", "no curve clearly beats degree 1", "Take degree 10"),
        ("network --data few-frauds.csv --validation 0.3", "It also overfits", "False alarms"),
        (
            "backprop --data rare.csv --eta 0.5 --scale standard --activation sigmoid",
            "one class is rare",
            "too long",
        ),
        (
            "logistic --data ring.csv --eta 0.5 --scale standard --degree 3 --batch-size 1",
            "has not converged",
            "too long",
        ),
        (
            "logistic --data faint-classes.csv --degree 5 --steps 20 --batch-size 16",
            "has not converged",
            "levelled off",
        ),
        ("backprop --data free-fall.csv --eta 0.01", "Saturated neurons: 2 of 2", ", we predict"),
        ("penalty --data exact-plane.csv", "needs no penalty", "Another might"),
        (
            "network --data interaction.csv --hidden 4,4 --activation sigmoid --batch-size 4",
            "on the whole still falls",
            "only slowly",
        ),
        (
            "network --data one-class-held.csv --hidden 12 --validation 0.3 --l1 0.05",
            "no better than guessing",
            "cannot judge",
        ),
        (
            "curve --data two-strays.csv --seed 1",
            "An outlier, or a few, make most",
            "no better than guessing;does not confirm",
        ),
        (
            "network --data forty-noises.csv --stop-change 0.001 --validation 0.5 --seed 2 --hidden 8,8",
            "already overfits",
            "too soon",
        ),
        ("network --data tied-hours.csv --validation 0.2", "no better than guessing", "cannot judge"),
        ("curve --data skewed-gdp.csv --steps 5", "It needs more steps", "First standardize"),
        (
            "logistic --data chequers.csv --optimizer adamw --weight-decay 0.1 --degree 2",
            "Weight decay pulls",
            "more steps",
        ),
        (
            "network --data exam-passes.csv --steps 50 --hidden 8 --activation relu",
            "The run ends at step 50",
            "levelled off",
        ),
        (
            "curve --data fahrenheit.csv --loss huber --validation 0.2 --degree 1 --seed 0",
            "almost exact",
            "has not finished",
        ),
        ("network --data xor4.csv", "about the same probability", "This one has"),
        (
            "network --data fraud-sums.csv --hidden 2 --activation softplus --l2 0.01 --optimizer nesterov",
            "one class is rare",
            "crushed",
        ),
        (
            "network --data tide-levels.csv --hidden 8,8 --activation sigmoid --steps 200",
            "underfitting",
            "has overfitted;, we predict",
        ),
        ("network --data ages-of-buyers.csv --l2 0.001", "may say too little", "smaller λ"),
        (
            "logistic --data sick-at-random.csv --degree 5 --eta 0.01 --steps 500",
            "Powers of the features",
            "First standardize",
        ),
        (
            "network --data coin-flips-60.csv --hidden 8,8 --activation relu",
            "may only fit noise",
            "with more steps",
        ),
        ("penalty --data four-idle-columns.csv", "Another might", "needs no penalty"),
        ("penalty --l1 0.01 --l1 0.1 --eta 1", "too large for some of these descents", "sets"),
        ("network --hidden 3,2", "puts hidden layers", "a hidden layer"),
        ("logistic --data apples-and-pears.csv --eta 100", "for the descent to lower", "moves into place"),
        (
            "network --data one-period.csv --l2 0.01 --optimizer rmsprop --eta 0.1",
            "steps are too long;a smaller η",
            "not scaled;standardize",
        ),
        (
            "network --data hours-and-passes.csv --hidden 2 --eta 3",
            "The cure is a smaller η",
            "gains little now",
        ),
        ("network --data hours-and-passes.csv --hidden 1 --eta 5", "The cure is a smaller η", "only slowly"),
        (
            "network --data a-few-marks.csv --hidden 8,4 --activation relu --batch-size 1 --epochs 5",
            "more steps",
            "Dead",
        ),
        (
            "curve --data idle-column-30.csv --optimizer adamw --eta 0.1",
            "tandardize",
            "keeps it from a good fit",
        ),
        ("network --data sixty-coin-tosses.csv", "could be chance", "probabilities beat guessing"),
        (
            "network --data likes-at-random.csv --schedule cosine --validation 0.1 "
            "--hidden 4,4 --activation sigmoid",
            "holds only one class",
            "the probability that",
        ),
        ("penalty --l1 0.01", "Set aside 7;favours λ = 0.01", "ridge"),
        ("curve --data one-bad-row.csv", "One example makes over half", "underfitting"),
        ("backprop --data large-areas.csv --eta 0.5 --steps 20", "steps are too long", "not scaled"),
        (
            "network --data one-huge-y.csv --eta 0.01 --activation sigmoid --steps 300",
            "an outlier",
            "standardize",
        ),
        ("backprop --data sine.csv", "may gain more later", "levelled off"),
        (
            "penalty --data five-weak-features.csv --model logistic --l2 10",
            "hardly beats guessing",
            "favours",
        ),
        (
            "network --data xor --l2 10 --eta 0.3 --steps 500",
            "diverges;too steep for η",
            "its shape;overfit",
        ),
        ("network --data xor4.csv --hidden 2 --activation relu", "accuracy is 100%", "Dead"),
        (
            "network --data xor4.csv --hidden 2 --activation sigmoid --start 0,0,0,0,0,0,0,0,0",
            "gradient is exactly zero;random weights",
            "moves all;its own line",
        ),
        ("curve --data near-tie.csv", "beats degree 2. In a tie;no clear sign", "does best"),
        ("curve --data straight.csv --optimizer nesterov", "beats degree 1", "overfitting.;does best"),
        ("curve --data outlier.csv", "validation loss is higher;degree 2 does best", "After step 0"),
        ("curve --optimizer momentum", "In the end the training loss is lower", "still falls"),
        ("penalty --l2 1", "Another λ might", "needs no penalty"),
        ("network --eta 30", "steps are too long", "more steps"),
        ("backprop --hidden 2 --start 0,0,0,0,0,0,0,0,0", "levelled off;began alike", "still falls"),
        ("backprop --hidden 2 --activation relu --start=-9,1,1,-9,1,1,0,1,1", "Dead neurons", "began alike"),
        ("logistic --data overlap.csv", "probabilities beat guessing", "say too little"),
        ("plane --data typo.csv --loss mae", "Half of its misses are under", "typically"),
        ("network --data two-classes --l1 0.05", "accuracy", "its shape"),
        ("curve --data exact.csv --l2 5", "degree", "bends to suit"),
        ("curve --data skewed.csv", "degree 1", "diverges"),
        ("logistic --data far.csv", "An outlier, or a few", "say too little"),
        ("penalty --data straight.csv --degree 1 --eta 1.5", "steps are too long", "alone"),
        ("network --data noise.csv --validation 0.4 --hidden 16 --optimizer adam", "validation", "typically"),
        ("logistic --batch-size 1 --eta 0.0001 --steps 200", "needs more steps", "smaller η"),
        ("logistic --data ring --l2 0 --l2 0.1 --degree 2 --validation 0.3", "take", "not to be trusted"),
        ("curve --data exact.csv --intercept none", "degree 1", "too stiff"),
        ("penalty --data smooth.csv", "needs no penalty", "swing"),
        ("penalty --l1 0.01 --eta 1", "steps are too long", "exactly zero;every weight"),
        (
            "curve --data adamw.csv --degree 3 --validation 0.2 --optimizer adamw",
            "Degree",
            "not finished;converged",
        ),
        ("logistic --data buyers.csv --y bought --eta 0.01", "blew up;not scaled", "always go lower"),
        (
            "logistic --data rare.csv",
            "guessing gets 95%;finds 0 of its 2",
            "probability that fraud = 1 is",
        ),
        ("logistic --data ring --degree 1 --degree 3", "take ■ degree 3;no better than guessing", "overfit"),
        ("logistic --data chips.csv --degree 6 --l2 0.004", "plus a penalty", "overfit"),
        ("penalty --data chips.csv --model logistic --degree 6", "boundary calms down", "not converged"),
        ("backprop --data houses.csv", "target is standardized;MSE = 0.0", "guessing"),
        ("backprop --data buyers.csv --y bought --eta 0.1", "Saturated neurons: 2 of 2;standardize", "Dead"),
        ("logistic --steps 2 --eta 0.01 --predict 1,1", "too soon;not to be trusted", "moves into place"),
        ("curve --data typo.csv", "an outlier", "say too little;predict score ="),
        ("curve --data near-tie.csv --scale standard --l2 0.5", "plus a penalty", "no clear sign"),
        ("curve --scale standard --l2 100", "crushed", "bends to suit"),
        ("network --l2 1 --eta 5", "penalty alone", "not scaled"),
        ("logistic --data same-spot.csv", "accuracy", "1.5"),
        ("curve --data lucky-noise.csv --seed 3", "degree 1", "underfitting"),
        ("logistic --data loans.csv --eta oscillating", "from side to side", "cannot blow up"),
        ("logistic --data coin-tosses.csv --batch-size 4 --eta 1", "a smaller η", "sooner"),
        ("softmax --data three-random-classes.csv --batch-size 4 --eta 0.5", "a smaller η", "close to its"),
        ("network --data band.csv --optimizer adagrad --eta 0.01", "not there yet", "levelled off"),
        ("curve --data typo.csv --steps 5", "more steps", "Check that one first"),
        ("curve --data exact.csv", "take the simpler", "has not finished"),
        ("logistic --data ring.csv --eta 0.000001", "far too short", "levelled off"),
        ("logistic --data chips.csv --eta 0.000001", "far too short", "levelled off"),
        ("network --data noise.csv --l2 1", "If there is a pattern", "Try a far smaller"),
        ("logistic --data rare.csv --l1 1", "about the same probability", "threshold"),
        (
            "network --data large-areas.csv --eta 0.0001",
            "the features and the target",
            "features, and choose",
        ),
        ("softmax --data two-rare-classes.csv", "use its probabilities", "say too little"),
        ("curve --data exact.csv --stop-change 0.01", "degree 1 has not finished", "more closely;a tie"),
        (
            "network --data collapse.csv --activation relu --optimizer rmsprop --steps 2000 --l2 0.01 --eta "
            "oscillating",
            "a smaller η",
            "crushed",
        ),
        ("curve --data skew.csv --l2 1 --validation 0.5", "degree 10", "bends to suit"),
        ("curve --data runge.csv --seed 2 --validation 0.5", "overfitting", "early stopping;noise"),
        ("curve --data nine-rows.csv", "degree 2", "beats degree 1"),
        ("network --data chips.csv --schedule cosine", "schedule has made", "may gain more later"),
        ("penalty --data five-noises.csv --l2 0.1 --l2 1", "best of these, λ = 1, hardly", "needs no"),
        ("network --data animals.csv --eta 0.1", "Saturated", "steps shrink"),
        ("network --data ring.csv --eta 0.0001", "too soon;standardize", "Saturated"),
        (
            "network --data xor-rows.csv --hidden 2 --activation relu --eta 0.1",
            "even short steps",
            "a smaller",
        ),
        ("curve --data years.csv --scale none", "degree 10 has not finished", "as low as it ever was"),
        ("penalty --data flipped-majority.csv --model logistic", "The penalty helps", "guessing"),
        ("logistic --data no-rare-held-out.csv --validation 0.1 --seed 1", "only one class", "no better"),
        (
            "penalty --data no-rare-held-out.csv --model logistic --validation 0.1 --seed 1",
            "only one class",
            "test set",
        ),
        ("backprop --data xor4.csv --activation sigmoid --eta 0.5 --steps 900", "more steps", "a smaller η"),
        ("logistic --data calm-then-bouncing.csv --optimizer rmsprop --eta 0.5", "Why?", "levelled"),
        ("logistic --data separable-hours.csv --eta 3 --steps 600", "accuracy", "too soon"),
        ("backprop --data separable-hours.csv --eta 1 --activation relu", "Dead", "levelled off"),
        ("curve --data flat-noise.csv", "could be chance", "That is a pattern"),
        ("network --data long-sine.csv", "will not fall at every step", "may gain more later"),
        ("network --data chips.csv --l1 0.3", "or another start", "it needs a far smaller"),
        ("network --data xor4.csv --hidden 2 --seed 4 --eta 0.5", "probabilities beat", "no better than"),
        ("network --data buyers.csv --y bought --eta 0.1 --l2 0.01", "Saturated;standardize", "crushed"),
        ("network --data weak-signal.csv", "probabilities beat guessing", "no better than"),
        ("backprop --data class-noise.csv --activation sigmoid --eta 0.001", "too soon", "levelled off"),
        ("curve --data sine.csv --loss huber --eta 1", "1 has not settled;3 blows up", "not finished"),
        ("curve --data parabola.csv", "beats degree 2", "degree 4"),
        (
            "penalty --data separable-hours.csv --model logistic --degree 1",
            "Another λ might",
            "needs no penalty",
        ),
        ("network --data circle.csv --optimizer adam --eta 1", "more steps", "up and down"),
        ("network --data loans.csv --optimizer adam --eta 1", "Saturated", "still falls"),
        (
            "curve --data skewed-incomes.csv --seed 3",
            "swings far;not trust;income = 50,",
            "no clear sign;does best",
        ),
        ("curve --data skewed-incomes.csv --validation 0", "swings far", "life = −"),
        ("curve --data skewed-incomes.csv --seed 3 --predict 300", "in a gap;Away from", "With income"),
        ("penalty --data wide.csv --l1 0.3", "or lasso;sets 8 of the 15", "ridge;growing"),
        ("network --data moons.csv --optimizer adam --eta 1", "more steps", "jump"),
        ("network --data moons.csv --activation relu --eta 10 --steps 2000", "Dead neurons", "more steps"),
        ("network --data moons.csv --l2 0.1", "accuracy", "its shape"),
        ("penalty --data genes.csv", "Another might", "needs no penalty"),
        ("curve --data fifteen-rows.csv --steps 100", "already overfits", "needs more steps"),
        ("curve --data tiny-numbers.csv --steps 25", "degree 10", "no clear sign"),
        ("curve --data held-out-outlier.csv --seed 4", "The truth was 10.1", "−23.9"),
        (
            "network --data adverts.csv --hidden 8 --validation 0.3 --optimizer adamw --weight-decay 0.5",
            "Only new examples can tell",
            "The cure;a good fit",
        ),
        ("logistic --data smokers.csv", "probabilities beat guessing", "say too little"),
        ("logistic --data exams.csv --eta 1 --steps 2000", "steps are too long", "levelled off"),
        ("curve --data study-hours.csv --seed 2", "With hours = 5.1 it predicts", "hours = 9.5 it"),
        ("network --data faint.csv", "probabilities beat guessing", "no better than"),
        ("logistic --data exams.csv --stop-change 0.01 --steps 5000", "rule stricter", "more steps"),
        ("penalty --data areas-and-rooms.csv --l2 1 --scale none", "weights so far", "The largest has"),
        ("network --data target.csv --l2 0.02", "smaller λ", "say too little"),
        ("backprop --data products.csv --eta 0.2", "a smaller η", "more steps"),
        ("backprop --data xor4.csv --eta 1", "a smaller η", "levelled off"),
        ("penalty --data held-out-typo.csv", "An outlier, or a few", "hardly beats guessing"),
        ("network --data held-out-typo.csv --validation 0.3", "An outlier, or a few", "no better"),
        ("curve --data near-tie.csv --loss sse", "It is a sum", "Compare the"),
        (
            "logistic --data temperatures.csv --y ok --validation 0.1 --seed 1",
            "not on the validation",
            "many parameters",
        ),
        ("logistic --data temperatures.csv --y ok --validation 0.3 --seed 1", "no better than", "overfitted"),
        ("logistic --data three-far.csv", "An outlier, or a few", "say too little"),
        ("logistic --data blobs.csv --degree 3 --eta 0.1 --steps 5", "more steps", "standardize"),
        (
            "logistic --data xor-noisy.csv --degree 2 --l1 10 --optimizer momentum --eta slow",
            "a smaller λ",
            "It needs more steps",
        ),
    ],
)
def test_the_story_is_the_one_that_happened(command, said, not_said, script):
    captions, _ = script(command)
    assert [each for each in said.split(";") if each.lower() not in captions.lower()] == []
    assert [each for each in not_said.split(";") if each in captions.replace("noise: overfitting.", "")] == []


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("command", "failure"),
    [
        ("logistic --data buyers.csv --y bought --eta 0.01", "diverged"),
        ("logistic --data buyers.csv --y bought --lr 0.01", "diverged"),
        ("network --l2 0.1", "crushed"),
        ("network --data xor --l2=10 --eta 0.3 --steps 500", "diverged"),
        ("network --data xor4.csv --hidden 2 --start 0,0,0,0,0,0,0,0,0", "no-gradient"),
        ("network --data xor --hidden 2 --start 0.1,0.5,0.4,0.1,0.5,0.4,0,0.3,0.3", "identical-units"),
        ("network --data xor4.csv --hidden 3 --activation relu --eta 5", "dead-units"),
        ("network --steps 5", "unfinished"),
        ("backprop --data buyers.csv --y bought --eta 0.1", "saturated-units"),
        ("penalty --l1 0.01 --eta 1", "bounced"),
        ("curve --data houses.csv --degree 2 --optimizer adamw", "decayed"),
    ],
)
def test_the_command_in_the_note_cures_the_failure(command, failure, gdviz_command, diagnoses):
    assert diagnoses(*command.split())[-1]["failure"] == failure
    notes = gdviz_command("trace", *command.split())[2]
    cure = shlex.split(notes.partition("note: as in: gdviz trace ")[2].splitlines()[0])
    cured = diagnoses(*cure)[-1]
    assert (cured["failure"], cured["progress"], cured["beats_guessing"]) == (None, "converged", True)


@pytest.mark.slow
def test_a_note_says_that_a_named_eta_also_brings_another_start(script):
    notes = script("network --data xor-rows.csv --hidden 2 --activation relu --eta 0.1")[1]
    assert "It trains with --eta good. Then gdviz also looks for a good start" in notes


def test_a_note_tells_how_to_make_data_overfit_that_does_not(script):
    command = script("curve --data near-tie.csv")[1].partition("as in: gdviz script ")[2].splitlines()[0]
    assert "does worse on new examples: overfitting" in script(command.replace("--json", ""))[0]


def test_a_perfect_fit_has_converged_and_accuracy_stands_beside_guessing(gdviz_command):
    exact = "backprop --data three-rows.csv --order contiguous --eta 0.1 --steps 3000"
    assert gdviz_command("trace", *exact.split())[1].startswith("converged after")
    assert "accuracy 95.00% (guessing 95.00%)" in gdviz_command("trace", "logistic", "--data", "rare.csv")[1]


def test_backprop_learns_prices_and_gives_theta_in_their_units():
    clip = gdviz.render("backprop", data="houses.csv", size="64x36", fps=1, duration=2)
    area, price = np.loadtxt("houses.csv", delimiter=",", skiprows=1).T
    b1, w1, b2, w2, c, v1, v2 = clip.trace.theta[-1]
    predicted = c + v1 * np.tanh(b1 + w1 * area) + v2 * np.tanh(b2 + w2 * area)
    assert np.mean((price - predicted) ** 2) < 0.1 * price.var()
    assert clip.diagnoses[0]["failure"] is None
    again = gdviz.render(clip.recipe, eta=0.9 * clip.trace.eta[0], output="again.mp4")
    assert again.trace.loss[0] == pytest.approx(clip.trace.loss[0])


@pytest.mark.slow
def test_the_limit_that_the_terminal_gives_holds_for_the_penalties_that_the_scene_adds(script):
    limit = float(
        re.search(r"λ = 1 needs η below (\d\.\d+)", script("penalty --data quad.csv --eta 1")[1])[1]
    )
    assert "diverges" in script(f"penalty --data quad.csv --eta {1.05 * limit}")[0]
    assert "diverges" not in script(f"penalty --data quad.csv --eta {0.95 * limit}")[0]


@pytest.mark.slow
def test_a_limit_of_the_two_weight_example_is_given_as_that(script):
    assert (
        "two-weight example is another model, and with λ = 1" in script("penalty --l2 1 --eta diverging")[1]
    )


@pytest.mark.slow
def test_no_note_calls_a_fit_right_that_blew_up(script):
    assert "itself right" not in script("curve --data years.csv --loss huber --eta 1")[1]


def test_a_network_is_not_stopped_far_above_the_line_that_it_could_match():
    x, y = np.loadtxt("houses.csv", delimiter=",", skiprows=1).T
    line = np.mean((np.polyval(np.polyfit(x, y, 1), x) - y) ** 2)
    assert gdviz.descend(data="houses.csv", model="network").loss[-1] < 1.25 * line + 0.002 * y.var()


@pytest.mark.parametrize("seed", range(4))
def test_with_more_features_than_rows_l1_ends_where_no_weight_can_gain(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(10, random.integers(10, 25)))
    y, strength = x[:, 0] - 2 * x[:, 1] + random.normal(size=10), random.choice([0.02, 0.2, 1])
    intercept, *weights = gdviz.descend(data=(x, y), l1=strength, steps=1).minimum
    pulls = 2 * (y - intercept - x @ weights) @ x / len(y)
    assert np.abs(pulls).max() < 1.0001 * strength
    assert np.where(weights, pulls, 0) == pytest.approx(strength * np.sign(weights))


@pytest.mark.parametrize(
    "flags", ["house-spike.csv --steps 2000", "rare-illness.csv --activation sigmoid --steps 3000"]
)
def test_a_run_that_only_stops_sooner_is_no_cure(flags, script):
    _, notes = script(f"network --data {flags}")
    assert "has not converged" in notes
    assert "without --steps" not in notes


def test_json_agrees_with_the_film_that_a_small_loss_can_be_unfinished(diagnoses):
    (found,) = diagnoses("curve", "--data", "exact.csv", "--degree", 1, "--stop-change", 0.01)
    assert found["progress"] == "unfinished"


def test_json_tells_how_penalties_stand_on_the_validation_set(diagnoses):
    found = diagnoses("penalty", "--l2", 0, "--l2", 0.01, "--l2", 300)
    assert [each.get("penalty") for each in found] == [None, "helped", "crushed"]
    assert [each["on_validation"] for each in found] == ["beaten", "best", "beaten"]


def test_two_samples_of_one_loss_seldom_differ_and_a_steady_gain_does():
    losses = np.random.default_rng(0).normal(size=(400, 2, 30)) ** 2
    assert np.mean([is_clearly_lower(*pair, 0) for pair in losses]) < 0.15
    assert is_clearly_lower(0.9 * losses[0, 0], losses[0, 0], 0)
    assert not is_clearly_lower(0.98 * losses[0, 0] + 0.05 * (losses[0, 1] - 1), losses[0, 0], 0)
    assert not is_clearly_lower(0.995 * losses[0, 0], losses[0, 0], 0)


@pytest.mark.parametrize(
    ("recipe", "last"),
    [("backprop-0.3.0.toml", 206.296), ("adamw-0.3.0.toml", 1.63939)],
)
def test_a_recipe_of_0_3_0_keeps_the_scaling_that_it_had(recipe, last):
    clip = gdviz.render(recipe, output="clip.mp4")
    assert clip.trace.theta[-1, -1] == pytest.approx(last, rel=1e-3)
    assert gdviz.render(clip.recipe, output="again.mp4").trace.theta[-1, -1] == pytest.approx(last, rel=1e-3)


def test_neighbours_seldom_agree_on_noise_and_do_on_a_chessboard():
    random = np.random.default_rng(0)
    x = random.uniform(0, 3, (300, 80, 2))
    assert 0.02 < np.mean([neighbours_agree(each, random.normal(size=80)) for each in x]) < 0.1
    assert all(neighbours_agree(each, np.floor(each).sum(axis=1) % 2) for each in x[:50])


def test_a_flexible_curve_that_misses_two_rows_is_not_said_to_gain_little(script):
    assert "trains without --steps" in script("curve --data eight-marks.csv --steps 5")[1]


def test_exact_data_is_not_said_to_overfit_with_fewer_rows(script):
    assert "it has no noise to overfit" in script("curve --data parabola.csv")[1]


def test_a_rare_class_model_is_called_near_guessing_only_in_accuracy(script):
    notes = script("logistic --data sick.csv --batch-size 1 --eta 1")[1]
    assert "its accuracy stays near that of guessing" in notes


def test_a_note_on_one_of_several_curves_names_its_degree(script):
    notes = script("curve --data sixty-sines.csv --degree 2 --eta 0.1")[1]
    assert "at degree 2, the loss blew up" in notes and ". Degree 2 " in notes


def test_the_worst_miss_is_quoted_in_few_digits(script):
    table = np.loadtxt("high-wave.csv", delimiter=",", skiprows=1)
    np.savetxt("long.csv", table * (np.pi, 1), "%.9f", ",", header="x,y", comments="")
    assert "With x = 1.92 it predicts" in script("curve --data long.csv --seed 1")[0]


def test_a_note_on_one_of_several_penalties_names_its_strength(script):
    assert "at λ = 0.5, the descent has not converged" in script("penalty --l2 0.5 --steps 2")[1]
