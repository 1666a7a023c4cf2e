"""Finding a voice's files: in the user's folder, in the hub client's cache, or on huggingface.co."""

import os
import re
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from gdviz.config.names import KOKORO_VOICE, PIPER_VOICE, language_of_voice
from gdviz.errors import GdvizError
from gdviz.files import home_expanded
from gdviz.languages.language import Language
from gdviz.reporting import Tell

FOLDER_VARIABLE = "GDVIZ_VOICES"
_KOKORO, _PIPER = "onnx-community/Kokoro-82M-v1.0-ONNX", "rhasspy/piper-voices"
_REVISIONS = {
    _KOKORO: "1939ad2a8e416c0acfeecc08a694d14ef25f2231",
    _PIPER: "787e2bde51f316fdd6727dbe37b765f37c766413",
}
"""The commits that gdviz was tried with. A file that one lacks, such as a later voice, comes from main."""
_KOKORO_MODELS = ("onnx/model.onnx", "onnx/model_quantized.onnx")
"""The first is downloaded. Either is taken from the user's folder."""


class Voice(NamedTuple):
    name: str
    model: Path
    details: Path
    """Kokoro's .bin file of this voice, or Piper's .json file."""

    @property
    def is_kokoro(self) -> bool:
        return self.details.suffix.lower() == ".bin"


class _UnavailableError(Exception):
    """A file of the voice is not here, and cannot be downloaded."""


def find_voice(asked: str | None, language: Language, tell: Tell) -> Voice:
    """The one that was asked for, or the first of the language's that can be had."""
    if not all(map(find_spec, ("huggingface_hub", "phonemizer", "piper"))):
        raise GdvizError("--narrate needs the voice extra. Install it with: pip install 'gdviz[voice]'")
    names = [asked] if asked else _voices_of(language)
    for index, name in enumerate(names):
        try:
            voice = _voice(name, tell)
        except _UnavailableError:
            continue
        passed = f", as {' and '.join(names[:index])} could not be had" if index else ""
        tell(f"speaking with the voice {voice.name}{passed}.")
        if language_of_voice(voice.name) not in (None, language.code):
            tell(f"{voice.name} was not made for --lang {language.code}, and will have an accent at best.")
        return voice
    check = "the name and the connection" if asked else "the connection to huggingface.co"
    raise GdvizError(
        f"cannot get the voice {' or '.join(names)}. Check {check}. Or download "
        f"{' and '.join(_addresses(names[0]))} into a folder, and name it first, as in "
        f"`export {FOLDER_VARIABLE}=FOLDER`. Or give another --voice, or --recordings of your own, "
        "or leave out the narration."
    )


def _voices_of(language: Language) -> list[str]:
    """A catalogue names voices of the hub, and never a file."""
    names = language.section("voice")["voices"].split()
    if others := [name for name in names if language_of_voice(name) is None]:
        raise GdvizError(f"the entry 'voice.voices' has '{others[0]}', which is not a Kokoro or Piper voice.")
    return names


def _piper_files(name: re.Match[str]) -> list[str]:
    """The model and its details, by their paths in the hub's repository."""
    stem = "{language}/{language}_{region}/{speaker}/{quality}/".format(**name.groupdict()) + name[0]
    return [f"{stem}.onnx", f"{stem}.onnx.json"]


def _addresses(name: str) -> list[str]:
    """Where the files that a voice needs can be downloaded."""
    if piper := PIPER_VOICE.fullmatch(name):
        repository, files = _PIPER, _piper_files(piper)
    else:
        own = [f"voices/{name}.bin"] if KOKORO_VOICE.fullmatch(name) else []
        repository, files = _KOKORO, [*own, _KOKORO_MODELS[0]]
    return [f"https://huggingface.co/{repository}/resolve/main/{file}" for file in files]


def _voice(name: str, tell: Tell) -> Voice:
    if piper := PIPER_VOICE.fullmatch(name):
        model_file, details_file = _piper_files(piper)
        details = _file(_PIPER, details_file, tell)
        return Voice(name, _file(_PIPER, model_file, tell), details)
    path = _file(_KOKORO, f"voices/{name}.bin", tell) if KOKORO_VOICE.fullmatch(name) else home_expanded(name)
    details = path if path.suffix.lower() == ".bin" else Path(f"{path}.json")
    for needed in (path, details):
        if not needed.is_file():
            raise GdvizError(
                f"there is no file '{needed}', which the voice needs. Check its name and its folder."
            )
    if details != path:
        return Voice(path.stem, path, details)
    model = next(filter(None, map(_in_the_folder, _KOKORO_MODELS)), None)
    return Voice(path.stem, model or _file(_KOKORO, _KOKORO_MODELS[0], tell), details)


def _in_the_folder(name: str) -> Path | None:
    """By its own name, or under its path in the hub's repository."""
    if not (named := os.environ.get(FOLDER_VARIABLE)):
        return None
    if not (folder := home_expanded(named)).is_dir():
        raise GdvizError(
            f"{FOLDER_VARIABLE} names '{named}', which is not a folder. Correct it, or unset it."
        )
    return next((path for path in (folder / Path(name).name, folder / name) if path.is_file()), None)


def _file(repository: str, name: str, tell: Tell) -> Path:
    # The client would otherwise tell the hub which libraries and tools it runs under.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if sys.platform == "win32":  # Links take a privilege there, and under Wine they vanish.
        os.environ.setdefault("HF_HUB_DISABLE_SYMLINKS", "1")
    import huggingface_hub as hub
    from huggingface_hub import constants

    if found := _in_the_folder(name):
        return found
    # The client looks in one revision alone, and voices may have been downloaded from several.
    snapshots = Path(constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}", "snapshots")
    for snapshot in (snapshots / _REVISIONS[repository], *sorted(snapshots.glob("*"))):
        if (snapshot / name).is_file():
            return snapshot / name
    for revision in (_REVISIONS[repository], "main"):
        with suppress(Exception):  # The client passes on those of its HTTP library, which changes.
            # With no network this fails at once, where a download would try again for half a minute.
            address = hub.hf_hub_url(repository, name, revision=revision)
            if (size := hub.get_hf_file_metadata(address, timeout=30).size or 0) > 1e6:
                tell(f"downloading {name} ({size / 1e6:.0f} MB) from {repository} on huggingface.co, once.")
            return Path(hub.hf_hub_download(repository, name, revision=revision))
    raise _UnavailableError
