"""The file that is being previewed, kept up to date with the disk."""

from contextlib import suppress
from dataclasses import dataclass, field, fields
from io import BytesIO
from pathlib import Path
from threading import RLock
from typing import Any
from uuid import uuid4

from PIL import Image

from gdviz.api.memory import Memory
from gdviz.config.recipes.reading import read_recipe
from gdviz.config.resolver import files_read_for
from gdviz.config.settings import named_files
from gdviz.data import penguins
from gdviz.data.cells import Overrides
from gdviz.data.table import read_table
from gdviz.errors import GdvizError
from gdviz.files import read_text
from gdviz.lessons.building import state_of
from gdviz.lessons.reading import read_lesson
from gdviz.preview.document import Document, line_of
from gdviz.preview.staging import Staging, stage_lesson, stage_recipe
from gdviz.speech.narrator import matched_recordings
from gdviz.speech.recordings import sound_files


@dataclass
class Draft:
    """Hold `lock` while you use it."""

    path: Path
    allow_code: bool = False
    lock: RLock = field(default_factory=RLock)
    revision: str = ""
    document: Document | None = None
    """None while the file is not TOML."""
    last_document: Document | None = None
    """The last that was TOML, so that a mistake leaves the page's fields filled in."""
    staging: Staging | None = None
    """The last that worked, so that a mistake leaves the picture up."""
    error: str = ""
    error_line: tuple[int, str] | None = None
    columns: list[str] = field(default_factory=list)
    recordings: dict[str, Path] = field(default_factory=dict)
    """Those that fit their lines' present words."""
    _settings: dict[str, Any] = field(default_factory=dict)
    _inputs: set[Path] = field(default_factory=set)
    _seen: dict[Path, str | None] = field(default_factory=dict)
    _memory: Memory = field(default_factory=Memory)
    _memory_is_of: object = None

    def refresh(self) -> None:
        """Read the file again if it has changed, or any that it names."""
        if (state := state_of({self.path, *self._inputs})) == self._seen:
            return
        self.revision, self.error, self.error_line, self.document = uuid4().hex, "", None, None
        self._seen = state
        try:
            self._read()
        except GdvizError as error:
            self.error = str(error)
        except Exception as error:  # A scene's own code can raise anything, and the page has to outlive it.
            self.error = f"{type(error).__name__}: {error}"
        with suppress(GdvizError):
            if self.error and (line := line_of(self.error, text := read_text(self.path, megabytes=1))):
                self.error_line = line, "".join(text.splitlines()[line - 1 : line])

    def _read(self) -> None:
        self.document = self.last_document = document = Document.read(self.path)
        if document.is_a_lesson:
            lesson = read_lesson(str(self.path), allow_code=True)  # Reading it runs nothing.
            settings, self._inputs = lesson.settings, set(lesson.input_files) - {self.path}
        else:
            settings = read_recipe(self.path).given
            self._inputs = set(files_read_for(settings))
        self._seen = state_of(self._inputs) | {self.path: self._seen[self.path]}
        drawn_from = {
            path: state for path, state in self._seen.items() if path in self._inputs and not path.is_dir()
        }
        if drawn_from != self._memory_is_of:
            self._memory, self._memory_is_of, self._settings = Memory(), drawn_from, {}
        names = ("data", *(each.name for each in fields(Overrides)))
        if (of_the_table := {name: settings.get(name) for name in names}) != self._settings:
            self._settings, self.columns = of_the_table, _columns(settings)
        self.staging = staging = (
            stage_lesson(self.path, self._memory, allow_code=self.allow_code)
            if document.is_a_lesson
            else stage_recipe(self.path, self._memory)
        )
        self._memory.forget_the_unused()
        self.recordings = {}
        if (folder := staging.settings.recordings) and Path(folder).is_dir():
            _, self.recordings, complaints = matched_recordings(
                staging.script, Path(folder), staging.notes.append
            )
            staging.notes.extend(complaints)

    @property
    def takes(self) -> dict[str, str]:
        """By the ids of lines: "recorded", or "outdated" if the words have changed since."""
        folder = self.staging and self.staging.settings.recordings
        names = (path.stem.strip().lower() for path in (sound_files(Path(folder)) if folder else ()))
        return dict.fromkeys(names, "outdated") | dict.fromkeys(self.recordings, "recorded")

    def working(self) -> tuple[Document, Staging]:
        self.refresh()
        if self.error or not (self.document and self.staging):
            raise GdvizError(f"mend {self.path.name} first: {self.error}")
        return self.document, self.staging

    def picture(self, frame: int) -> bytes:
        """A JPEG, which takes a tenth of a PNG's time."""
        if not self.staging:
            raise GdvizError(self.error)
        pixels = self.staging.film.draw(min(frame, self.staging.film.frame_count - 1))[0]
        image = Image.frombuffer("RGBX", pixels.shape[1::-1], pixels.tobytes())
        image.save(file := BytesIO(), "JPEG", quality=92, subsampling=0)
        return file.getvalue()


def _columns(settings: dict[str, Any]) -> list[str]:
    """Their names; or with no header, their numbers."""
    file = penguins.FILE if settings.get("data") == "penguins" else named_files(settings).get("data")
    overrides = Overrides(
        **{each.name: settings[each.name] for each in fields(Overrides) if each.name in settings}
    )
    with suppress(GdvizError):  # The scenes report it.
        if file:
            table = read_table(file, overrides)
            return [table.name(column) or str(column + 1) for column in range(len(table.columns))]
    return []
