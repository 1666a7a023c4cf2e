"""Release 0.2.0 promised that a copy of one of its scenes keeps working. These are its thirteen."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import clips_of, decoded

import gdviz
from gdviz.narration.notation import as_text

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


@pytest.mark.exhaustive
@pytest.mark.parametrize("given", [{}, {"steps": 1}], ids=str)
@pytest.mark.parametrize("name", RUNS)
def test_a_list_of_captions_meets_the_shots_that_it_was_written_for(name, given):
    given = {"batches": {"data": "plane", **given}, "losses": {}}.get(name, given)

    def passages(target):
        return clips_of(target, size="160x90", **given)[0].scene.storyboard.script.passages

    def subject(passage):
        """Without the page, which a beat may have changed, and the sum that one caption has gained."""
        return passage.id.removeprefix(f"{passage.page}-").removesuffix("-total")

    old = list(map(subject, passages(FOLDER / f"{name}.py")))
    Path("r.toml").write_text(f'version = 1\nscene = "{name}"\ncaptions = {json.dumps(old)}\n')
    mine = [passage for passage in passages("r.toml") if passage.phrase]
    assert [as_text(passage.phrase) for passage in mine] == list(map(subject, mine)) == old
