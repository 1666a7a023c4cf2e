import re
import zlib
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from conftest import AWKWARD_TITLE, decoded, heard, sounding, write_tone
from PIL import Image
from pptx import Presentation
from scipy.ndimage import gaussian_filter
from talk import Viewer, slides_in, talk

import gdviz

LESSON = """version = 1
title = '</script><b>{{x}} $& título'
[[scenes]]
scene = "slope"
beats.which-way = { speech = "</script><img src=x onerror=alert(1)>" }
[[scenes]]
question = "Why?"
answer = "So."
"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aula d'água #1")
    (folder / "l.toml").write_text(LESSON, "utf-8")
    return talk(folder / "l.toml", folder / "a talk #2.html")[0]


def test_each_clip_ends_at_rest_on_its_still_where_the_next_begins(page):
    folder, last = page.with_name("a talk #2-files"), None
    for slide in slides_in(page):
        clip, still = (
            decoded(folder / f"{slide['id']}.mp4"),
            np.array(Image.open(folder / f"{slide['id']}.png"), float),
        )
        assert np.abs(clip[-1] - still).mean() < 3
        assert still.max() > 200
        if "slope" in slide["id"]:
            assert still[:18].max() > 200  # The caption.
            assert "-part-" in slide["id"] or np.abs(clip[-1] - clip[-2]).mean() < 0.3
        if last is not None:
            # Its first frame is a moment into the next move, which may shift a line by a pixel.
            assert np.abs(gaussian_filter(clip[0] - last, (2, 2, 0)))[26:].mean() < 3.5, slide["id"]
        last = still


def test_the_users_text_stays_text_and_the_page_asks_only_for_its_own_files(page, browser):
    viewer = Viewer(browser, page, "01-slope-which-way")
    viewer.rests_on("01-slope-which-way")
    viewer.press("n")
    assert viewer.ask("notes.innerText") == "</script><img src=x onerror=alert(1)>."
    assert browser.title == "</script><b>{{x}} $& título"
    assert viewer.ask("performance.getEntriesByType('resource').filter((each) => each.name[0] == 'h')") == []
    assert "Permission is hereby granted" in page.read_text("utf-8")


@pytest.mark.slow
def test_powerpoint_has_a_clip_on_each_slide_that_starts_by_itself_with_its_notes():
    (path,) = talk("slope", "talk.PPTX", lang="pt", title=AWKWARD_TITLE)
    slides = list(Presentation(path).slides)
    assert len(slides) == 13
    assert slides[0].notes_slide.notes_text_frame.text.startswith("Esta curva mostra a perda")
    for slide in slides:
        _, movie, picture = slide.shapes
        (media,) = {rel.target_part.blob for rel in slide.part.rels.values() if rel.reltype.endswith("video")}
        still = np.array(Image.open(BytesIO(picture.image.blob)), float)
        assert np.abs(decoded(BytesIO(media))[-1] - still).mean() < 3
        effects = slide.element.xpath(".//p:cTn[@nodeType='afterEffect']//p:spTgt/@spid")
        assert effects == [str(movie.shape_id), str(picture.shape_id)]
        assert slide.element.xpath(".//p:cmd/@cmd") == ["playFrom(0.0)"]


def test_the_handout_has_a_page_for_each_resting_frame(page):
    (path,) = talk(page.with_name("l.toml"), "talk.pdf")
    streams = re.findall(rb"/Subtype /Image.*?stream\n(.*?)\nendstream", path.read_bytes(), re.DOTALL)
    images = [zlib.decompress(stream) for stream in streams]
    stills = [
        Image.open(page.with_name("a talk #2-files") / f"{slide['id']}.png") for slide in slides_in(page)
    ]
    assert images == [still.tobytes() for still in stills]


@pytest.mark.slow
def test_a_recipes_slides_have_every_beat_and_their_recordings(table):
    table('version = 1\nscene = "slope"\n[settings]\nduration = 2\n', name="r.toml")
    path, folder = talk("r.toml", None)
    Path("voz").mkdir()
    spoken = [slide["id"] for slide in slides_in(path) if "-part-" not in slide["id"]]
    for name in spoken:
        write_tone(f"voz/{name}.wav", 3)
    assert talk("r.toml", None, recordings="voz", fps=4) == [path, folder]
    lengths = [end - start for name in spoken for start, end in sounding(heard(folder / f"{name}.mp4"))]
    assert lengths == pytest.approx([3] * 11, abs=0.05)


def test_only_unchanged_slides_are_replaced_or_removed(table):
    path, folder = talk("slope", None, fps=2)
    (folder / "mine.png").write_text("mine")
    table('version = 1\nscene = "slope"\nbeats.conclusion.skip = true\n', name="r.toml")
    talk("r.toml", path, fps=2)
    assert [(folder / name).exists() for name in ("mine.png", "conclusion.mp4")] == [True, False]
    path.write_text(path.read_text("utf-8").replace("<body>", "<body>Mine"), "utf-8")
    assert talk("slope", None, fps=2)[0] == path
    assert "<body>Mine" in path.with_stem("slope-slides-kept").read_text("utf-8")


def test_a_powerpoint_file_lists_its_notes_master_and_claims_no_other_shape():
    part = Presentation(talk("slope", "a.pptx", fps=1)[0]).part
    tags = [child.tag.partition("}")[2] for child in part.presentation.element]
    assert tags[:4] == ["sldMasterIdLst", "notesMasterIdLst", "sldIdLst", "sldSz"]
    (relation,) = part.presentation.element.xpath("p:notesMasterIdLst/p:notesMasterId/@r:id")
    assert "notesMaster" in part.related_part(relation).partname
    assert part.presentation.element.sldSz.get("type") is None


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-o a.ppt", "End the name in .html"),
        ("--duration 5", "no effect on slides"),
        ("--narrate -o a.pdf", "no sound"),
    ],
)
def test_what_slides_cannot_do_gets_a_clear_error(flags, message, gdviz_command):
    status, _, errors = gdviz_command("slides", "slope", *flags.split())
    assert (status, message in errors) == (2, True)


@pytest.mark.parametrize("fps", [7, 30])
def test_a_slide_rests_where_its_motion_has_ended(fps, thumbnail):
    frames = thumbnail("bowl", fps=fps)
    states = {name: frames.timeline.state_at(move[-1]) for name, move in frames.moves.items()}
    assert states["close-in"].steps[None] == frames.scene.story.steps
    assert all(share in (0, 1) for state in states.values() for share in state.parts.values())


def test_a_scenes_own_animations_are_slides_too_and_delay_its_speech(table):
    source = """
from manim import FadeIn, Square
from gdviz.kit import Beat, DescentScene, Layout, LossParabola

class Mine(DescentScene):
    def layout(self, story):
        return Layout(LossParabola)

    def script(self, story):
        yield Beat(say="Look.", speech="Look at this curve.", id="look", reveal={"loss-axes", "landscape"})

    def construct(self):
        self.play(FadeIn(Square()), run_time=2)
        super().construct()
        self.wait(1)
"""
    path, _ = talk(table(source, name="mine.py"), None, fps=5)
    assert [(slide["id"], slide["notes"]) for slide in slides_in(path)] == [
        ("before", ""),
        ("look", "Look at this curve."),
        ("after", ""),
    ]
    Path("voz").mkdir()
    write_tone("voz/look.wav", 1)
    clip = gdviz.render("mine.py", recordings="voz", caption_track=True, size="160x90", fps=5)
    assert sounding(heard(clip.path)) == [pytest.approx((2.2, 3.2), abs=0.05)]
