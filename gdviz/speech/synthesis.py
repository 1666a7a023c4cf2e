"""Speaking sentences with a voice model. Each is kept in the user's cache, and spoken only once."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from gdviz.cache import Cache
from gdviz.errors import GdvizError
from gdviz.files import digest
from gdviz.reporting import Advance, Tell
from gdviz.speech.engines import Engine, load_engine
from gdviz.speech.sound import as_wav
from gdviz.speech.voices import Voice

_MOST_THREADS = 8
"""Each holds a few hundred megabytes while it speaks."""
_CACHE = Cache("speech", ".wav", 300_000_000)


def synthesize(
    texts: Collection[str],
    voice: Voice,
    language: str,
    threads: int,
    tell: Tell,
    advance: Advance,
) -> dict[str, Path]:
    """A sound file for each text."""
    speaker = (digest(voice.model), digest(voice.details), language)
    files = {text: _CACHE.path((speaker, text)) for text in texts}
    new = [text for text in files if _CACHE.read((speaker, text)) is None]
    if len(new) < len(files):
        tell(f"{len(files) - len(new)} of {len(files)} sentences had been spoken before.")
    if new:
        engine = load_engine(voice, language)
        with ThreadPoolExecutor(min(threads, _MOST_THREADS)) as pool:
            spoken = pool.map(lambda text: _CACHE.write((speaker, text), _speak(engine, text)), new)
            for done, _ in enumerate(spoken, 1):
                advance(done, len(new))
    _CACHE.trim(set(files.values()))
    return files


def _speak(engine: Engine, text: str) -> bytes:
    samples, rate = engine(text)
    if not np.abs(samples).max(initial=0) > 1e-3:
        raise GdvizError(
            f"the voice makes no sound of '{text[:60]}'. Give that beat a speech in plain words."
        )
    return as_wav(samples, rate)
