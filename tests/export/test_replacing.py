"""What is replaced, reused and removed, and what is left alone."""

import os
import re
import shutil
import sys
import time
from itertools import count
from pathlib import Path

import av
import numpy as np
import pytest
from conftest import TINY, contents, decoded, names, run_gdviz
from matplotlib import font_manager
from PIL import Image

import gdviz
from gdviz import GdvizError

SAMPLES = Path(__file__).parents[1] / "samples"
SMALL = ["--size", "160x90", "--fps", "3", "--duration", "2"]


def edit(path, *, sound=False, frames=None):
    """As another program would: the streams and the tags are copied, and the result takes the file's name."""
    with av.open(path) as source, av.open("edited.mp4", "w", options={"movflags": "+faststart"}) as result:
        result.metadata.update(source.metadata)
        video = result.add_stream_from_template(source.streams.video[0])
        audio = result.add_stream("aac", rate=8000, layout="mono") if sound else None
        for packet in [packet for packet in source.demux(video=0) if packet.size][:frames]:
            packet.stream = video
            result.mux(packet)
        if audio:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
            silence.rate = 8000
            result.mux([*audio.encode(silence), *audio.encode(None)])
    return Path("edited.mp4").replace(path).read_bytes()


def lesson(name, *scenes):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(
        "version = 1\n" + "".join(f'[[scenes]]\nscene = "{scene}\n' for scene in scenes), "utf-8"
    )
    return name


COMMANDS = [
    "trace -o run.csv",
    "trace --eta 0.1 --eta 0.2 -o run.npz",
    "render parabola {small} --caption-track --youtube",
    "render parabola {small} --web --format gif --format png -o out/",
    "render parabola {small} --slider --eta 0.1 --eta 0.2",
    "plot bowl -o a.svg",
    "plot bowl",
    "play bowl -o index.html",
    "slides slope --size 160x90 --fps 1 -o talk.html",
    "slides slope --size 160x90 --fps 1 -o talk.pptx",
    "slides slope --size 160x90 --fps 1 -o talk.pdf",
    "build overfitting {small} --youtube",
]


@pytest.mark.parametrize(
    "command",
    [
        COMMANDS[0],
        COMMANDS[2],
        *(pytest.param(each, marks=pytest.mark.slow) for each in (COMMANDS[1], *COMMANDS[3:])),
    ],
)
def test_every_command_replaces_its_own_files_and_keeps_every_edited_one(command, gdviz_command):
    command = command.format(small=" ".join(SMALL)).split()
    gdviz_command(*command, "--steps", 4)
    made = [path for path in Path().rglob("*") if path.is_file() and path.name != ".gdviz-files"]
    before = set(contents())
    status, _, notes = gdviz_command(*command, "--steps", 5)
    assert (status, "kept the earlier" in notes) == (0, False)
    assert {path for path in set(contents()) ^ before if ".title-cards" not in path.parts} == set()

    edited = {path: path.read_bytes() + f"Mine, {path}.".encode() for path in made if path.exists()}
    for path, content in edited.items():
        path.write_bytes(content)
    status, _, notes = gdviz_command(*command, "--steps", 5)
    assert status == 0
    for path, content in edited.items():
        if path.suffix == ".toml":
            assert (path.read_bytes(), path.with_suffix(".recipe.toml").exists()) == (content, True)
        else:
            aside = path.with_stem(f"{path.stem}-kept")
            assert (aside.read_bytes(), aside.name in notes) == (content, True)
            assert path.read_bytes() != content


def test_a_teachers_own_video_is_moved_aside_each_time_and_never_twice():
    Path("renders").mkdir()
    for content in ("first", "second", "first"):
        Path("renders/parabola.mp4").write_text(content, "utf-8")
        clip = gdviz.render("parabola", **TINY)
    assert (clip.path, len(decoded(clip.path))) == (Path("renders/parabola.mp4"), 10)
    assert [path.read_text("utf-8") for path in sorted(Path("renders").glob("*kept*"))] == ["first", "second"]
    assert "parabola-kept.mp4" in clip.notes[-1]


