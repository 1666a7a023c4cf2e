import re
import signal
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import av
import numpy as np
import pytest
from conftest import example

import gdviz
from gdviz import GdvizError
from gdviz.config.names import LANGUAGE_CODES
from gdviz.config.settings import LookSettings, validate
from gdviz.lessons.links import lead_in, opening, summary
from gdviz.lessons.planning import plan_lesson
from gdviz.lessons.reading import LESSON_NAMES, read_lesson
from gdviz.narration.notation import as_text

SAMPLE = Path(__file__).parents[1] / "samples/lesson-v1.toml"
TINY = ("--size", "160x90", "--fps", "5", "--duration", "1")


def lumas(path):
    with av.open(path) as container:
        return np.array([frame.to_ndarray(format="gray") for frame in container.decode(video=0)], dtype=float)


def planned(text, table, **flags):
    return plan_lesson(read_lesson(table(text, name="mine.toml")), flags, [])


def test_a_lesson_of_format_version_1_builds_whole(gdviz_command):
    status, output, _ = gdviz_command("build", SAMPLE, "-o", "aula d'água {1}")
    video, track, *clips = map(Path, output.splitlines()[:-1])
    assert status == 0
    assert [clip.name for clip in clips] == ["01-losses.mp4", "02-parabola.mp4", "03-bowl.mp4"]
    recipes = [clip.with_suffix(".toml") for clip in clips]
    assert set(video.parent.glob("[!.]*")) == {video, track, *clips, *recipes}

    whole = lumas(video)
    with av.open(video) as container:
        assert container.metadata["title"] == r"Regressão, ¿año? 50% R$ 5 #1 <b>_x --> \n"
        chapters, stream = container.chapters(), container.streams.video[0]
        assert (stream.average_rate, stream.codec_context.colorspace) == (5, 1)
        assert container.duration / 1e6 == pytest.approx(len(whole) / 5)
    assert [chapter["metadata"]["title"] for chapter in chapters] == [
        "Como medir um ajuste",
        "Dez passos",
        "A superfície de perda",
    ]
    for chapter, clip in zip(chapters, clips, strict=True):
        end, alone = round(chapter["end"] * chapter["time_base"] * 5), lumas(clip)
        assert (whole[end - len(alone) : end] == alone).all()
    assert end == len(whole)
    assert video.read_bytes().index(b"moov") < video.read_bytes().index(b"mdat")

    text = track.read_text(encoding="utf-8")
    assert text.startswith("WEBVTT\n\n00:00:0")
    assert r"Regressão, ¿año? 50% R$ 5 #1 &lt;b&gt;_x --&gt; \n" in text
    assert "De −20 com {η} = 0,1\n" in text
    assert "Após 10 passos: 1,914 &amp; perda 1,83\n" in text
    times = [
        60 * int(minutes) + float(seconds) for minutes, seconds in re.findall(r"00:(\d\d):([\d.]{6})", text)
    ]
    assert times == sorted(times)
    assert times[-1] == pytest.approx(len(whole) / 5, abs=0.001)


@pytest.mark.exhaustive
@pytest.mark.parametrize("lang", LANGUAGE_CODES)
@pytest.mark.parametrize("name", LESSON_NAMES)
def test_a_built_in_lesson_lasts_two_to_nine_minutes_and_its_track_is_plain_text(name, lang):
    plans = plan_lesson(read_lesson(name), {"lang": lang, "size": (160, 90)}, [])
    title_cards = 3.0 * (len(plans) + 1)
    assert (
        (120 if len(plans) == 2 or name == "digits" else 180)
        <= sum(plan.frames.timeline.seconds for plan in plans)
        <= 540 - title_cards
    )
    said = " ".join(as_text(cue.phrase) for plan in plans for cue in plan.frames.timeline.cues)
    assert {"overfitting": "λ", "classification": "ŷ", "digits": "64"}.get(name, "θ") in said
    assert not re.search(r"[\\{}_^]", said)


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", LESSON_NAMES)
def test_a_new_lesson_is_the_built_in_one_and_builds_on_the_users_data(name, gdviz_command, houses, table):
    houses = table("area,sold\n10,0\n15,1\n20,0\n25,1\n") if name == "classification" else houses
    if name == "digits":
        images = files("gdviz.data").joinpath("digits.csv").read_text("utf-8").splitlines()
        houses = table("\n".join(images[:101]))
    assert gdviz_command("new", "mine", "--from", name)[:2] == (0, "mine.toml\n")
    assert [(c.scene, c.settings) for c in read_lesson("mine.toml").chapters] == [
        (c.scene, c.settings) for c in read_lesson(name).chapters
    ]
    status, output, notes = gdviz_command("build", "mine.toml", "--data", houses, *TINY)
    assert (status, output.splitlines()[0]) == (0, "renders/mine/mine.mp4")
    assert notes.count(f"read {100 if name == 'digits' else 4} rows") == 1


