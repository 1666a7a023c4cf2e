"""Release 0.2.0 promised that a copy of one of its scenes keeps working. These are its thirteen."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import decoded

import gdviz

FOLDER = Path(__file__).parents[1] / "samples/scenes-0.2.0"
RUNS = json.loads((FOLDER / "runs.json").read_text())
"""Each run's verdict, steps and last loss, as that release gave them."""


@pytest.mark.parametrize("name", RUNS)
def test_a_released_scene_renders_the_runs_that_it_did(name):
    clip = gdviz.render(FOLDER / f"{name}.py", size="320x180", fps=2, duration=6)
    assert [[trace.verdict, trace.steps, trace.loss[-1]] for trace in clip.traces] == [
        [verdict, steps, pytest.approx(loss)] for verdict, steps, loss in RUNS[name]
    ]
    assert not [note for note in clip.notes if "Did you mean" in note]
    pictures = decoded(clip.path)[:, 30:]
    assert len(pictures) == 12
    assert np.ptp(pictures[-1, ..., 0]) > 100
    assert np.abs(pictures[-1] - pictures[3]).max() > 100
