"""One worker process: starting it, and its loop. It takes tasks and gives answers as pickles, over pipes."""

import gc
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import IO, Any, NamedTuple

from gdviz.rendering import quick_start
from gdviz.rendering.isolation import import_manim


class Worker(NamedTuple):
    tasks: IO[bytes]
    answers: IO[bytes]
    kill: Callable[[], None]
    """It also waits. A worker writes no file, so it has nothing to finish."""


def spawn() -> Worker:
    """A new interpreter. Unlike one from `multiprocessing`, it does not import the caller's main module,
    so a script needs no `__main__` guard, and a notebook works as a script does.
    """
    # With -P and this path, it imports what this process does, and nothing else from the working folder.
    paths = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)  # noqa: PTH100
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, "quick" if quick_start.is_asked_for() else "whole"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"},
    )
    assert process.stdin and process.stdout

    def kill() -> None:
        process.kill()
        process.wait()

    return Worker(process.stdin, process.stdout, kill)


def fork(others: Sequence[Worker]) -> Worker:
    """A copy of this process, which has its imports and its fonts ready. No other thread may be running."""
    (own_tasks, tasks), (answers, own_answers) = os.pipe(), os.pipe()
    if not (pid := os.fork()):
        try:
            # While it held these ends open, no worker would notice that the main process had gone.
            for end in (
                tasks,
                answers,
                *(pipe.fileno() for other in others for pipe in (other.tasks, other.answers)),
            ):
                os.close(end)
            _work(own_tasks, own_answers)
        finally:
            os._exit(1)
    os.close(own_tasks)
    os.close(own_answers)

    def kill() -> None:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)

    return Worker(os.fdopen(tasks, "wb"), os.fdopen(answers, "rb"), kill)


def _work(task_pipe: int, answer_pipe: int) -> None:
    """It ends with an error when the main process has gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The main process ends its workers.
    tasks, answers = os.fdopen(task_pipe, "rb"), os.fdopen(answer_pipe, "wb")

    def answer(kind: str, result: Any = None) -> None:
        pickle.dump((kind, result), answers)
        answers.flush()

    answer("ready")
    subject = None
    while True:
        work, packed = pickle.load(tasks)
        try:
            if packed is not None:
                subject = None  # If loading fails, the next task must not get the subject before.
                subject = pickle.loads(packed)
            result = work(subject, lambda: answer("tick"))
        except Exception:
            answer("failed")
        else:
            answer("done", result)


if __name__ == "__main__":
    gc.set_threshold(200_000)
    # What a scene prints or reads must not touch the pipes.
    pipes = os.dup(0), os.dup(1)
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    if sys.argv[1] == "quick":
        quick_start.ask_for_it()
    import_manim()
    # The first formula is slow to set, and there is time for it while the main process builds its scene.
    import_module("gdviz.kit").MathText(r"\hat{\theta}_1")
    _work(*pipes)
