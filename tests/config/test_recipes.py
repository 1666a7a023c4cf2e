"""Making a clip again."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from conftest import AWKWARD_TITLE, TINY, decoded, trace_of
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import gdviz
from gdviz import GdvizError
from gdviz.api.targets import read_request
from gdviz.config.catalog import SCENE_NAMES
from gdviz.config.recipes.reading import parse_recipe
from gdviz.config.settings import Settings

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", SCENE_NAMES)
def test_a_recipe_makes_the_same_file_and_the_same_recipe(name):
    first = gdviz.render(name, **TINY, **{"data": "plane"} if name == "batches" else {})
    again = gdviz.render(first.recipe, output="renders/again.mp4")
    assert again.path.read_bytes() == first.path.read_bytes()
    assert again.recipe.read_text("utf-8") == first.recipe.read_text("utf-8")


@pytest.mark.parametrize("kind", ["mp4", "webm"])
def test_a_video_carries_its_recipe(kind, houses):
    first = gdviz.render("bowl", output=f"a.{kind}", data=houses, title=AWKWARD_TITLE, batch_size=2, **TINY)
    first.recipe.unlink()
    assert gdviz.render(first.path, output=f"b.{kind}").path.read_bytes() == first.path.read_bytes()


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("change", "name"),
    [
        ({"eta": 0.2, "steps": 9}, "clip-eta-0.2-steps-9.mp4"),
        ({"loss": "mae", "lang": "pt"}, "clip-loss-mae-lang-pt.mp4"),
        ({"data": "houses.csv"}, "clip-data-houses.mp4"),
        ({"optimizer": "adam"}, "clip-optimizer-adam.mp4"),
    ],
)
def test_a_change_equals_a_clean_render_under_a_new_name(change, name, houses):
    first = gdviz.render("gradient", output="clip.mp4", **TINY)
    before = first.path.read_bytes(), first.recipe.read_text("utf-8")
    changed, clean = gdviz.render("clip.mp4", **change), gdviz.render("gradient", **TINY, **change)
    assert changed.path == Path(name)
    assert_array_equal(decoded(changed.path), decoded(clean.path))
    assert (first.path.read_bytes(), first.recipe.read_text("utf-8")) == before


def test_naming_a_scenes_own_data_keeps_its_start_the_second_time_too():
    first = gdviz.render("gradient", data="plane", **TINY)
    assert gdviz.render(first.recipe, format="png").trace.theta[0].tolist() == [-45, 35]


def test_a_default_orbit_is_not_carried_from_data_to_a_function():
    recipe = gdviz.render("bowl", **TINY).recipe
    recipe.write_text(recipe.read_text("utf-8").replace("orbit = 0.0", "orbit = 24.0"), "utf-8")
    assert read_request(recipe, {"eta": 0.1}, Settings).settings.orbit == 24
    assert read_request(recipe, {"function": "ravine"}, Settings).settings.orbit is None


def test_later_defaults_and_methods_do_not_alter_an_old_clip(monkeypatch, houses):
    first = gdviz.render("rates", output="a.mp4", data=houses, **TINY)
    recipe = tomllib.loads(first.recipe.read_text("utf-8"))
    assert (recipe["defaults"]["eta"], recipe["defaults"]["loss"], recipe["defaults"]["lang"]) == (
        "good",
        "mse",
        "en",
    )
    monkeypatch.setattr("gdviz.experiments.study.named_eta", lambda *_: 1e-9)
    monkeypatch.setattr("gdviz.optim.tuning.automatic_steps", lambda *_: (3, False))
    assert gdviz.render("a.toml", output="b.mp4").path.read_bytes() == first.path.read_bytes()
    assert gdviz.render("a.toml", output="c.png", loss="half-mse").trace.eta[0] == 1e-9


def test_editing_a_recipe_derives_again_and_keeps_the_edit():
    recipe = gdviz.render("parabola", output="clip.mp4", **TINY).recipe
    edited = recipe.read_text("utf-8").replace('loss = "mse"', 'loss = "half-mse"')
    recipe.write_text(edited, "utf-8")
    clip = gdviz.render(recipe)
    assert clip.trace.eta[0] == gdviz.descend(loss="half-mse").eta[0] != gdviz.descend().eta[0]
    assert (recipe.read_text("utf-8"), clip.recipe) == (edited, Path("clip.recipe.toml"))


def test_a_typed_recipe_renders_and_no_file_of_the_users_is_overwritten():
    typed = (
        'Version = 1\nscene = "Parabola"\nLR = 0.1\n[settings]\nsteps = 10\nsize = "160x90"\nduration = 1\n'
    )
    for name in ("mine.toml", "mine.recipe.toml"):
        Path(name).write_text(typed, "utf-8")
    assert gdviz.render("mine.toml").trace.theta[-1, 0] == pytest.approx(1.914429, abs=1e-6)
    assert gdviz.render("bowl", output="mine.mp4", **TINY).recipe == Path("mine.recipe2.toml")
    assert Path("mine.toml").read_text("utf-8") == Path("mine.recipe.toml").read_text("utf-8") == typed


def test_what_a_change_leaves_without_effect_is_dropped():
    gdviz.render("bowl", output="a.mp4", batch_size=8, seed=3, loss="huber", web=True, **TINY)
    clip = gdviz.render("a.toml", batch_size="full", loss="mse", output="b.png")
    assert (clip.paths, clip.notes) == (
        (Path("b.png"),),
        ("left out the recipe's --seed, which now has no effect.",),
    )


def test_a_draft_becomes_the_full_clip_and_back(gdviz_command):
    gdviz.render("parabola", output="a.mp4", draft=True, duration=0.2)
    assert gdviz_command("render", "a.toml", "--no-draft", "-o", "b.mp4")[0] == 0
    assert decoded("b.mp4").shape == (6, 1080, 1920, 3)
    assert decoded(gdviz.render("b.toml", draft=True).path).shape == (3, 480, 854, 3)
    assert decoded(gdviz.render("b.toml", format="gif").path).shape[1:] == (450, 800, 3)


def test_a_recipe_names_the_data_and_holds_neither_its_path_nor_its_rows(houses, tmp_path):
    clip = gdviz.render("plane", data=houses, x="area", y="price", **TINY)
    assert tomllib.loads(clip.recipe.read_text("utf-8"))["settings"]["data"] == "../houses.csv"
    for path in (*clip.paths, clip.recipe):
        assert tmp_path.name.encode() not in path.read_bytes()
    assert "290000" not in clip.recipe.read_text("utf-8")

    Path(houses).rename("moved.csv")
    with pytest.raises(GdvizError, match=r"needs the file houses\.csv"):
        gdviz.render(clip.path)
    assert read_request(clip.path, {"data": "moved.csv"}, Settings).settings.x == ("area",)
    shutil.copy("moved.csv", "renders/houses.csv")
    assert gdviz.render(clip.path, format="png").trace.rows == 4
    Path("renders/houses.csv").write_text(Path("moved.csv").read_text("utf-8") + "3000,560000\n", "utf-8")
    with pytest.raises(GdvizError, match=r"houses\.csv has changed since plane\.toml"):
        gdviz.render(clip.recipe)
    updated = gdviz.render(clip.recipe, data="renders/houses.csv", format="png")
    assert (updated.trace.rows, updated.path.name) == (5, "plane-data-houses.png")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no /dev/stdin, and no arguments in bytes")
def test_data_from_a_pipe_and_a_title_that_is_not_text_still_render(houses):
    command = [
        sys.executable,
        "-m",
        "gdviz",
        "render",
        "plane",
        "--data",
        "/dev/stdin",
        "--title",
        b"caf\xe9",
    ]
    subprocess.run(
        [*command, "--size", "160x90", "--duration", "0.2"], input=Path(houses).read_bytes(), check=True
    )
    assert tomllib.loads(Path("renders/plane.toml").read_text("utf-8"))["settings"]["title"] == "caf?"


def test_a_way_that_would_name_the_user_is_left_out(monkeypatch):
    from gdviz.config.recipes.writing import way_to

    monkeypatch.setattr(Path, "home", lambda: Path("/home/maria"))
    assert way_to(Path("/media/Maria/casas.csv"), Path("/srv/blog")) == "./casas.csv"
    assert way_to(Path("/mnt/usb/casas.csv"), Path("/srv/blog")) == "../../mnt/usb/casas.csv"
    assert way_to(Path("/home/maria/aulas/casas.csv"), Path("/srv/blog")) == "./casas.csv"
    assert way_to(Path("/home/maria/aulas/casas.csv"), Path("/home/blog")) == "./casas.csv"
    assert way_to(Path("/home/maria/aulas/casas.csv"), Path("/home/maria/blog")) == "../aulas/casas.csv"


@pytest.mark.parametrize("name", ["recipe-v1.toml", "clip-v1.mp4", "clip-v1.webm"])
def test_format_version_1_opens_whole(name):
    clip = gdviz.render(SAMPLES / name, output="again.mp4")
    # The sample's derived values are not those that gdviz would choose, so they must have been read.
    assert (clip.trace.eta[0], clip.trace.steps, clip.trace.rows, clip.trace.metric_name) == (
        0.123,
        17,
        4,
        "rmse",
    )
    assert decoded(clip.path).shape == decoded(SAMPLES / "clip-v1.mp4").shape
    old, new = (tomllib.loads(path.read_text("utf-8")) for path in (SAMPLES / "recipe-v1.toml", clip.recipe))
    assert (new["settings"]["title"], new["settings"]["lang"]) == (AWKWARD_TITLE, "pt")
    assert old["defaults"].items() <= new["defaults"].items()


def test_format_version_3_opens_whole_and_keeps_its_choices():
    # The sample's values are not those that gdviz would choose, so they must have been read.
    same, other = (trace_of(SAMPLES / "recipe-v3.toml", **change) for change in ({}, {"start": (1, 1)}))
    assert [(each.eta[0], each.steps) for each in (same, other)] == [(0.123, 17)] * 2
    assert other.verdict != "diverging"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.toml", "version = 4", "Upgrade gdviz"),
        ("a.toml", 'version = 1\nscene = "bowl"\netta = 1', "Did you mean 'eta'"),
        ("a.toml", "version = 1", "names no scene"),
        ("a.toml", 'version = 1\nscene = "os.system"', "is not a scene"),
        ("a.toml", 'version = 1\n[[scenes]]\nscene = "bowl"', "gdviz build"),
        ("a.toml", 'version = 1\nscene = "bowl"\n[derived]\na = {steps = [1e99]}', "damaged"),
        ("a.mp4", "not a video", "cannot read"),
        ("a.gif", "GIF89a", "carries no recipe"),
    ],
)
def test_a_bad_recipe_is_refused(name, text, message, table):
    with pytest.raises(GdvizError, match=message):
        gdviz.render(table(text, name=name))


VALUES = st.recursive(
    st.one_of(
        st.integers(),
        st.floats(),
        st.booleans(),
        st.text(max_size=6),
        st.dates(),
        st.sampled_from(["~x", "1,2", "good"]),
    ),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["eta", "steps", "start", "scale"]), inner, max_size=2)
    ),
    max_leaves=5,
)
ENTRIES = st.dictionaries(st.sampled_from(sorted(Settings.__dataclass_fields__)), VALUES, max_size=3)


@pytest.mark.slow
@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    st.dictionaries(
        st.sampled_from(["settings", "defaults", "derived", "kept", "sha256", "captions"]), ENTRIES | VALUES
    )
)
def test_any_recipe_is_read_or_refused(tables):
    import tomlkit

    try:
        recipe = parse_recipe(tomlkit.dumps({"version": 1, "scene": "bowl", **tables}), Path("a.toml"))
    except GdvizError as error:
        assert str(error).startswith("a.toml")
    else:
        assert set(recipe.given) <= set(tables.get("settings", ()))
        Settings(**recipe.given)


@pytest.mark.parametrize(
    ("given", "eta", "steps"),
    [
        ({}, 0.027, 43),
        ({"loss": "rmse"}, 0.25, 45),
        ({"loss": "mae"}, 0.2, 67),
        ({"data": "plane", "loss": "huber"}, 3.9, 38),
        ({"data": "plane", "optimizer": "adam"}, 11.0, 296),
        ({"function": "himmelblau"}, 0.0036, 110),
        ({"data": "two-classes", "model": "logistic"}, 0.52, 903),
        ({"data": "xor", "model": "network"}, 3.0, 40),
        ({"data": "plane", "l1": 0.5}, 0.097, 47),
    ],
)
def test_a_typed_recipe_gets_the_eta_and_the_length_that_release_0_3_gave_it(given, eta, steps):
    trace = gdviz.descend(**given)
    assert (trace.eta[0], trace.steps) == (eta, steps)
