"""Lesson files: shared settings, then scenes. The built-in lessons are the TOML files in this folder."""

import tomllib
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from gdviz.catalog import scene_info
from gdviz.errors import GdvizError, suggest
from gdviz.files import read_text
from gdviz.inputs.dataset import BUILT_IN
from gdviz.settings import LONGEST_TITLE, LookSettings, checked
from gdviz.stories.quotes import unknown_placeholders

LESSON_NAMES = ("regression", "intuition")
FORMAT_VERSION = 1
MOST_SCENES, MOST_CAPTIONS, LONGEST_CAPTION = 40, 60, 200
WHOLE_LESSON = ("size", "fps", "draft")
_TOP_KEYS = ("version", "title", "settings", "scenes")


@dataclass(frozen=True)
class Chapter:
    where: str
    """How messages refer to it."""
    scene: str
    title: str
    captions: tuple[str, ...]
    settings: dict[str, Any]


@dataclass
class Lesson:
    """What is sound in a lesson file, and a complaint for everything else."""

    name: str
    source: str
    is_built_in: bool
    title: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    chapters: list[Chapter] = field(default_factory=list)
    complaints: list[str] = field(default_factory=list)


def built_in_text(name: str) -> str:
    if name not in LESSON_NAMES:
        raise GdvizError(f"'{name}' is not a built-in lesson. {suggest(name, LESSON_NAMES)}")
    return files(__name__).joinpath(f"{name}.toml").read_text(encoding="utf-8")


def read_lesson(target: str) -> Lesson:
    path, is_built_in = Path(target).expanduser(), target.lower() in LESSON_NAMES
    if not is_built_in and path.suffix.lower() != ".toml":
        path = Path(f"{path}.toml")
        if not path.exists():
            raise GdvizError(
                f"'{target}' is neither a .toml file nor a lesson. {suggest(target, LESSON_NAMES)}"
            )
    lesson = Lesson(target.lower() if is_built_in else path.stem, path.name, is_built_in)
    try:
        table = tomllib.loads(built_in_text(lesson.name) if is_built_in else read_text(path, megabytes=1))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "Text needs straight quotes, numbers a decimal point, and paths forward slashes."
        raise GdvizError(f"{path.name} is not valid TOML: {error}. {hint}") from None
    _Reader(lesson, path.parent).read(table)
    return lesson


@dataclass
class _Reader:
    lesson: Lesson
    folder: Path

    def complain(self, where: str, *messages: str) -> None:
        self.lesson.complaints += [f"{where}: {message}" for message in messages]

    def read(self, table: dict[str, Any]) -> None:
        lesson, source = self.lesson, self.lesson.source
        table = self._plain_keys(source, table)
        version = table.get("version")
        if type(version) is int and version > FORMAT_VERSION:
            raise GdvizError(f"{source} has lesson format {version}. Upgrade gdviz to build it.")
        if version != FORMAT_VERSION:
            self.complain(source, f"its first line should be: version = {FORMAT_VERSION}")
        for key in [key for key in table if key not in _TOP_KEYS]:
            self.complain(
                source,
                f"'{key}' has no place at the top. Settings go under [settings], scenes under [[scenes]].",
            )
        lesson.title = self._text(source, "title", table.get("title", ""), LONGEST_TITLE)
        shared, scenes = table.get("settings", {}), table.get("scenes")
        if isinstance(shared, dict):
            lesson.settings = self._settings(f"{source}, [settings]", self._plain_keys(source, shared))
        else:
            self.complain(source, "write [settings] on a line of its own, with the settings under it.")
        if not isinstance(scenes, list) or not scenes or not all(isinstance(entry, dict) for entry in scenes):
            self.complain(
                source,
                'it has no scenes. Begin each with [[scenes]], and then scene = "parabola" or the like.',
            )
        elif len(scenes) > MOST_SCENES:
            self.complain(source, f"it has {len(scenes)} scenes, and the limit is {MOST_SCENES}.")
        else:
            for number, entry in enumerate(scenes, 1):
                self._chapter(f"{source}, scene {number}", entry)

    def _chapter(self, where: str, entry: dict[str, Any]) -> None:
        entry, scene = self._plain_keys(where, entry), ""
        try:
            scene = scene_info(entry.pop("scene")).name
            where = f"{where} ({scene})"
        except KeyError:
            self.complain(where, 'it names no scene. Add scene = "parabola" or the like.')
        except GdvizError as error:
            self.complain(where, str(error))
        title = self._text(where, "chapter", entry.pop("chapter", ""), LONGEST_TITLE)
        listed = entry.pop("captions", [])
        listed = listed if isinstance(listed, list) else [listed]
        if len(listed) > MOST_CAPTIONS:
            self.complain(where, f"it has {len(listed)} captions, and the limit is {MOST_CAPTIONS}.")
        captions = []
        for text in (
            self._text(where, "a caption", text, LONGEST_CAPTION) for text in listed[:MOST_CAPTIONS]
        ):
            self.complain(where, *(unknown := unknown_placeholders(text)))
            captions.append("" if unknown else text)
        for name in [name for name in WHOLE_LESSON if entry.pop(name, None) is not None]:
            self.complain(where, f"{name} is the same for the whole video. Move it under [settings].")
        settings = self._settings(where, entry)
        if scene:
            self.lesson.chapters.append(Chapter(where, scene, title, tuple(captions), settings))

    def _plain_keys(self, where: str, table: dict[str, Any]) -> dict[str, Any]:
        """Keys whatever their case, and with hyphens as in flags or underscores as in Python."""
        plain: dict[str, Any] = {}
        for key, value in table.items():
            name = key.strip().lower().replace("-", "_")
            if (name := "eta" if name == "lr" else name) in plain:
                self.complain(where, f"'{key}' is set twice. Keep one.")
            plain[name] = value
        return plain

    def _settings(self, where: str, table: dict[str, Any]) -> dict[str, Any]:
        values, complaints = checked(table, LookSettings, label=lambda name: name.replace("_", "-"))
        self.complain(where, *complaints)
        if "data" in values and values["data"] not in BUILT_IN:
            values["data"] = str(self.folder / Path(values["data"]).expanduser())
        return values

    def _text(self, where: str, what: str, value: Any, longest: int) -> str:
        if isinstance(value, str) and len(value) <= longest:
            return " ".join(value.split())
        self.complain(where, f"{what} should be text in quotes, of at most {longest} characters.")
        return ""
