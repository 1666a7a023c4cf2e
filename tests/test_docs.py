import re
import runpy
import shlex
import shutil
from dataclasses import fields
from pathlib import Path

import pytest

import gdviz
from gdviz import kit
from gdviz.api.targets import read_request
from gdviz.cli import commands as cli
from gdviz.config.catalog import SCENE_NAMES
from gdviz.config.groups import GROUPS
from gdviz.config.settings import Settings

ROOT = Path(__file__).parents[1]
COMMAND = re.compile(
    r"^gdviz ((?:render|trace|plot|build|new|slides|play|homework) (?!\[?[A-Z]{4}).*)", re.MULTILINE
)
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda p: p.name
)
def test_the_python_examples_run_and_render(page, tmp_path):
    for example in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        exec(example, {})
    assert [path for path in tmp_path.rglob("*") if path.suffix in (".mp4", ".png")]


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "page", [page for page in PAGES if COMMAND.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_commands_run(page, gdviz_command, houses):
    shutil.copy(ROOT / "docs/flats.csv", ".")
    for name, text in re.findall(r'(?s)```\w+ title="(.*?)"\n(.*?)```', page.read_text("utf-8")):
        Path(name).write_text(text, "utf-8")
    for command in COMMAND.findall(page.read_text("utf-8")):
        words = shlex.split(command, comments=True)
        small = (
            {"--size": "160x90", "--fps": "2", "--duration": "1"} if words[0] in ("render", "build") else {}
        )
        small = {"--size": "160x90", "--fps": "2"} if words[0] == "slides" else small
        if "--narrate" in words:  # It would take minutes to speak, so only its script is made.
            kept = (word for word in words[1:] if word not in ("--youtube", "--web"))
            status, _, errors = gdviz_command("script", *kept)
            assert status == 0, (command, errors)
            continue
        words += [part for pair in small.items() if pair[0] not in words for part in pair]
        status, output, errors = gdviz_command(*words)
        assert status == 0, (command, errors)
        assert Path(output.splitlines()[0]).exists() or words[0] == "trace"


def test_the_gallery_shows_each_scene_with_the_command_of_its_recipe():
    shown = dict(
        re.findall(
            r"gallery/([\w-]+)\.png\)\n\n```sh\ngdviz render (.*)",
            (ROOT / "docs/gallery.md").read_text("utf-8"),
        )
    )
    assert set(shown) >= set(SCENE_NAMES)
    for name, command in shown.items():
        options = cli.render.make_context("render", shlex.split(command)).params
        typed, kept = (
            read_request(options["target"], cli._given(options), Settings),
            read_request(ROOT / f"renders/gallery/{name}.toml", {}, Settings),
        )
        assert typed.info == kept.info
        assert typed.given == {
            key: value for key, value in kept.given.items() if key not in ("format", "size", "at")
        }


def test_every_flag_is_in_the_manual_as_it_is_defined():
    names = [setting.name for setting in fields(Settings) if "only_in_python" not in setting.metadata]
    assert sorted(name for group in GROUPS for name in group.settings) == sorted(names)
    made = runpy.run_path(ROOT / "scripts/write_flags.py")["flags_page"]()
    assert (ROOT / "docs/flags.md").read_text("utf-8") == made, "run make docs"


def test_every_public_name_is_in_the_manual():
    manual = (ROOT / "docs/public-names.md").read_text("utf-8") + (ROOT / "docs/extending.md").read_text(
        "utf-8"
    )
    assert [name for name in (*gdviz.__all__, *kit.__all__) if f"`{name}`" not in manual] == []


def test_the_help_opens_with_examples_that_parse_and_groups_its_flags(gdviz_command):
    text = gdviz_command("render", "--help")[1]
    assert (
        text.index("Examples:") < text.index("Your data:") < text.index("--worksheet") < text.index("Speech:")
    )
    for example in re.findall(r"(?m)^ +gdviz render (.*)", text):
        options = cli.render.make_context("render", shlex.split(example)).params
        assert read_request(options["target"], cli._given(options), Settings).info.name in SCENE_NAMES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8"))
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_the_manual_shows_all_that_the_scenes_use_so_that_a_copy_of_one_keeps_working():
    manual = "".join(
        (ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("facts", "extending", "python")
    )
    scenes = "".join(path.read_text("utf-8") for path in ROOT.glob("scenes/*.py"))
    chains = re.findall(r"\b(?:story|facts|framing|run|each)((?:\.[a-z_0-9]+)+)", scenes)
    used = {name for chain in chains for name in chain.split(".")[1:]} - {"min", "max", "any", "argmax"}
    assert {name for name in used if not re.search(rf"`(\w+\.)?{name}\b", manual)} == set()