def test_new_keeps_an_existing_file(gdviz_command):
    Path("mine.toml").write_text("my work")
    assert gdviz_command("new", "mine", "--from", "regression")[0] == 2
    assert Path("mine.toml").read_text("utf-8") == "my work"


def test_flags_beat_a_scenes_settings_which_beat_shared_ones(table):
    text = 'version = 1\n[settings]\neta = 0.1\nsteps = 3\norbit = 9\n[[scenes]]\nscene = "losses"\n'
    text += '[[scenes]]\nscene = "parabola"\n[[scenes]]\nScene = "Bowl"\nLR = 0.2\nepochs = 7\n'
    plans = planned(text, table, size=(160, 90))
    _, parabola, bowl = (plan.frames.settings for plan in plans)
    assert (parabola.eta, parabola.steps) == ((0.1,), 3)
    assert ["orbit" in plan.recipe.given for plan in plans] == [False, False, True]
    assert (bowl.eta, bowl.steps, bowl.epochs, bowl.orbit) == ((0.2,), None, 7, 9)
    assert planned(text, table, eta=(0.05,))[2].frames.settings.eta == (0.05,)


def test_shared_data_goes_to_the_scenes_that_it_fits(table):
    table("a,b,y\n1,5,2\n2,3,4\n3,9,7\n4,1,3\n", name="two.csv")
    scenes = '[[scenes]]\nscene = "parabola"\n[[scenes]]\nscene = "bowl"\n'
    scenes += '[[scenes]]\nscene = "hiker"\nfunction = "hills"\n'
    parabola, bowl, hiker = planned(f'version = 1\n[settings]\ndata = "two.csv"\ny = "y"\n{scenes}', table)
    assert [plan.frames.scene.story.run.trace.rows for plan in (parabola, bowl, hiker)] == [3, 4, None]
    assert "keeps its own data" in parabola.notes[-1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_lesson_reads_as_windows_saves_it(encoding, table):
    text = 'version = 1\r\ntitle = "Regressão, ¿año?"\r\n[[scenes]]\r\nscene = "bowl"\r\n'
    lesson = read_lesson(table(text, encoding, "mine.toml"))
    assert (lesson.title, lesson.complaints) == ("Regressão, ¿año?", [])


def test_all_mistakes_are_reported_at_once_before_anything_renders(gdviz_command, table, tmp_path):
    text = """
        version = 1
        lang = "pt"
        [settings]
        etta = 0.1
        theme = "drak"
        [[scenes]]
        scene = "parabol"
        eta = "0,1"
        [[scenes]]
        scene = "bowl"
        data = "absent.csv"
        captions = ["{stpes} and {__import__('os')}"]
        [[scenes]]
        scene = "parabola"
        orbit = 30
        fps = 10
        [[scenes]]
        scene = "slope"
        captions = "{loss:7}"
        [[scenes]]
        steps = 3
    """
    status, _, errors = gdviz_command("build", table(text, name="mine.toml"))
    expected = [
        "'lang' has no place at the top",
        "Did you mean 'eta'?",
        "Did you mean 'dark'?",
        "scene 1: 'parabol' is not a scene",
        "Write 0.1",
        "Did you mean 'steps'?",
        "{__import__('os')}, which is not a number",
        "absent.csv",
        "scene 3 (parabola): --orbit",
        "fps is the same for the whole video",
        "numbered 1 to 2",
        "scene 5: it names no scene",
    ]
    assert (status, len(errors.splitlines())) == (2, len(expected))
    assert [message for message in expected if message not in errors] == []
    assert [path.name for path in tmp_path.iterdir()] == ["mine.toml"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("title = 'A'", "version = 1"),
        ("version = 2", "Upgrade gdviz"),
        ("version = 1\neta = 0,1", "line 2"),
        ('version = 1\nscenes = ["bowl"]', "no scenes"),
        ('version = 1\n[settings]\norbit = 5\n[[scenes]]\nscene = "parabola"', "fits none of its scenes"),
    ],
)
def test_a_bad_lesson_is_refused(text, message, gdviz_command, table):
    status, _, errors = gdviz_command("build", table(text, name="mine.toml"))
    assert status == 2
    assert message in errors


