"""MAE and Huber on many rows skip most of them, and still agree with reading every one."""

import numpy as np
import pytest

import gdviz
from gdviz import GdvizError
from gdviz.optim.fitting import DataObjective
from gdviz.optim.losses import loss_named
from gdviz.optim.model import LinearModel


@pytest.mark.parametrize("name", ["mae", "huber"])
@pytest.mark.parametrize("spread", [0, 1e-4, 0.02, 1, 1e200])
@pytest.mark.parametrize("level", [0, 2000])
def test_values_and_gradients_are_exact(name, spread, level):
    random = np.random.default_rng(0)
    x = random.integers(-9, 9, (6000, 2)) + float(level)
    model = LinearModel(x, x @ (5, 2) + random.integers(-9, 9, 6000), "learn")
    loss = loss_named(name, 2.0)
    objective = DataObjective(model, loss)
    positions = objective.minimum + spread * random.normal(size=(300, 3)) / (1 + level)
    assert objective.values(positions) == pytest.approx(loss.value(model.residuals(positions)), rel=1e-10)
    for position in positions[:5] if spread else ():
        plain = -loss.derivative(model.residuals(position)) @ model.design
        assert objective.gradient(position) == pytest.approx(plain, abs=1e-8)


@pytest.mark.parametrize(("scene", "given"), [("batches", {"epochs": 9}), ("race", {"steps": 900_000})])
def test_too_much_work_is_refused_before_any_run(scene, given, monkeypatch):
    monkeypatch.setattr("gdviz.optim.loop._probes", None)
    with pytest.raises(GdvizError, match="here the limit is 500000"):
        gdviz.render(scene, data="big-plane", loss="mae", **given)
