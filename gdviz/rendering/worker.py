"""What runs inside a worker process."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from multiprocessing.connection import Connection
from multiprocessing.synchronize import Lock
from threading import Thread
from typing import Any

from gdviz.rendering import quick_start
from gdviz.rendering.isolation import import_manim

_answers: Connection
_answers_lock: Lock


def set_up(answers: Connection, lock: Lock, defers_imports: bool) -> None:
    global _answers, _answers_lock
    _answers, _answers_lock = answers, lock
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The main process ends its workers.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for stream in (1, 2):  # What a scene prints, the main process has printed already.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    Thread(target=_end_with_the_main_process, daemon=True).start()
    if "manim" not in sys.modules:
        gc.set_threshold(200_000)
        if defers_imports:
            quick_start.defer_slow_imports()
        import_manim()
        # The first formula is slow to set, and there is time for it while the main process builds its scene.
        import_module("gdviz.kit").MathText(r"\hat{\theta}_1")


def _end_with_the_main_process() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def do_task(index: int, work: Callable[..., Any], subject: bytes) -> None:
    """Report each frame, and then the result.

    The result is not returned, because the pool waits for ever on a worker that dies while it sends one.
    """

    def answer(kind: str, result: Any = None) -> None:
        with _answers_lock:
            _answers.send((kind, index, result))

    try:
        result = work(_unpickled(subject), lambda: answer("frame"))
    except Exception:
        answer("failed")
    else:
        answer("done", result)


_unpickled = lru_cache(maxsize=1)(pickle.loads)