def test_a_build_renders_only_the_clips_that_changed(gdviz_command, table, houses, monkeypatch):
    def build(*scenes, folder="out"):
        text = "version = 1\n" + "".join(f"[[scenes]]\n{scene}\n" for scene in scenes)
        before = {path: path.stat().st_ino for path in Path(folder).glob("0*.mp4")}
        status, _, notes = gdviz_command("build", table(text, name="mine.toml"), *TINY, "-o", folder)
        assert status == 0
        written = sorted(
            path.name for path in Path(folder).glob("0*.mp4") if before.get(path) != path.stat().st_ino
        )
        return written, "".join(re.findall(r"kept (\d)", notes))

    own, bowl = 'scene = "parabola"\ndata = "houses.csv"\nbeats.rule.skip = true', 'scene = "bowl"'
    own, bowl = (
        f'{scene}\ntaught = "nothing"' for scene in (own, bowl)
    )  # So that their order changes no word.
    assert build(own, bowl) == (["01-parabola.mp4", "02-bowl.mp4"], "")
    assert build(own, bowl) == ([], "2")
    assert build(own, bowl + "\neta = 0.3") == (["02-bowl.mp4"], "1")
    Path(houses).write_text(Path(houses).read_text("utf-8") + "3000,560000\n", "utf-8")
    assert build(own, bowl + "\neta = 0.3") == (["01-parabola.mp4"], "1")
    assert build(bowl + "\neta = 0.3", own) == (["01-bowl.mp4", "02-parabola.mp4"], "2")
    build(bowl + "\neta = 0.3", own, folder="clean")
    assert Path("out/mine.mp4").read_bytes() == Path("clean/mine.mp4").read_bytes()

    assert gdviz_command("render", "out/02-parabola.toml", "-o", "again.mp4")[0] == 0
    assert (lumas("again.mp4") == lumas("out/02-parabola.mp4")).all()
    monkeypatch.setattr("gdviz.config.recipes.writing.version", lambda name: "99")
    assert build(bowl + "\neta = 0.3", own) == (["01-bowl.mp4", "02-parabola.mp4"], "")