def test_an_earlier_bundle_or_set_of_traces_is_replaced_whole(gdviz_command):
    gdviz.render("parabola", output="a.mp4", web=True, format=["mp4", "webm"], base_url="/clips/", **TINY)
    clip = gdviz.render("parabola", output="a.mp4", eta=0.25, **TINY)
    assert {"a.webm", "a.phone.mp4"} < {path.name for path in clip.paths}
    assert '"/clips/a.webm"' in Path("a.snippet.html").read_text("utf-8")
    for etas in ("--eta 0.1 --eta 0.2 --eta 0.05", "--eta 0.1 --eta 0.2"):
        gdviz_command("trace", *etas.split(), "-o", "runs/r.csv")
    assert names("runs") == ["r-1.csv", "r-2.csv"]


def test_corrected_subtitles_are_kept_though_their_video_has_gone():
    gdviz.render("parabola", output="a.mp4", caption_track=True, **TINY)
    Path("a.vtt").write_text("corrected")
    Path("a.mp4").unlink()
    gdviz.render("parabola", output="a.mp4", caption_track=True, **TINY)
    assert Path("a-kept.vtt").read_text("utf-8") == "corrected"


def test_python_keeps_files_too_and_warns_of_it():
    for name, save in (
        ("a.csv", gdviz.descend().save),
        ("a.png", lambda name: gdviz.plot("bowl", output=name)),
    ):
        Path(name).write_text("mine")
        with pytest.warns(UserWarning, match="kept the earlier"):
            save(name)
        assert Path(name).with_stem("a-kept").read_text("utf-8") == "mine"


