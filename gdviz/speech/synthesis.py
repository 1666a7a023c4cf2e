"""Speaking sentences with a voice model. Each is kept in the user's cache, and spoken only once."""

import os
import wave
from collections.abc import Callable, Collection, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256
from io import BytesIO
from pathlib import Path

import numpy as np

from gdviz.errors import GdvizError
from gdviz.files import digest, write_whole
from gdviz.speech.engines import Engine, load_engine
from gdviz.speech.voices import Voice

_MOST_THREADS = 8
"""Each holds a few hundred megabytes while it speaks."""
_MOST_CACHED_BYTES = 300_000_000


def synthesize(
    texts: Collection[str],
    voice: Voice,
    language: str,
    threads: int,
    tell: Callable[[str], None],
    advance: Callable[[int, int], None],
) -> dict[str, Path]:
    """A sound file for each text."""
    from platformdirs import user_cache_path

    folder = user_cache_path("gdviz") / "speech"
    speaker = (digest(voice.model), digest(voice.details), language)
    files = {
        text: folder / f"{sha256(repr((speaker, text)).encode()).hexdigest()[:32]}.wav" for text in texts
    }
    new = [text for text, file in files.items() if not file.is_file()]
    if len(new) < len(files):
        tell(f"{len(files) - len(new)} of {len(files)} sentences had been spoken before.")
    for file in files.values():
        with suppress(OSError):
            os.utime(file)  # Its time tells when it was last used.
    if new:
        engine = load_engine(voice, language)
        with ThreadPoolExecutor(min(threads, _MOST_THREADS)) as pool:
            for done, _ in enumerate(pool.map(lambda text: _speak(engine, text, files[text]), new), 1):
                advance(done, len(new))
    _trim_cache(folder, set(files.values()))
    return files


def _trim_cache(folder: Path, in_use: Set[Path]) -> None:
    """Remove the sentences that were used longest ago, until the rest are within the limit."""
    with suppress(OSError):  # Another gdviz may be trimming too.
        found = {path: path.stat() for path in folder.glob("*.wav")}
        excess = sum(status.st_size for status in found.values()) - _MOST_CACHED_BYTES
        for path in sorted(found.keys() - in_use, key=lambda path: found[path].st_mtime):
            if excess > 0:
                excess -= found[path].st_size
                path.unlink()


def _speak(engine: Engine, text: str, path: Path) -> None:
    samples, rate = engine(text)
    if not (peak := float(np.abs(samples).max(initial=0))) > 1e-3:
        raise GdvizError(
            f"the voice makes no sound of '{text[:60]}'. Give that beat a speech in plain words."
        )
    with wave.open(content := BytesIO(), "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes((samples * (30_000 / peak)).astype("<i2").tobytes())
    write_whole(path, content.getvalue())
