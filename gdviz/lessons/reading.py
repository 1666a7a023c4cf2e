"""Reading a lesson file: shared settings, then scenes."""

import re
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from gdviz.config.catalog import SCENE_NAMES, scene_info
from gdviz.config.documents import Reader, parse_toml
from gdviz.config.edits import LONGEST_SPEECH, Edits, own_text, read_edits
from gdviz.config.parsers import LONGEST_TITLE
from gdviz.config.resolver import files_read_for
from gdviz.config.settings import SPEECH_SETTINGS, LookSettings, Settings
from gdviz.errors import GdvizError, suggest
from gdviz.files import home_expanded, read_text
from gdviz.lessons.own_cards import CARD_KEYS, MOST_CARDS, OwnCard, read_card

LESSON_NAMES = ("regression", "intuition", "overfitting", "classification", "digits")
FORMAT_VERSION = 1
MOST_SCENES = 40
WHOLE_LESSON = ("size", "fps", "draft", *SPEECH_SETTINGS)
_TOP_KEYS = ("version", "title", "settings", "scenes", "speech")


@dataclass(frozen=True)
class Chapter:
    where: str
    """How messages refer to it."""
    scene: str
    title: str
    edits: Edits
    settings: dict[str, Any]
    file: Path | None = None
    """That of the user's own scene."""


@dataclass
class Lesson:
    """What is valid in a lesson file, and a complaint for everything else."""

    name: str
    source: str
    file: Path | None
    """None for a built-in lesson."""
    title: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    chapters: list[Chapter] = field(default_factory=list)
    cards: list[OwnCard] = field(default_factory=list)
    speech: dict[str, str] = field(default_factory=dict)
    """What is said over cards in place of gdviz's words, by their ids."""
    complaints: list[str] = field(default_factory=list)

    @property
    def input_files(self) -> list[Path]:
        own = [self.file, *(each.file for each in self.chapters), *(card.image for card in self.cards)]
        settings = [self.settings, *(chapter.settings for chapter in self.chapters)]
        return [*filter(None, own), *(path for each in settings for path in files_read_for(each))]


def built_in_text(name: str) -> str:
    if name not in LESSON_NAMES:
        raise GdvizError(f"'{name}' is not a built-in lesson. {suggest(name, LESSON_NAMES)}")
    return files("gdviz.lessons").joinpath(f"{name}.toml").read_text(encoding="utf-8")


def lesson_file(target: str) -> Path:
    path = home_expanded(target)
    if target.lower() in LESSON_NAMES or path.suffix.lower() == ".toml":
        return path
    if not (path := Path(f"{path}.toml")).exists():
        raise GdvizError(f"'{target}' is neither a .toml file nor a lesson. {suggest(target, LESSON_NAMES)}")
    return path


def is_a_lesson(target: str) -> bool:
    """Whether a target is a lesson, for commands that also take a scene or a recipe."""
    path = home_expanded(target)
    if not (path.suffix or target.lower() in LESSON_NAMES):
        return Path(f"{path}.toml").is_file() and target.lower() not in SCENE_NAMES
    if path.suffix.lower() == ".toml" and path.is_file():
        return "scenes" in map(str.lower, parse_toml(read_text(path, megabytes=1), path.name))
    return target.lower() in LESSON_NAMES


def read_lesson(target: str, *, allow_code: bool = False) -> Lesson:
    path, is_built_in = lesson_file(target), target.lower() in LESSON_NAMES
    lesson = Lesson(target.lower() if is_built_in else path.stem, path.name, None if is_built_in else path)
    text = built_in_text(lesson.name) if is_built_in else read_text(path, megabytes=1)
    _read(lesson, Reader(path.parent, lesson.complaints), parse_toml(text, path.name))
    for chapter in [chapter for chapter in lesson.chapters if chapter.file and not allow_code]:
        lesson.chapters.remove(chapter)
        lesson.complaints.append(
            f"{chapter.where}: this scene is Python code, which can do anything on your computer. "
            "If you trust it, add --allow-code."
        )
    return lesson


def _read(lesson: Lesson, reader: Reader, table: dict[str, Any]) -> None:
    source = lesson.source
    table = reader.plain_keys(source, table)
    if "scene" in table and "scenes" not in table:
        raise GdvizError(f"{source} is the recipe of one clip. Make it with gdviz render.")
    reader.check_version(source, table, "lesson", FORMAT_VERSION)
    for key in [key for key in table if key not in _TOP_KEYS]:
        reader.complain(
            source, f"'{key}' has no place at the top. Settings go under [settings], scenes under [[scenes]]."
        )
    lesson.title = reader.text(source, "title", table.get("title", ""), LONGEST_TITLE)
    shared, scenes = reader.section(source, table, "settings"), table.get("scenes")
    lesson.settings = reader.settings(f"{source}, [settings]", shared, Settings)
    lesson.speech = {
        name.strip().lower(): own_text(reader, f"{source}, [speech]", name, words, LONGEST_SPEECH, math=False)
        for name, words in reader.section(source, table, "speech").items()
    }
    entries = scenes if isinstance(scenes, list) and all(isinstance(entry, dict) for entry in scenes) else []
    cards = sum(map(_is_a_card, entries))
    if len(entries) == cards:
        reader.complain(
            source, 'it has no scenes. Begin each with [[scenes]], and then scene = "parabola" or the like.'
        )
    elif len(entries) - cards > MOST_SCENES:
        reader.complain(source, f"it has {len(entries) - cards} scenes, and the limit is {MOST_SCENES}.")
    elif cards > MOST_CARDS:
        reader.complain(source, f"it has {cards} cards, and the limit is {MOST_CARDS}.")
    else:
        for entry in entries:
            if _is_a_card(entry):
                where = f"{source}, card {len(lesson.cards) + 1}"
                lesson.cards.append(
                    read_card(reader, where, reader.plain_keys(where, entry), len(lesson.chapters))
                )
            else:
                lesson.chapters.append(_chapter(reader, f"{source}, scene {len(lesson.chapters) + 1}", entry))
        lesson.chapters = [chapter for chapter in lesson.chapters if chapter.scene]


def _is_a_card(entry: dict[str, Any]) -> bool:
    keys = {key.strip().lower() for key in entry}
    return "scene" not in keys and not keys.isdisjoint(CARD_KEYS)


def _chapter(reader: Reader, where: str, entry: dict[str, Any]) -> Chapter:
    entry, scene, file = reader.plain_keys(where, entry), "", None
    try:
        if str(named := entry.pop("scene")).lower().endswith(".py"):
            file = reader.folder / home_expanded(named)
        scene = file.stem if file else scene_info(named).name
        where = f"{where} ({file.name if file else scene})"
    except KeyError:
        reader.complain(where, 'it names no scene. Add scene = "parabola" or the like.')
    except GdvizError as error:
        reader.complain(where, str(error))
    title = reader.text(where, "chapter", entry.pop("chapter", ""), LONGEST_TITLE)
    edits = read_edits(reader, where, entry)
    # `gdviz script --json` gives ids that begin with the clip's name.
    beats = {
        re.sub(rf"^\d\d-{re.escape(scene.lower())}-", "", name): edit for name, edit in edits.beats.items()
    }
    edits = replace(edits, beats=beats)
    for name in [name for name in WHOLE_LESSON if entry.pop(name, None) is not None]:
        reader.complain(where, f"{name} is the same for the whole video. Move it under [settings].")
    if entry.pop("short", None):
        reader.complain(where, "short makes one scene into a clip. Use it with gdviz render.")
    return Chapter(where, scene, title, edits, reader.settings(where, entry, LookSettings), file)
