"""What is made to be published names no folder, no user, and no column that is not shown."""

import re
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import pytest
from conftest import TINY, heard, write_tone
from PIL import Image

import gdviz
from gdviz import GdvizError
from gdviz.languages.catalogue import starter_text

FOLDER, COLUMN, USER = "class-3B-resits", "diagnosis", "mariasilva"
SMALL = "--size 160x90 --fps 2 --duration 2"


@pytest.fixture
def school(tmp_path, monkeypatch):
    (folder := tmp_path / USER / FOLDER).mkdir(parents=True)
    (folder / "marks.csv").write_text(f"hours,{COLUMN},mark\n1,7,4\n2,3,5.5\n3,9,6\n4,1,8.5\n", "utf-8")
    Image.new("RGB", (40, 40)).save(folder / "logo.png")
    (folder / "own.po").write_bytes(starter_text("en"))
    (folder / "theme.toml").write_text('version = 1\nlogo = "logo.png"\n')
    (folder / "lesson.toml").write_text(
        'version = 1\n[[scenes]]\nimage = "logo.png"\n[[scenes]]\nscene = "slope"\n'
    )
    (tmp_path / USER / "blog").mkdir()
    monkeypatch.chdir(tmp_path / USER / "blog")
    for name in ("USER", "USERNAME", "LOGNAME"):
        monkeypatch.setenv(name, USER)
    return Path("..", FOLDER)


def unpacked(path):
    """A file's bytes, with those that a ZIP archive or a PDF compresses."""
    content = path.read_bytes()
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            content += b"".join(map(archive.read, archive.namelist()))
    for stream in re.findall(rb"(?s)stream\r?\n(.*?)endstream", content):
        with suppress(zlib.error):
            content += zlib.decompress(stream)
    return content


def leaks(paths):
    encodings = ("utf-8", "utf-16-be", "utf-16-le")
    return [
        (path.name, secret)
        for path in paths
        for secret in (FOLDER, COLUMN, USER)
        if any(secret.encode(encoding) in unpacked(path) for encoding in encodings)
    ]


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "command",
    [
        "render bowl {small} --web --youtube --format gif --format mov --format png",
        "render parabola {small} --slider --eta 0.01 --eta 0.02",
        "render bowl {small} --path {school}/run.npz --web",
        "render slope --size 160x90 --fps 1 --recordings {school} --web",
        "build {school}/lesson.toml {small} --web --youtube --format gif --sheet",
        "play bowl",
        *(f"plot bowl -o a.{kind}" for kind in ("png", "svg", "pdf")),
        *(f"slides slope --size 160x90 --fps 1 -o a.{kind}" for kind in ("html", "pptx", "pdf")),
        *(f"trace -o a.{kind}" for kind in ("npz", "csv")),
    ],
)
def test_nothing_that_is_published_tells_where_the_data_is_or_what_else_it_holds(
    command, school, gdviz_command
):
    data = ["--data", (school / "marks.csv").resolve(), "--x", "hours", "--y", "mark"]
    look = (
        [] if command.startswith("trace") else ["--theme", school / "theme.toml", "--lang", school / "own.po"]
    )
    gdviz_command("trace", *data, "-o", school / "run.npz")
    if "--recordings" in command:
        for number, line in enumerate(
            gdviz_command("script", "slope", *data, "--recordings", school)[1].splitlines()
        ):
            if name := re.match(r"[a-z][\w-]*", line):
                write_tone(school / f"{name[0]}.wav", 0.3, pitch=300 + number)
    status, _, errors = gdviz_command(
        *command.format(small=SMALL, school=school.as_posix()).split(), *data, *look
    )
    assert status == 0, errors
    written = [path for path in Path().rglob("*") if path.is_file()]
    assert (len(written) > 1, leaks(written)) == (True, [])


def test_only_the_recipe_beside_a_plain_clip_knows_the_way_and_the_clip_uses_it(school):
    given = {"data": school / "marks.csv", "x": "hours", "y": "mark", "theme": school / "theme.toml"}
    clip = gdviz.render("bowl", output="post.mp4", format=["mp4", "webm", "gif"], **given, **TINY)
    assert (leaks(clip.paths), leaks([clip.recipe])) == ([], [("post.toml", FOLDER)])
    for target in (*clip.paths, clip.recipe):
        assert gdviz.render(target, output="again.png").trace.rows == 4
    clip.recipe.unlink()
    with pytest.raises(GdvizError, match=r"needs the file marks\.csv.* give --data"):
        gdviz.render("post.mp4")
    assert gdviz.render("post.mp4", data=given["data"], theme=given["theme"]).path == Path("post.mp4")


def test_a_clip_finds_its_recordings_through_its_recipe_or_asks_for_them(school, table, gdviz_command):
    beats = "".join(
        f"beats.{name}.skip = true\n"
        for name in ("the-model", "guess", "landscape", "convex", "downhill", "rule", "descent", "conclusion")
    )
    Path("r.toml").write_text(f'version = 1\nscene = "parabola"\n{beats}', "utf-8")
    write_tone(school / "question.wav", 1)
    clip = gdviz.render("r.toml", recordings=school, size="64x36", fps=1, output="a.mp4")
    assert leaks(clip.paths) == []
    assert len(heard(gdviz.render("a.mp4", output="b.mp4").path)) == len(heard("a.mp4"))
    clip.recipe.unlink()
    with pytest.raises(GdvizError, match="Give it with --recordings"):
        gdviz.render("a.mp4")
    assert gdviz.render("a.mp4", recordings=school, output="c.mp4").seconds == clip.seconds


def test_a_file_in_the_defaults_of_ones_own_scene_is_named_without_its_folder(school, gdviz_command):
    gdviz_command("new", "mine", "--from", "bowl")
    source, data = Path("mine.py"), (school / "marks.csv").resolve().as_posix()
    source.write_text(source.read_text("utf-8").replace('"plane"', f'"{data}", "x": "hours"'), "utf-8")
    assert leaks(gdviz.render(source, **TINY).paths) == []