@pytest.mark.slow
def test_watching_builds_after_each_save_and_outlives_a_mistake(table, houses):
    text = 'version = 1\n[[scenes]]\nscene = "parabola"\ndata = "houses.csv"\n'
    command = [sys.executable, "-m", "gdviz", "build", table(text, name="mine.toml"), *TINY, "--watch"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:

        def next_build():
            said = []
            for line in process.stderr:
                if "watching" in line:
                    break
                said.append(line)
            return "".join(said)

        try:
            assert "read 4 rows" in next_build()
            Path(houses).write_text(Path(houses).read_text("utf-8") + "3000,560000\n", "utf-8")
            assert "read 5 rows" in next_build()
            Path("mine.toml").write_text(text + "etta = 1\n", "utf-8")
            assert "Did you mean 'eta'?" in next_build()
            Path("mine.toml").write_text(text, "utf-8")
            assert "kept 1 of 1" in next_build()
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


def test_a_lessons_own_scene_runs_only_with_allow_code_and_is_never_stale(gdviz_command, table):
    source = example("ten_steps.py")
    source.write_text(source.read_text("utf-8") + "\nopen('ran', 'w')\n", "utf-8")
    lesson = table('version = 1\n[[scenes]]\nscene = "ten_steps.py"\nsteps = 3', name="mine.toml")
    status, _, errors = gdviz_command("build", lesson, *TINY)
    assert (status, "--allow-code" in errors, Path("ran").exists()) == (2, True, False)

    def build():
        status, output, _ = gdviz_command("build", lesson, "--allow-code", "--size", "160x90", "--fps", "2")
        assert (status, output.splitlines()[2]) == (0, "renders/mine/01-ten_steps.mp4")
        return Path("renders/mine/mine.vtt").read_text("utf-8"), lumas("renders/mine/mine.mp4")

    track, before = build()
    assert "ten steps\n" in track
    source.write_text(
        source.read_text("utf-8").replace("row(LossParabola, LossByStep)", "LossParabola"), "utf-8"
    )
    assert np.abs(build()[1][-1] - before[-1]).max() > 100


def test_a_lesson_reads_its_table_once(table, houses, monkeypatch):
    from gdviz.data import table as tables

    reads, read = [], tables.read_table
    monkeypatch.setattr(
        tables, "read_table", lambda *given, **more: reads.append(given) or read(*given, **more)
    )
    scenes = "".join(f'[[scenes]]\nscene = "{name}"\n' for name in ("parabola", "bowl", "losses"))
    planned(
        f'version = 1\n[settings]\ndata = "houses.csv"\norbit = 5\nseed = 1\nbatch-size = 2\n{scenes}',
        table,
        size=(160, 90),
    )
    assert len(reads) == 1


def test_a_scene_that_keeps_its_function_says_so(houses, gdviz_command):
    notes = gdviz_command(
        "build", "intuition", "--data", houses, "--size", "160x90", "--fps", 1, "--duration", 1
    )[2]
    assert "(hiker) keeps its own function" in notes


def test_captions_in_the_wrong_place_or_number_are_pointed_out(table):
    head, size = 'version = 1\nscene = "parabola"\n', '[settings]\nsize = "160x90"\n'
    with pytest.raises(GdvizError, match=r"captions.*go above \[settings]"):
        gdviz.render(table(head + size + 'captions = ["One"]\n', name="a.toml"))
    clip = gdviz.render(
        table(head + 'captions = ["One", "", "Three"]\n' + size, name="a.toml"), output="a.png"
    )
    assert "3 captions for the scene's 7" in clip.notes[0]


def plans_of(target, **flags):
    return plan_lesson(read_lesson(target), validate({"size": "160x90", **flags}, LookSettings), [])


def test_regression_keeps_the_blackboards_model_and_teaches_each_convenience_once(houses):
    plans = plans_of("regression", data=houses)
    assert [plan.frames.study.lead.coordinates.held for plan in plans[:5]] == ["slope"] * 5
    assert {plan.intercept for plan in plans} == {"learn"}
    assert {run.trace.eta_limit for plan in plans[:5] for run in plan.frames.study.runs} == {1}
    ids = [name for plan in plans for name in plan.frames.moves]
    once = ("held-still", "both-free", "standardizing", "convex", "derivative", "predict", "typical-miss")
    assert [ids.count(name) for name in once] == [1] * len(once)
    for plan in plans:
        said = " ".join(sentence.written for line in plan.frames.lines.values() for sentence in line)
        assert "price" in said or "area" in said or plan.chapter.scene == "slope"
    assert as_text(opening(plans).shown[-1]).endswith("predict price?")


def test_a_lessons_own_settings_win_and_other_data_is_announced(houses):
    scenes = '[[scenes]]\nscene = "parabola"\n[[scenes]]\nscene = "overshoot"\nintercept = "learn"\n'
    Path("l.toml").write_text(
        f'version = 1\n[settings]\ndata = "houses.csv"\n{scenes}[[scenes]]\nscene = "bowl"\ndata = "plane"\n',
        "utf-8",
    )
    plans = plans_of("l.toml")
    assert [plan.intercept for plan in plans] == ["center", "learn", "none"]
    assert as_text(lead_in(plans, 2)[1].shown[0]) == "This chapter uses other data, with 100 examples."
    assert summary(plans).shown == []
