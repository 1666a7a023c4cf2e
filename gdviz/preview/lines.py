"""Hearing a line of a draft, and recording one."""

from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from gdviz.errors import GdvizError
from gdviz.files import write_whole
from gdviz.preview.draft import Draft
from gdviz.preview.staging import Staging
from gdviz.rendering.workers import core_count
from gdviz.reporting import ignore
from gdviz.speech.narrator import narrate, save_script
from gdviz.speech.recordings import sound_files
from gdviz.speech.sound import RATE, as_wav, read_sound
from gdviz.storyboard.speech import Sentences


@dataclass(frozen=True)
class _OneLine:
    lines: dict[str, Sentences]

    def true_numbers(self, name: str) -> list[str]:
        return []


def _line(staging: Staging, name: str) -> Sentences:
    if not (line := staging.script.lines.get(name)):
        raise GdvizError(f"nothing is said at '{name}'. Give it some speech first.")
    return line


def sound_of(draft: Draft, name: str) -> bytes:
    """A WAV of the teacher's recording; or else of a voice, during which the page goes on working."""
    with draft.lock:
        staging = draft.working()[1]
        line, recording = _line(staging, name), draft.recordings.get(name)
    files = [recording] if recording else []
    if not files:
        settings = replace(staging.settings, narrate=True, recordings=None)
        narration = narrate(_OneLine({name: line}), settings, core_count(), ignore, ignore)
        files = list(narration.speech[name].files)
    return as_wav(np.concatenate([np.pad(read_sound(file), (0, RATE // 4)) for file in files]))


def record(draft: Draft, name: str, content: bytes) -> None:
    """An earlier take is moved to the subfolder `earlier`."""
    document, staging = draft.working()
    _line(staging, name)
    with TemporaryDirectory() as scratch:
        sound = as_wav(read_sound(write_whole(Path(scratch, "the recording"), content)))
    folder = Path(staging.settings.recordings or draft.path.with_name(f"{draft.path.stem}-voice"))
    save_script(staging.script, str(folder), ignore)  # It says which words a new take is of.
    for old in (path for path in sound_files(folder) if path.stem.strip().lower() == name):
        places = (folder / "earlier" / f"{name}-{number}{old.suffix}" for number in count(1))
        write_whole(next(place for place in places if not place.exists()), old.read_bytes())
        old.unlink()
    write_whole(folder / f"{name}.wav", sound)
    if not staging.settings.recordings:
        document.with_value(document.setting("recordings"), folder.name).save_over(document)
