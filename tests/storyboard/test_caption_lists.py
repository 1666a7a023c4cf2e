"""Users have stored lists of captions, which go by position. So the beats that a list counts are frozen."""

import json
from pathlib import Path

import pytest
from conftest import clips_of

from gdviz.config.catalog import SCENE_NAMES
from gdviz.narration.notation import as_text

FROZEN = json.loads((Path(__file__).parents[1] / "samples/caption-ids.json").read_text("utf-8"))
"""For each scene and some settings, the ids of the beats that a list counts, in order."""


def test_every_scene_has_its_ids_frozen():
    assert list(FROZEN) == list(SCENE_NAMES)


@pytest.mark.exhaustive
@pytest.mark.parametrize(("name", "case"), [(name, case) for name in FROZEN for case in FROZEN[name]])
def test_a_list_of_captions_meets_the_beats_that_it_was_written_for(name, case):
    Path("r.toml").write_text(
        f'version = 1\nscene = "{name}"\ncaptions = {json.dumps(case["ids"])}\n', "utf-8"
    )
    passages = clips_of("r.toml", size="160x90", **case["settings"])[0].scene.storyboard.script.passages
    shown = [(passage.id, as_text(passage.phrase)) for passage in passages if passage.phrase]
    # A model that failed has its cure where it had a warning of overfitting.
    ids = ["cure" if name.endswith("may-overfit") and "cure" in dict(shown) else name for name in case["ids"]]
    assert shown == list(zip(ids, case["ids"], strict=True))
