"""The figures of a blog post: moments, stretches, changed settings, notation, and notebooks."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from base64 import b64decode
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import TINY, clips_of, contents, decoded, panels_at, run_gdviz, trace_of, words
from PIL import Image

import gdviz
from gdviz.export.publishing import film_of
from gdviz.export.stills import sheet_labels, still_frames
from gdviz.graphics.marks import Dots
from gdviz.panels.fit.rows import drawn_rows
from gdviz.panels.tracked_state import TrackedState
from gdviz.storyboard.speech import spoken

ROOT = Path(__file__).parents[2]
SMALL = {"size": "320x180", "fps": 5}
OUTLIER = {"hours": np.arange(1, 15), "score": [33, 38, 38, 40, 43, 50, 51, 54, 62, 66, 71, 72, 12, 82]}


def pixels(path):
    return np.array(Image.open(path).convert("RGB"), float)


# Moments and stretches


def test_a_still_by_id_is_that_beat_at_rest_and_script_gives_the_times(gdviz_command):
    beats = json.loads(gdviz_command("script", "bowl", "--json")[1])["beats"]
    ids, frames = [beat["id"] for beat in beats], clips_of("bowl", size="320x180")[0]
    assert gdviz_command("render", "bowl", "--at", "Rule", "--size=320x180", "--fps=5", "-o", "a.png")[0] == 0
    frame = frames.beats["rule"][-1]
    assert (pixels("a.png") == frames.draw(frame)[0][..., :3]).all()
    state, rule = frames.timeline.state_at(frame), ids.index("rule")
    assert (state.caption_opacity, state.flight, state.leaving, state.steps) == (1, 0, None, {None: 2})
    assert beats[rule]["start"] < frame / 30 < beats[rule + 1]["start"]
    assert re.search(rf"(?m)^rule +{beats[rule]['start']:.1f} s +\w", gdviz_command("script", "bowl")[1])


@pytest.mark.parametrize("flag", ["--at=rul", "--beats=rul..", "--beats=..rul"])
def test_an_unknown_id_is_an_error_that_lists_the_ids(flag, gdviz_command):
    status, _, error = gdviz_command("render", "bowl", flag)
    assert (status, contents()) == (2, {})
    assert re.search("Did you mean 'rule'.*landscape, .*conclusion", error)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("render bowl --beats conclusion..rule", "Write rule..conclusion"),
        ("render bowl --beats ..", "Give two ids"),
        ("render bowl --beats rule --short", "a Short has its own"),
        ("build regression --beats rule", "under that scene"),
    ],
)
def test_a_stretch_that_cannot_be_says_why(command, words, gdviz_command):
    assert words in gdviz_command(*command.split())[2]


def test_a_stretch_begins_where_the_beat_before_it_rests_and_loops_from_rest_to_rest():
    whole = clips_of("bowl-and-fit", **SMALL)[0]
    made = run_gdviz(
        "render",
        "bowl-and-fit",
        "--beats=rule..conclusion",
        "--duration=10",
        "--size=320x180",
        "--fps=5",
        "-o",
        "a.gif",
    )
    assert made.returncode == 0, made.stderr
    gif = Image.open("a.gif")
    delays = [gif.seek(index) or gif.info["duration"] for index in range(gif.n_frames)]
    assert (sum(delays), gif.info["loop"]) == (10_000, 0)
    assert delays[-1] >= 1000
    for picture, beat in zip(decoded("a.gif")[[0, -1]], ("downhill", "conclusion"), strict=True):
        under_the_caption = np.abs(picture - whole.draw(whole.beats[beat][-1])[0][..., :3])[22:]
        assert under_the_caption.mean() < 1


@pytest.mark.exhaustive
@pytest.mark.parametrize("scene", ["overshoot", "losses", "rates", "penalty", "backprop", "hiker", "scaling"])
def test_any_one_beat_is_a_clip_that_ends_on_the_films_picture(scene):
    whole = clips_of(scene, size="160x90", fps=4)[0]
    for name in list(whole.beats)[1::3]:
        part = clips_of(scene, size="160x90", fps=4, beats=name)[0]
        assert list(part.beats) == [name]
        own, films = (each.timeline.state_at(each.beats[name][-1]) for each in (part, whole))
        assert (own.parts, own.steps, own.shot, own.caption) == (
            films.parts,
            films.steps,
            films.shot,
            films.caption,
        )


def test_a_recipe_and_a_lesson_hold_a_stretch_beside_changed_beats(gdviz_command):
    Path("a.toml").write_text(
        'version = 3\nscene = "bowl"\n[beats]\nrule = "Mine."\n[settings]\nbeats = "rule..descent"\n'
    )
    clip = gdviz.render("a.toml", output="b.mp4", **SMALL)
    assert list(clips_of(clip.path)[0].lines) == ["rule", "descent"]
    assert clip.description.startswith("Gradient descent on the loss surface. Mine.")
    Path("l.toml").write_text('version = 1\n[[scenes]]\nscene = "bowl"\nbeats = "rule"\n')
    beats = json.loads(gdviz_command("script", "l.toml", "--json")[1])["beats"]
    assert [beat["id"] for beat in beats if "bowl-" in beat["id"]][-1] == "01-bowl-rule"
    assert sorted(starts := [beat["start"] for beat in beats]) == starts


def test_the_sheet_names_every_beat_with_its_time(gdviz_command):
    frames = clips_of("losses", sheet=True, **SMALL)[0]
    shown = still_frames(film_of(frames, ""), frames.settings, frames.beats)
    labels = sheet_labels(shown, frames.beats, 5)
    assert labels == [f"{name}   {frame / 5:.1f} s" for name, frame in zip(frames.lines, shown, strict=True)]
    assert gdviz_command("render", "losses", "--sheet", "--size=320x180")[1] == "renders/losses.png\n"


# A changed setting


def test_two_etas_show_which_is_which_and_each_dot_is_a_step():
    counts = []
    for eta in (0.1, 0.01):
        frames = clips_of("bowl", steps=400, eta=eta, size="640x360", fps=2)[0]
        assert rf"\eta = {eta}" in words(frames)
        assert not any(
            "eta =" in text for text in words(frames, frames.beats["start"][-1]) if "theta" not in text
        )
        frame = frames.beats["descent"][-1]
        (_, bowl, _), state = panels_at(frames, frame), frames.timeline.state_at(frame)
        trace = frames.study.runs[0].trace
        steps = bowl.view(TrackedState(state)).project(
            bowl.axes.world(np.column_stack([trace.position, trace.loss]))
        )
        marks = (mark for mark in bowl.marks if isinstance(mark, Dots) and mark.role == "parameter")
        dots = np.vstack([mark.centres for mark in marks if mark.radius <= 7 and mark.edge < 2])
        found = np.flatnonzero((np.linalg.norm(dots[:, None] - steps, axis=2) < 1e-6).any(axis=0)).tolist()
        assert found == list(range(len(found)))
        assert found[-1] <= state.steps[None]
        counts.append(np.linalg.norm(steps[found[-1]] - steps[0]))
    assert counts[0] > 2 * counts[1]


@pytest.mark.parametrize(
    ("scene", "given", "shown"),
    [
        ("plane", {"optimizer": "momentum", "momentum": 0.5}, {"Momentum", "momentum 0.5"}),
        (
            "bowl",
            {"batch_size": 10, "seed": 3, "schedule": "cosine"},
            {"mini-batch of 10", "seed 3", "cosine decay"},
        ),
        ("network", {"activation": "relu", "steps": 20}, {"ReLU"}),
    ],
)
def test_the_last_frame_has_the_settings_that_were_given(scene, given, shown, thumbnail):
    assert shown <= set(words(thumbnail(scene, **given)))


def test_a_page_with_another_eta_does_not_show_the_one_that_was_given(thumbnail):
    frames = thumbnail("network", eta=0.123, steps=20)
    assert not any("0.123" in text for text in words(frames, frames.beats["line-no-line"][-1]))
    assert any("0.123" in text for text in words(frames))


def test_losses_are_compared_in_one_picture_and_never_on_one_axis(table, gdviz_command):
    path = table(pd.DataFrame(OUTLIER).to_csv(index=False))
    both = ("--data", path, "--loss", "mse", "--loss", "mae")
    runs = json.loads(gdviz_command("trace", "plane", *both, "--json")[1])["runs"]
    assert runs[0]["minimum"] == pytest.approx(np.polyfit(*OUTLIER.values(), 1)[::-1])
    assert runs[1]["minimum"] == pytest.approx([26, 4])
    frames = clips_of("plane", data=path, loss=["mse", "mae"], **SMALL)[0]
    assert re.search("far point.*MSE.*● MSE ■ MAE", " ".join(words(frames)).replace("\xa0", " "))
    frames = clips_of("rates", data=path, loss=["mse", "mae"], **SMALL)[0]
    charts = panels_at(frames, frames.beats["grid-result-run-0"][-1])[1:-1]
    assert [len(chart.stage.run_views) for chart in charts] == [1, 1]
    figure = gdviz.plot("plane", data=path, loss=["mse", "mae"], figure="loss")
    assert [axes.get_ylabel() for axes in figure.axes] == ["MSE", "MAE"]
    assert "Use plane or rates" in gdviz_command("render", "parabola", *both)[2]
    clip = gdviz.render("plane", data=path, loss=["mse", "mae"], **TINY)
    assert [trace.loss_name for trace in gdviz.render(clip.recipe, output="b.png").traces] == ["mse", "mae"]


def test_a_sample_keeps_the_extremes_and_an_outlier_within_them(thumbnail):
    x = np.linspace(0, 100, 5000)
    y = 2 * x + np.sin(7 * x)
    y[1234] = 150
    drawn = drawn_rows(thumbnail("plane", data=(x, y)).study.runs[0].data)
    assert (len(drawn.y), drawn.x.min(), drawn.x.max(), 150 in drawn.y) == (400, 0, 100, True)


# Notation


def test_the_notation_is_the_authors(gdviz_command, thumbnail):
    own = {"lang": "es", "decimal_mark": "point", "step_symbol": "k", "loss_symbol": "L", "symbol": "a"}
    frames = thumbnail("parabola", **own)
    assert {"a^{(k+1)}", "a^{(k)}", "0.027"} <= set(words(frames, frames.beats["rule"][-1]))
    assert words(frames)[0].endswith("L = 1.83.")
    assert "uno punto ochenta y tres" in spoken(frames.lines["conclusion"])
    assert "0.9 cuesta 0.11" in gdviz_command("script", "logistic", "--lang=es", "--decimal-mark=point")[1]
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in own.items()]
    assert gdviz_command("trace", "parabola", *flags) == gdviz_command("trace", "parabola")
    frames = thumbnail("bowl", optimizer="momentum", step_symbol="t")
    rule = " ".join(words(frames, frames.beats["rule"][-1]))
    assert "v^{(t+1)} = 0.9 v^{(t)}" in rule
    assert r"\theta^{(t+1)} = \theta^{(t)} − \eta v^{(t+1)}" in rule
    assert gdviz.plot("plane", data={"x_1": [1, 2, 4], "y": [2, 3, 7]}).axes[0].get_xlabel() == "x₁"


# From Python


@pytest.mark.parametrize(
    ("data", "given"),
    [
        (
            pd.DataFrame(
                {"name": list("abcdef"), "área": [1.234, 2.5, 3, 4.1, None, 7], "=kind": ["-a", "b"] * 3}
            ).assign(price=[1 / 3, 2, 4, 5, 6, 9], secret=range(9901, 9907)),
            {"x": ["área", "=kind"], "y": "price", "label": "price=Preço"},
        ),
        (np.array([[1, 9901, 2], [2, 9903, 4.5], [4, 9902, 7], [5, 9907, 11]]), {"x": 1, "y": 3}),
    ],
)
def test_a_clip_from_a_data_frame_is_made_again_from_its_recipe(data, given):
    clip = gdviz.render("plane", data=data, output="post/a.mp4", **given, **TINY)
    assert any("saved the columns in use as a.data.csv" in note for note in clip.notes)
    assert not re.search(r"990\d|(?m:^|,)[=-]", Path("post/a.data.csv").read_text("utf-8"))
    assert b"data.csv" not in clip.path.read_bytes()
    shutil.move("post", "moved")
    for source in ("moved/a.toml", "moved/a.mp4"):
        assert (trace_of(source).theta == clip.trace.theta).all()
    assert (decoded(gdviz.render("moved/a.toml", output="b.mp4").path) == decoded("moved/a.mp4")).all()
    assert (trace_of("moved/a.toml", data=data).theta == clip.trace.theta).all()
    bundle = gdviz.render("plane", data=data, output="web/a.mp4", web=True, **given, **TINY)
    assert not [*Path("web").glob("*.csv")]
    assert any("did not save the data" in note for note in bundle.notes)


@pytest.mark.parametrize("kind", ["mp4", "gif", "webm"])
def test_a_clip_has_a_description_and_its_last_frame_for_a_poster(kind):
    clip = gdviz.render("parabola", eta=0.1, title='<b>"', format=kind, **TINY)
    shown, _ = clip._repr_mimebundle_()
    assert re.search(
        r'(alt|aria-label)="A line with its residuals.* η = 0.1. .*MSE = 1.83."', shown["text/html"]
    )
    assert ("poster=" in shown["text/html"]) == (kind != "gif")
    assert np.abs(pixels(BytesIO(b64decode(shown["image/png"]))) - decoded(clip.path)[-1]).max() <= 1


@pytest.mark.slow
def test_quarto_shows_stills_clips_and_figures_in_html_word_and_pdf():
    if not shutil.which("quarto"):
        pytest.skip("Quarto is not on the PATH")
    pytest.importorskip("jupyter_client", reason="Quarto needs Jupyter")
    cells = [
        'import gdviz\ngdviz.render("parabola", at="rule", size="640x360")',
        'gdviz.render("bowl", eta=0.1, size="320x180", fps=2, duration=2)',
        'gdviz.plot("slope")',
    ]
    body = "".join(f"```{{python}}\n#| echo: false\n{cell}\n```\n\n" for cell in cells)
    Path("post.qmd").write_text(
        f"---\nformat:\n  html: default\n  docx: default\n  typst: default\n---\n\n{body}"
    )
    subprocess.run(
        ["quarto", "render", "post.qmd"], check=True, env=os.environ | {"QUARTO_PYTHON": sys.executable}
    )
    html, word = Path("post.html").read_text("utf-8"), zipfile.ZipFile("post.docx")
    assert len(re.findall(r'<img [^>]*alt="[^"]{30}', html)) == 2
    assert re.search(r'<video [^>]*aria-label="[^"]*η = 0.1[^>]*poster="data:', html)
    document = word.read("word/document.xml").decode()
    assert len(re.findall(r'<wp:docPr [^>]*descr="[^"]{30}', document)) == 3
    assert "Clip" not in document
    assert (
        Path("post.pdf").read_bytes().count(b"/Subtype /Image")
        + Path("post.pdf").read_bytes().count(b"/Subtype/Image")
        >= 3
    )


@pytest.mark.slow
def test_the_guide_makes_a_page_that_fits_a_desktop_and_a_phone(gdviz_command, browser):
    guide = (ROOT / "docs/post.md").read_text("utf-8")
    for name, text in re.findall(r'(?s)```\w+ title="(.*?)"\n(.*?)```', guide):
        Path(name).write_text(text, "utf-8")
    for command in re.findall(r"(?m)^gdviz ((?:plot|render) .*)", guide):
        small = ["--size=640x360", "--fps=2"] if command.startswith("render") else []
        assert gdviz_command(*shlex.split(command), *small)[0] == 0
    assert len(decoded("post/descent.mp4")) == 20
    snippet = Path("post/descent.snippet.html").read_text("utf-8")
    page = Path("index.html").read_text("utf-8").replace("<!-- descent.snippet.html -->", snippet)
    Path("post/index.html").write_text(page, "utf-8")
    for width in (360, 1200):
        screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.get(Path("post/index.html").absolute().as_uri())
        sizes = browser.execute_script(
            "return [...document.querySelectorAll('img, video')].filter((each) => each.naturalWidth !== 0)"
            ".map((each) => each.clientWidth).filter(Boolean)"
        )
        assert len(sizes) == 5
        assert all(300 < size < width for size in sizes)
