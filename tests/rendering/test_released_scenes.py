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
    # A run may go on for longer, until its digits are those of the minimum.
    for trace, (verdict, steps, loss) in zip(clip.traces, RUNS[name], strict=True):
        assert (trace.verdict, trace.loss[steps]) == (verdict, pytest.approx(loss))
    assert not [note for note in clip.notes if "Did you mean" in note]
    pictures = decoded(clip.path)[:, 30:]
    assert len(pictures) == 12
    assert np.ptp(pictures[-1, ..., 0]) > 100
    assert np.abs(pictures[-1] - pictures[3]).max() > 100