def test_a_folder_that_was_moved_or_checked_out_on_windows_is_still_known():
    gdviz.render("parabola", output="one/a.mp4", caption_track=True, **TINY)
    for path in (Path("one").rename("two") / "a.vtt", Path("two/a.toml")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    gdviz.render("parabola", output="two/a.mp4", caption_track=True, eta=0.1, **TINY)
    assert names("two") == ["a.mp4", "a.toml", "a.vtt"]


@pytest.mark.parametrize(
    "ledger", [None, "", "[1]", '{"version": 1, "files": {"run.csv": 3}}', '{"version": 9}']
)
def test_without_a_sound_list_of_its_files_gdviz_destroys_nothing(ledger, gdviz_command):
    gdviz_command("trace", "-o", "run.csv")
    Path(".gdviz-files").unlink() if ledger is None else Path(".gdviz-files").write_text(ledger, "utf-8")
    assert gdviz_command("trace", "--steps", 2, "-o", "run.csv")[0] == 0
    assert names() == ["run-kept.csv", "run.csv"]


def test_a_list_of_files_of_format_version_1_opens():
    shutil.copy(SAMPLES / "ledger-v1.json", ".gdviz-files")
    Path("run.csv").write_text("step")
    gdviz.descend().save("run.csv")
    assert names() == ["run.csv"]


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_clip_of_release_0_3_is_known_by_its_checksum(is_edited):
    shutil.copytree(SAMPLES / "clip-0.3.0", ".", dirs_exist_ok=True)
    if is_edited:
        edit("clip.mp4", sound=True)
    gdviz.render("parabola", output="clip.mp4", **TINY)
    assert names() == ["casas.csv", *["clip-kept.mp4"] * is_edited, "clip.mp4", "clip.toml"]


def test_a_clip_of_release_0_2_counts_as_someones_own():
    for name in ("clip-v1.mp4", "casas.csv"):
        shutil.copy(SAMPLES / name, name)
    gdviz.render("clip-v1.mp4")
    assert Path("clip-v1-kept.mp4").read_bytes() == (SAMPLES / "clip-v1.mp4").read_bytes()


@pytest.mark.parametrize(
    "command",
    [
        "render parabola --theme th.toml -o logo.png",
        "plot parabola --theme th.toml -o logo.png",
        "trace --data houses.csv -o houses.csv",
        "trace --data run-1.csv --eta 0.1 --eta 0.2 -o run.csv",
        "build logo.toml --sheet --size 160x90 --fps 1 --duration 1 -o .",
    ],
)
def test_an_input_is_never_an_output(command, gdviz_command, houses, table):
    Image.new("RGB", (40, 40)).save("logo.png")
    shutil.copy(houses, "run-1.csv")
    table('version = 1\nlogo = "logo.png"', name="th.toml")
    table('version = 1\n[[scenes]]\nimage = "logo.png"\n[[scenes]]\nscene = "slope"', name="logo.toml")
    before = contents()
    status, _, errors = gdviz_command(*command.split())
    assert (status, "is one of the inputs" in errors, contents()) == (2, True, before)


def test_a_clip_that_is_returned_goes_on_showing_its_own_run():
    first = gdviz.render("parabola", eta=0.05, **TINY)
    frames, shown = decoded(first.path), first._repr_html_()
    second, again = (gdviz.render("parabola", eta=eta, **TINY) for eta in (0.2, 0.05))
    assert [clip.path.name for clip in (first, second, again)] == [
        "parabola.mp4",
        "parabola-2.mp4",
        "parabola.mp4",
    ]
    assert np.array_equal(decoded(first.path), frames)
    gdviz.render("parabola", eta=0.2, output=first.path, **TINY)
    assert first._repr_html_() == shown
    tables = ({"x": [1, 2, 3], "y": [1, 2, y]} for y in (4, 5))
    assert len({gdviz.render("plane", data=data, format="png", size="160x90").path for data in tables}) == 2


def test_a_gif_keeps_its_recipe_when_another_clip_takes_its_name():
    first = decoded(gdviz.render("parabola", output="s.gif", **TINY).path)
    gdviz.render("bowl", output="s.mp4", **TINY)
    assert np.array_equal(decoded(gdviz.render("s.gif").path), first)
    assert 'scene = "parabola"' in Path("s.toml").read_text(encoding="utf-8")
    Path("s.toml").unlink()
    assert np.array_equal(decoded(gdviz.render("s.gif").path), first)


@pytest.mark.slow
def test_a_slider_with_fewer_values_removes_only_its_own_files():
    gdviz.render("bowl", output="s-2.mp4", **TINY)
    other = Path("s-2.mp4").read_bytes()
    gdviz.render("parabola", output="s", slider=True, eta=[0.02, 0.05, 0.1, 0.2], **TINY)
    edit("s-4.mp4", sound=True)
    gdviz.render("parabola", output="s", slider=True, eta=[0.01, 0.1], **TINY)
    assert Path("s-2-kept.mp4").read_bytes() == other
    assert [name for name in names() if name.startswith(("s-3", "s-4", "s-new"))] == ["s-4.mp4"]


@pytest.mark.skipif(sys.platform == "win32", reason="making a link takes a privilege, and Wine makes none")
def test_a_link_leads_to_the_file_that_is_written():
    Path("site").mkdir()
    Path("link.mp4").symlink_to("site/real.mp4")
    gdviz.render("parabola", output="link.mp4", **TINY)
    assert (Path("link.mp4").is_symlink(), len(decoded("site/real.mp4"))) == (True, 10)


def test_a_build_makes_damaged_and_edited_clips_again(gdviz_command):
    command = ["build", lesson("a.toml", 'parabola"', 'slope"', 'overshoot"'), "-o", "out", *SMALL]
    gdviz_command(*command)
    whole, cards = decoded("out/a.mp4"), sorted(Path("out/.title-cards").glob("*.mp4"))
    trimmed = edit("out/01-parabola.mp4", frames=2)
    edit(cards[0], frames=1)
    for path, share in ((Path("out/02-slope.mp4"), 0.6), (Path("out/03-overshoot.mp4"), 0), (cards[1], 0.5)):
        os.truncate(path, int(share * path.stat().st_size))
    assert "as 01-parabola-kept.mp4" in gdviz_command(*command)[2]
    assert np.array_equal(decoded("out/a.mp4"), whole)
    assert Path("out/01-parabola-kept.mp4").read_bytes() == trimmed
    assert [len(decoded(f"out/{name}.mp4")) for name in ("01-parabola", "02-slope", "03-overshoot")] == [
        6
    ] * 3
    with_sound = edit("out/a.mp4", sound=True)
    assert "kept 3 of 3" in gdviz_command(*command)[2]
    assert (Path("out/a-kept.mp4").read_bytes(), len(decoded("out/a.mp4"))) == (with_sound, len(whole))


def test_lessons_share_a_folder_and_each_removes_only_its_own_stale_files(gdviz_command):
    gdviz_command("build", lesson("one/a.toml", 'parabola"', 'slope"'), "-o", "out", *SMALL)
    Path("out/09-mine.mp4").write_text("mine")
    shutil.copy("out/01-parabola.mp4", "out/01-parabola-v1.mp4")
    gdviz_command("build", "one/a.toml", "-o", "out", *SMALL, "--eta", 0.05)
    assert Path("out/01-parabola-v1.mp4").exists()
    first = {content for path, content in contents("out").items() if path.name != ".gdviz-files"}
    pair = ['parabola"\neta = 0.1\ntaught = "nothing"', 'overshoot"\ntaught = "nothing"']
    for scenes in (pair, pair[::-1]):
        status, _, notes = gdviz_command("build", lesson("two/a.toml", *scenes), "-o", "out", *SMALL)
    assert (status, "kept 2 of 2" in notes) == (0, True)
    assert first <= set(contents("out").values())
    assert not {"02-overshoot.mp4", "02-overshoot.toml", "01-parabola.recipe.toml"} & set(names("out"))
    assert len(names("out/.title-cards")) == 4


def test_a_build_makes_its_clips_again_once_a_font_is_installed(gdviz_command, monkeypatch):
    command = ["build", lesson("a.toml", 'slope"'), *SMALL]
    assert ["kept 1 of 1" in gdviz_command(*command)[2] for _ in range(2)] == [False, True]
    fonts = font_manager.findSystemFonts()
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [*fonts, "NotoSansCJK.otf"])
    assert "kept" not in gdviz_command(*command)[2]


