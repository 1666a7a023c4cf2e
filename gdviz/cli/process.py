"""Setting up the program's own process: signals, the output's encoding, and the garbage collector."""

import atexit
import codecs
import gc
import io
import os
import signal
import sys
import unicodedata

_ENDING_SIGNALS = [
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


def set_up() -> None:
    # Importing Manim makes many lasting objects, which the collector would scan again and again.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # The matrices here are small, and idle BLAS threads would spin on the cores that the encoder needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for number in _ENDING_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, _leave)
    codecs.register_error("gdviz-spelled", _spelled)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="gdviz-spelled")


def _leave(*_: object) -> None:
    """By an exception, which lets half-written files be removed. A closing terminal signals twice."""
    for number in _ENDING_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    sys.exit(1)


def _spelled(error: UnicodeError) -> tuple[str | bytes, int]:
    """For a letter that the output's encoding lacks: θ becomes theta, and a file's name keeps its bytes."""
    assert isinstance(error, UnicodeEncodeError)
    letter = error.object[error.start]
    if "\udc80" <= letter <= "\udcff":
        return letter.encode(errors="surrogateescape"), error.start + 1
    name = unicodedata.name(letter, "")
    near = name.split()[-1].lower() if name.startswith("GREEK") else unicodedata.normalize("NFKD", letter)
    return near.replace("−", "-").encode("ascii", "ignore").decode() or "?", error.start + 1
