import shutil
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from conftest import TINY, decoded
from PIL import Image

import gdviz
from gdviz import GdvizError
from gdviz.config.palettes import MEANINGS, PALETTES
from gdviz.config.themes import THEMES, theme_named
from gdviz.graphics import fonts, glyphs

SAMPLE = Path(__file__).parents[1] / "samples/theme-v1.toml"
FONTS = Path(matplotlib.get_data_path(), "fonts/ttf")
GREEN = (0, 200, 0)


def theme(text, name="school/look.toml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("version = 1\n" + text, encoding="utf-8")
    return name


def still(**given):
    return np.array(Image.open(gdviz.render("parabola", output="a.png", **{"size": "640x360", **given}).path))


def test_the_released_sample_sets_colours_and_font():
    pixels = still(theme=SAMPLE)
    assert pixels[0, 0].tolist() == [255, 253, 245]
    assert (pixels == (0x9C, 0x2A, 0)).all(axis=-1).any()
    assert theme_named(str(SAMPLE))["run-1"] == (0, 0.2, 0.4)


def test_a_font_by_family_is_the_font_by_file_and_leaves_the_next_clip_alone():
    usual, by_family = still(), still(theme=theme('font = "dejavu serif"'))
    shutil.copy(FONTS / "DejaVuSerif.ttf", "school/own.TTF")
    assert np.array_equal(still(theme=theme('font = "own.TTF"')), by_family)
    assert not np.array_equal(by_family, usual)
    assert np.array_equal(still(), usual)


def test_a_letter_that_the_font_lacks_comes_from_another():
    lacking, rare = str(FONTS / "cmr10.ttf"), "\N{MATHEMATICAL BOLD FRAKTUR CAPITAL A}"
    assert list(glyphs.letter("ç", lacking).path) == list(glyphs.letter("ç", fonts.FALLBACK_FONT).path)
    assert fonts.font_with(rare, fonts.USUAL_FONT) not in (None, fonts.USUAL_FONT)
    assert gdviz.render("parabola", output="a.png", size="160x90", title=rare).notes == ()
    gdviz.plot("parabola", title=rare, output="b.png")


def test_a_letter_that_no_font_has_gets_a_note(monkeypatch):
    monkeypatch.setattr(fonts, "_installed", list)
    assert (
        "no installed font has 𪚥"
        in gdviz.render("parabola", output="a.png", size="160x90", title="𪚥").notes[0]
    )


@pytest.mark.parametrize("size", ["640x360", "360x640"])
def test_a_logo_stands_at_the_top_right_of_frames_and_figures(size):
    name = theme('logo = "logo.png"')
    Image.new("RGB", (300, 100), GREEN).save("school/logo.png")
    gdviz.plot("parabola", theme=name, size=size, output="b.png")
    for pixels in (still(theme=name, size=size), np.array(Image.open("b.png").convert("RGB"))):
        rows, columns = np.nonzero((pixels == GREEN).all(axis=-1))
        assert (rows.max() < 60, columns.min() > pixels.shape[1] - 130) == (True, True)
        assert len(rows) == (np.ptp(rows) + 1) * (np.ptp(columns) + 1) > 1200


def test_a_recipe_a_slider_and_a_build_follow_the_theme_as_it_is_edited(gdviz_command):
    name = theme('logo = "logo.png"\n[colors]\nbackground = "#102030"')
    Image.new("RGB", (30, 10), GREEN).save("school/logo.png")
    gdviz.render("parabola", theme=name, output="s", slider=True, eta=[0.02, 0.1], **TINY)
    assert "#102030" in Path("s.slider.html").read_text(encoding="utf-8")
    recipe = gdviz.render("parabola", theme=name, output="a.mp4", **TINY).recipe
    Path("l.toml").write_text(
        f'version = 1\n[settings]\ntheme = "{name}"\n[[scenes]]\nscene = "slope"\n', "utf-8"
    )
    build = ["build", "l.toml", "-o", "out", "--size", "320x180", "--fps", 2, "--duration", 1]
    gdviz_command(*build)
    Image.new("RGB", (30, 10), (200, 0, 0)).save("school/logo.png")
    gdviz_command(*build)
    assert np.abs(decoded("out/l.mp4")[:, 10, 295] - (200, 0, 0)).max() < 25
    theme('[colors]\nbackground = "#000000"')
    assert decoded(gdviz.render(recipe).path)[0, 0, 0].max() < 4


@pytest.mark.parametrize("base", PALETTES)
def test_a_new_theme_is_its_base_with_every_line_in_use(base, gdviz_command):
    gdviz_command("new", "mine", "--from", base)
    head, colors = Path("mine.toml").read_text("utf-8").split("[colors]")
    Path("mine.toml").write_text(f"{head}[colors]" + colors.replace("\n# ", "\n"), "utf-8")
    assert (theme_named("mine.toml").colors, theme_named("mine.toml").notes) == (THEMES[base].colors, ())
    assert MEANINGS.keys() == PALETTES[base].keys()


def test_two_ideas_in_nearly_one_colour_get_a_note():
    green = theme('base = "light"\n[colors]\nparameter = "#006b3f"')
    (note,) = gdviz.render("parabola", output="a.png", size="160x90", theme=green).notes
    assert "look alike: parameter and gradient." in note
    assert not gdviz.render("parabola", output="a.png", size="160x90", theme="light").notes


def test_too_little_contrast_gets_a_note():
    clip = gdviz.render("parabola", output="a.png", size="160x90", theme=theme('[colors]\ndata = "#223"'))
    assert "too little contrast against its background in data (1.1:1)" in clip.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('base = "drak"', "Did you mean 'dark'"),
        ('background = "#fff"', r"under \[colors]"),
        ('[colors]\nbackgrond = "#fff"\ntext = "red"', "(?s)Did you mean 'background'.*text cannot be 'red'"),
        ('[colors]\nlogo = "a.png"', r"above \[colors]"),
        ('logo = "none.png"', "there is no file"),
        ('logo = "look.toml"', "cannot read its logo"),
        ('font = "DejaVu Sarif"', "Did you mean 'DejaVu Serif'"),
        ('font = "bad.ttf"', "cannot read bad.ttf as a font"),
    ],
)
def test_a_bad_theme_is_refused(text, message):
    name = theme(text)
    Path("school/bad.ttf").write_text("no font")
    with pytest.raises(GdvizError, match=message):
        still(theme=name)