def test_a_clip_that_a_player_has_open_does_not_cost_the_render(monkeypatch):
    def as_on_windows(path, target, rename=Path.rename):
        if path.name == "clip.toml":
            raise PermissionError(13, "Access is denied", str(path), None, str(target))
        return rename(path, target)

    gdviz.render("parabola", output="clip.mp4", **TINY)
    before = contents()
    monkeypatch.setattr(Path, "rename", as_on_windows)
    with pytest.raises(GdvizError, match=r"may have open. The new files are in the folder clip-new"):
        gdviz.render("parabola", output="clip.mp4", eta=0.1, **TINY)
    assert before.items() < contents().items()
    assert (names("clip-new"), len(decoded("clip-new/clip.mp4"))) == (["clip.mp4", "clip.toml"], 10)


@pytest.mark.parametrize("moves", range(4))
def test_an_interrupt_while_files_are_put_in_place_puts_the_earlier_ones_back(
    moves, monkeypatch, gdviz_command
):
    def interrupted(source, target, move=shutil.move, calls=count()):  # noqa: B008
        if next(calls) == moves:
            raise KeyboardInterrupt
        return move(source, target)

    command = ["trace", "--eta", 0.1, "--eta", 0.2, "--eta", 0.05, "-o", "run.csv"]
    gdviz_command(*command)
    Path("run-2.csv").write_text("mine")
    before = contents()
    monkeypatch.setattr(shutil, "move", interrupted)
    assert (gdviz_command(*command, "--steps", 2)[0], contents()) == (1, before)


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("command", "largest_file"),
    [
        ("slides parabola --size 320x180 --fps 10 -o talk.html", 45_000),
        ("slides slope --size 320x180 --fps 2 -o talk.pptx", 60_000),
        ("slides slope --size 320x180 --fps 2 -o talk.pdf", 9000),
        ("build overfitting --size 320x180 --fps 4 --duration 6 -o out", 110_000),
        ("render bowl --size 320x180 --fps 2 --duration 1 --youtube", 30_000),
        ("plot bowl -o a.pdf", 3000),
        ("play bowl", 3000),
    ],
)
def test_on_a_full_disk_an_output_is_not_replaced_at_all(command, largest_file, gdviz_command):
    assert gdviz_command(*command.split())[0] == 0
    before, done = contents(), run_gdviz(*command.split(), "--lang", "pt", largest_file=largest_file)
    (error,) = (line for line in done.stderr.splitlines() if not line.startswith("note"))
    assert re.fullmatch(r"error: cannot write \w\S*\.\w+: File too large. Free some space.*", error)
    assert (done.returncode, contents()) == (1, before)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (f"render parabola {' '.join(SMALL)} --web -o {'n' * 245}.mp4", "Choose a shorter"),
        (f"render parabola -o {'n' * 300}.mp4", "Choose a shorter"),
        (f"trace -o {'n' * 300}/run.csv", "Choose a shorter"),
        (f"new {'n' * 300} --from bowl", "Choose a shorter"),
        (f"render {'n' * 300}.toml", "nnn.toml"),
        (f"trace --data {'n' * 300}.csv", "nnn.csv"),
        ("render parabola -o file/a.mp4", "because file is a file"),
        ("build regression --draft -o file", "because file is a file"),
        ("new file/mine --from bowl", "because file is a file"),
        ("script parabola --recordings file", "because file is a file"),
    ],
    ids=lambda value: value[:24],
)
def test_a_place_that_cannot_be_written_is_named_with_a_way_out(command, words, gdviz_command):
    Path("file").write_text("mine")
    status, _, errors = gdviz_command(*command.split())
    assert (status, words in errors, " -o" in errors, names()) == (2, True, False, ["file"])


