"""Finding a voice's files: in the user's folder, in the hub client's cache, or on huggingface.co."""

import os
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from gdviz.config.names import KOKORO_VOICE, PIPER_VOICE, language_of_voice
from gdviz.errors import GdvizError
from gdviz.files import home_expanded
from gdviz.narration.aloud import pronunciation

FOLDER_VARIABLE = "GDVIZ_VOICES"
_KOKORO, _PIPER = "onnx-community/Kokoro-82M-v1.0-ONNX", "rhasspy/piper-voices"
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
    """It names the file that is wanted."""


def find_voice(asked: str | None, language: str, tell: Callable[[str], None]) -> Voice:
    """The one that was asked for, or the first of the language's that can be had."""
    if not all(map(find_spec, ("huggingface_hub", "kokoro_onnx", "piper", "platformdirs"))):
        raise GdvizError("--narrate needs the voice extra. Install it with: pip install 'gdviz[voice]'")
    names, missing = [asked] if asked else pronunciation(language)["voices"], list[str]()
    for name in names:
        try:
            voice = _voice(name, tell)
        except _UnavailableError as error:
            missing.append(str(error))
            continue
        passed = f", as {' and '.join(names[: len(missing)])} could not be had" if missing else ""
        tell(f"speaking with the voice {voice.name}{passed}.")
        if language_of_voice(voice.name) not in (None, language):
            tell(f"{voice.name} was not made for --lang {language}, and will have an accent at best.")
        return voice
    raise GdvizError(
        f"cannot get the voice {' or '.join(names)}. Check the name and the connection. Or download "
        f"{missing[0]} into a folder, and set the variable {FOLDER_VARIABLE} to that folder. "
        "Or give another --voice, or --recordings of your own."
    )


def _voice(name: str, tell: Callable[[str], None]) -> Voice:
    if piper := PIPER_VOICE.fullmatch(name):
        stem = "{language}/{language}_{region}/{speaker}/{quality}/".format(**piper.groupdict()) + name
        details = _file(_PIPER, f"{stem}.onnx.json", tell)
        return Voice(name, _file(_PIPER, f"{stem}.onnx", tell), details)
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


def _file(repository: str, name: str, tell: Callable[[str], None]) -> Path:
    import huggingface_hub as hub

    if found := _in_the_folder(name):
        return found
    if isinstance(cached := hub.try_to_load_from_cache(repository, name), str):
        return Path(cached)
    try:
        # With no network this fails at once, where a download would try again for half a minute.
        size = hub.get_hf_file_metadata(hub.hf_hub_url(repository, name), timeout=30).size or 0
        if size > 1e6:
            tell(f"downloading {name} ({size / 1e6:.0f} MB) from {repository} on huggingface.co, once.")
        return Path(hub.hf_hub_download(repository, name))
    except Exception as error:  # The client passes on those of its HTTP library, which changes.
        raise _UnavailableError(f"https://huggingface.co/{repository}/resolve/main/{name}") from error
