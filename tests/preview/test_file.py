"""The preview's changes to a file, however its author laid that out."""

import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gdviz import GdvizError
from gdviz.preview import form
from gdviz.preview.document import Document
from gdviz.preview.draft import Draft
from gdviz.preview.starting import file_to_preview

TOP = '# Mine\nversion = 1\nscene = "parabola"  # the first\n'
LESSON = '# Mine\nversion = 1\n[[scenes]]\ncard = "Hi"\n[[scenes]]\nscene = "parabola"  # the first\n'
LAYOUTS = [
    TOP,
    TOP.rstrip(),
    TOP.replace("\n", "\r\n") + "[settings]  # more\r\nLR = 0.02\r\n",
    TOP + 'beats.rule = "Old."  # short\nbeats.convex = { longer = 2 }\n',
    TOP + '[Settings]\nRow_Name = "a,b"\n[beats]  # all\nrule = { say = "Old." }\n',
    TOP + '[beats.rule]\n# why\nsay = "Old."\nlonger = 1\n',
    LESSON,
    LESSON + 'beats.01-parabola-rule.say = "Old."\n# next\n[[scenes]]\nscene = "slope"\n',
    LESSON + '[scenes.beats.rule]\nskip = true\n[speech]\nopening = "Old."  # ours\n',
]
TEXTS = st.none() | st.text(st.characters(codec="utf-8"), max_size=12)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(LAYOUTS), st.lists(st.tuples(st.integers(0, 6), TEXTS), max_size=5))
def test_any_changes_are_read_back_and_keep_the_comments(text, changes):
    document, wanted = Document(Path("a.toml"), text, tomllib.loads(text)), {}
    beats = [*document.scene(0), "beats"]
    places = [[*beats, beat, key] for beat in ("rule", "guess") for key in ("say", "speech")]
    places += [document.setting("eta", 0), document.setting("row-name"), document.setting("title")]
    for index, value in changes:
        document, wanted[index] = document.with_value(places[index], value), value
    again = Document(document.path, document.text, tomllib.loads(document.text))
    assert {index: again.value(places[index]) for index in wanted} == wanted
    for comment in ("# Mine", "# the first", "# next", "# why", "# more", "# all", "# ours"):
        assert comment in again.text or comment not in text
    assert ("\r\n" in text) == ("\r\n" in again.text)


def test_a_number_that_is_kept_in_a_reworded_caption_follows_the_run(table):
    draft = Draft(Path(table(TOP, name="a.toml")))
    asked = {"name": "say conclusion", "value": "Done in 43 steps, with 1.83.", "order": ["parabola"]}
    form.change(draft, asked)
    form.change(draft, {"name": "eta 0", "value": "0,1", "order": ["parabola"]})
    _, staging = draft.working()
    assert 'caption = "Done in {steps} steps, with {loss}."' in draft.path.read_text()
    assert staging.rows[-1].speech.startswith("After ")
    assert staging.rows[-1].caption == f"Done in {staging.scenes[0].study.lead.trace.steps} steps, with 1.83."


def test_new_words_restage_one_scene_with_its_runs_and_new_data_all(table, houses):
    scenes = '[[scenes]]\nscene = "bowl"\n[[scenes]]\nscene = "plane"\n'
    lesson = f'version = 1\n[settings]\ndata = "houses.csv"\n{scenes}'
    draft = Draft(Path(table(lesson, name="a.toml")))
    first = draft.working()[1].scenes
    form.change(draft, {"name": "say 02-plane-conclusion", "value": "There.", "order": ["bowl", "plane"]})
    second = draft.working()[1].scenes
    assert second[0] is first[0] and second[1] is not first[1] and second[1].study.runs is first[1].study.runs
    Path(houses).write_text("area,price\n1,2\n2,5\n3,5\n")
    assert [each.study.lead.trace.rows for each in draft.working()[1].scenes] == [3, 3]


def test_a_built_in_lesson_gets_a_file_once_and_that_is_never_replaced(houses):
    path = file_to_preview("regression", {"data": houses}, print)
    assert tomllib.loads(path.read_text("utf-8"))["settings"] == {"data": "houses.csv"}
    path.write_text(text := path.read_text("utf-8") + "# Mine\n", "utf-8")
    assert file_to_preview("regression", {"data": houses}, print) == file_to_preview("regression", {}, print)
    with pytest.raises(GdvizError, match="Leave out --lang"):
        file_to_preview("regression", {"lang": "pt"}, print)
    assert path.read_text("utf-8") == text


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("clip.mp4", "is neither"),
        ("none.toml", "no file"),
        ("bowl --data none.csv", "no file"),
        ("bowls", "bowl"),
    ],
)
def test_what_cannot_be_previewed_is_refused_and_leaves_no_file(arguments, words, gdviz_command):
    status, _, errors = gdviz_command("preview", *arguments.split(), "--no-open")
    assert (status, words in errors, list(Path().iterdir())) == (2, True, []), errors


def test_a_cure_that_was_tried_for_one_rate_is_still_right_for_the_next(table):
    draft = Draft(Path(table('version = 1\nscene = "curve"\n', name="a.toml")))
    for was, eta in [(None, 0.001), (0.001, 0.002), (0.002, "good")]:
        form.change(draft, {"name": "eta 0", "value": str(eta), "was": was, "order": ["curve"]})
        notes = draft.working()[1].notes
        assert notes == Draft(draft.path).working()[1].notes
        assert any("overfits, with --eta good" in note for note in notes) == (eta != "good")
