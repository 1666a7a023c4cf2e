"""What is replaced, reused and removed, and what is left alone."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import av
import numpy as np
import pytest
from conftest import TINY, decoded
from PIL import Image

import gdviz
from gdviz import GdvizError
from gdviz.export.seal import read_seal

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


def names(folder="."):
    return sorted(path.name for path in Path(folder).iterdir() if path.is_file())


def lesson(name, *scenes):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("version = 1\n" + "".join(f'[[scenes]]\nscene = "{scene}\n' for scene in scenes))
    return name


@pytest.mark.parametrize("target", ["clip.mp4", "clip.toml"])
def test_a_clip_that_was_given_a_sound_track_keeps_it(target):
    gdviz.render("parabola", output="clip.mp4", **TINY)
    edited = edit("clip.mp4", sound=True)
    for _ in range(2):
        clip = gdviz.render(target, web=True)
        assert (Path("clip.mp4").read_bytes(), clip.path.name) == (edited, "clip-new.mp4")
        assert "left clip.mp4 alone" in clip.notes[-1]
    assert 'src="clip-new.mp4"' in Path("clip.snippet.html").read_text()
    gdviz.render("clip.mp4", output="clip.gif", web=True)
    assert Path("clip.mp4").read_bytes() == edited


def test_an_unchanged_clip_and_a_file_that_is_named_are_replaced():
    gdviz.render("parabola", output="clip.mp4", **TINY)
    Path("clip.toml").unlink()
    assert gdviz.render("clip.mp4").path == Path("clip.mp4")
    edited = edit("clip.mp4", sound=True)
    assert gdviz.render("parabola", output="clip.mp4", **TINY).path.read_bytes() != edited
    assert names() == ["clip.mp4", "clip.toml"]


@pytest.mark.parametrize("has_sound", [False, True])
def test_a_clip_of_release_0_2_is_replaced_unless_it_was_edited(has_sound):
    for name in ("clip-v1.mp4", "casas.csv"):
        shutil.copy(SAMPLES / name, name)
    if has_sound:
        edit("clip-v1.mp4", sound=True)
    assert gdviz.render("clip-v1.mp4").path.name == ("clip-v1-new.mp4" if has_sound else "clip-v1.mp4")


def test_a_bundles_edited_text_is_kept_and_the_rest_is_replaced():
    gdviz.render("parabola", output="clip", web=True, **TINY)
    gdviz.render("parabola", output="clip", eta=0.01, **TINY)
    before, mine = names(), Path("clip.vtt").read_text(encoding="utf-8") + "\nNOTE mine\n"
    Path("clip.vtt").write_text(mine, encoding="utf-8")
    for eta in (0.1, 0.2):
        gdviz.render("parabola", output="clip", web=True, eta=eta, **TINY)
    assert (names(), Path("clip.vtt").read_text(encoding="utf-8")) == (
        sorted([*before, "clip-new.vtt"]),
        mine,
    )
    assert 'src="clip-new.vtt"' in Path("clip.snippet.html").read_text()


def test_someones_picture_beside_a_recipe_is_left_alone():
    recipe = gdviz.render("parabola", output="clip.mp4", **TINY).recipe
    for name in ("clip.png", "clip-parabola.png"):
        Image.new("RGB", (4, 4)).save(name)
    assert gdviz.render(recipe, at=1).path.name == "clip-new.png"
    gdviz.plot(recipe, output=".")
    assert [Image.open(name).size for name in ("clip.png", "clip-parabola.png")] == [(4, 4)] * 2


def test_a_gif_keeps_its_recipe_when_another_clip_takes_its_name():
    first = decoded(gdviz.render("parabola", output="s.gif", **TINY).path)
    gdviz.render("bowl", output="s.mp4", **TINY)
    assert np.array_equal(decoded(gdviz.render("s.gif").path), first)
    assert 'scene = "parabola"' in Path("s.toml").read_text(encoding="utf-8")
    Path("s.toml").unlink()
    assert np.array_equal(decoded(gdviz.render("s.gif").path), first)


@pytest.mark.parametrize("kind", ["mp4", "webm", "gif", "png"])
def test_a_sealed_file_decodes_and_any_change_breaks_its_seal(kind):
    path = gdviz.render("parabola", output=f"clip.{kind}", **TINY).path
    assert len(decoded(path))
    assert read_seal(path)
    if kind == "png":
        Image.open(path).verify()
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    assert read_seal(path) is None


@pytest.mark.slow
def test_a_slider_with_fewer_values_removes_only_its_own_files():
    gdviz.render("bowl", output="s-2.mp4", **TINY)
    other = Path("s-2.mp4").read_bytes()
    gdviz.render("parabola", output="s", slider=True, eta=[0.02, 0.05, 0.1, 0.2], **TINY)
    edit("s-4.mp4", sound=True)
    gdviz.render("parabola", output="s", slider=True, eta=[0.01, 0.1], **TINY)
    assert Path("s-2.mp4").read_bytes() == other
    assert [name for name in names() if name.startswith(("s-3", "s-4", "s-new"))] == ["s-4.mp4"]
    assert '"s-2-new.mp4"' in Path("s.slider.html").read_text(encoding="utf-8")


def test_a_link_leads_to_the_file_that_is_written():
    Path("site").mkdir()
    Path("link.mp4").symlink_to("site/real.mp4")
    gdviz.render("parabola", output="link.mp4", **TINY)
    assert (Path("link.mp4").is_symlink(), len(decoded("site/real.mp4"))) == (True, 10)


def test_a_build_makes_damaged_and_edited_clips_again(gdviz_command):
    command = ["build", lesson("a.toml", 'parabola"', 'slope"', 'overshoot"'), "-o", "out", *SMALL]
    gdviz_command(*command)
    whole, cards = decoded("out/a.mp4"), sorted(Path("out/.title-cards").iterdir())
    trimmed = edit("out/01-parabola.mp4", frames=2)
    edit(cards[0], frames=1)
    for path, share in ((Path("out/02-slope.mp4"), 0.6), (Path("out/03-overshoot.mp4"), 0), (cards[1], 0.5)):
        os.truncate(path, int(share * path.stat().st_size))
    assert "left 01-parabola.mp4 alone" in gdviz_command(*command)[2]
    assert np.array_equal(decoded("out/a.mp4"), whole)
    assert Path("out/01-parabola.mp4").read_bytes() == trimmed
    assert [len(decoded(f"out/{name}.mp4")) for name in ("01-parabola-new", "02-slope", "03-overshoot")] == [
        6
    ] * 3
    with_sound = edit("out/a.mp4", sound=True)
    assert "kept 3 of 3" in gdviz_command(*command)[2]
    assert (Path("out/a.mp4").read_bytes(), len(decoded("out/a-new.mp4"))) == (with_sound, len(whole))


def test_lessons_share_a_folder_and_each_removes_only_its_own_stale_files(gdviz_command):
    gdviz_command("build", lesson("one/a.toml", 'parabola"', 'slope"'), "-o", "out", *SMALL)
    Path("out/09-mine.mp4").write_text("mine")
    shutil.copy("out/01-parabola.mp4", "out/01-parabola-v1.mp4")
    gdviz_command("build", "one/a.toml", "-o", "out", *SMALL, "--eta", 0.05)
    assert Path("out/01-parabola-v1.mp4").exists()
    first = {path: path.read_bytes() for path in Path("out").rglob("*.*") if path.is_file()}
    for scenes in (['parabola"\neta = 0.1', 'overshoot"'], ['overshoot"', 'parabola"\neta = 0.1']):
        status, _, notes = gdviz_command("build", lesson("two/a.toml", *scenes), "-o", "out", *SMALL)
    assert (status, "kept 2 of 2" in notes) == (0, True)
    assert all(path.read_bytes() == content for path, content in first.items())
    assert [name for name in names("out") if Path("out", name) not in first] == [
        *(f"{stem}.{kind}" for stem in ("01-overshoot", "02-parabola") for kind in ("mp4", "toml")),
        "a-new.mp4",
        "a-new.vtt",
    ]
    assert len(names("out/.title-cards")) == 4


def test_a_clip_that_a_player_has_open_does_not_cost_the_render(monkeypatch):
    def as_on_windows(*_):
        raise PermissionError(13, "Access is denied")

    Path("clip.mp4").write_text("playing")
    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(GdvizError, match=r"may have open. The new file is clip-new.mp4"):
        gdviz.render("parabola", output="clip.mp4", **TINY)
    assert (names(), len(decoded("clip-new.mp4"))) == (["clip-new.mp4", "clip.mp4"], 10)


def test_a_part_that_a_killed_render_left_goes_after_a_day():
    old, recent = (Path(f".gdviz-{digit * 32}.part") for digit in "ab")
    old.touch()
    recent.touch()
    os.utime(old, (0, time.time() - 90_000))
    gdviz.descend().save("run.csv")
    assert names() == [recent.name, "run.csv"]


def test_a_full_disk_gets_one_line():
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))"
    program = f"import gdviz.api.figures, gdviz.cli; {limit}; gdviz.cli.main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "plot", "bowl", "-o", "a.pdf"], capture_output=True, text=True
    )
    errors = [line for line in done.stderr.splitlines() if not line.startswith("note")]
    assert (done.returncode, errors, names()) == (
        1,
        ["error: File too large; nothing was left half written."],
        [],
    )


def test_an_mp4s_subtitle_track_has_a_whole_sample_entry():
    content = gdviz.render("parabola", caption_track=True, **TINY).path.read_bytes()
    start = content.index(b"tx3g") - 4
    assert b"ftab" in content[start : start + int.from_bytes(content[start : start + 4])]


def test_only_the_file_that_was_named_is_replaced_whatever_it_holds(gdviz_command):
    mine = [Path(name) for name in ("c.webm", "c.gif", "notas-2.csv")]
    for path in mine:
        path.write_text("mine")
    gdviz.render("parabola", output="c.mp4", web=True, format=["mp4", "gif"], **TINY)
    for kind in ("csv", "csv", "npz", "npz"):
        gdviz_command("trace", "--eta", 0.1, "--eta", 0.2, "-o", f"notas.{kind}")
    assert {path.read_text() for path in mine} == {"mine"}
    assert [name for name in names() if "new" in name] == [
        "c-new.gif",
        "c-new.webm",
        "notas-new-1.csv",
        "notas-new-2.csv",
    ]


def test_an_edited_slider_page_is_kept():
    for _ in range(2):
        gdviz.render("parabola", output="s.mp4", slider=True, eta=[0.02, 0.1], **TINY)
        Path("s.slider.html").write_text("mine")
    assert Path("s-new.slider.html").exists()


def test_different_clips_do_not_share_a_name_that_is_made_of_their_changes():
    gdviz.render("parabola", output="c.mp4", **TINY)
    made = []
    for folder in "aab":
        Path(folder).mkdir(exist_ok=True)
        Path(folder, "n.csv").write_text("x,y\n1,2\n2,5\n3,6\n")
        made.append(gdviz.render("c.mp4", data=f"{folder}/n.csv").path.name)
    assert made == ["c-data-n.mp4", "c-data-n.mp4", "c-data-n-new.mp4"]
