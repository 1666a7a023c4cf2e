"""The program of a worker process. It takes tasks on its input and answers on its output, as pickles."""

import gc
import os
import pickle
import signal
import sys
from importlib import import_module
from typing import Any

from gdviz.rendering import quick_start
from gdviz.rendering.isolation import import_manim


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The main process ends its workers.
    gc.set_threshold(200_000)
    # What a scene prints or reads must not touch the pipes.
    tasks, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)

    def answer(kind: str, result: Any = None) -> None:
        """If the main process is gone this raises an error, which ends the worker."""
        pickle.dump((kind, result), answers)
        answers.flush()

    if "--quick-start" in sys.argv:
        quick_start.ask_for_it()
    import_manim()
    import_module("gdviz.kit")
    answer("ready")
    subject = None
    while True:
        work, packed = pickle.load(tasks)
        try:
            if packed is not None:
                subject = None
                subject = pickle.loads(packed)
            result = work(subject, lambda: answer("tick"))
        except Exception:
            answer("failed")
        else:
            answer("done", result)


if __name__ == "__main__":
    main()