def test_a_folder_that_cannot_be_entered_is_named(monkeypatch, gdviz_command):
    def forbidden(path, *_, **__):
        raise PermissionError(13, "Permission denied", str(path))

    monkeypatch.setattr(Path, "mkdir", forbidden)  # No folder is closed to root.
    for command in (
        "trace -o closed/run.csv",
        "new closed/mine --from bowl",
        "script slope --recordings closed",
    ):
        status, _, errors = gdviz_command(*command.split())
        assert status == 2
        assert re.search(r"cannot write closed.\S+: Permission denied. Choose a folder", errors)


def test_what_a_killed_render_left_goes_after_a_day():
    old, recent = (Path(f".gdviz-{digit * 12}.part") for digit in "ab")
    for folder in (old, recent):
        folder.mkdir()
        (folder / "clip.mp4").touch()
    os.utime(old, (0, time.time() - 90_000))
    gdviz.descend().save("run.csv")
    assert names() == [recent.name, "run.csv"]


def test_an_mp4s_subtitle_track_has_a_whole_sample_entry():
    content = gdviz.render("parabola", caption_track=True, **TINY).path.read_bytes()
    start = content.index(b"tx3g") - 4
    assert b"ftab" in content[start : start + int.from_bytes(content[start : start + 4])]


def test_different_clips_that_come_on_one_name_are_both_kept(gdviz_command):
    gdviz.render("parabola", output="c.mp4", **TINY)
    for folder, y in ("a1", "a2", "b3"):
        Path(folder).mkdir(exist_ok=True)
        Path(folder, "n.csv").write_text(f"x,y\n1,{y}\n2,5\n3,6\n", "utf-8")
        gdviz_command("render", "c.mp4", "--data", f"{folder}/n.csv")
    assert [name for name in names() if name.endswith("mp4")] == [
        "c-data-n-kept.mp4",
        "c-data-n.mp4",
        "c.mp4",
    ]
