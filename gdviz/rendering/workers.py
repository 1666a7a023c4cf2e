"""Sharing tasks between this process and worker processes.

Workers are new interpreters on every platform. They do not import the caller's main module, as those
of `multiprocessing` would, so a script needs no `__main__` guard and a notebook works like a script.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, NamedTuple, Self

import cloudpickle

from gdviz.config.settings import LookSettings
from gdviz.rendering import quick_start

Tick = Callable[[], None]
"""Called for each frame that is done."""

_BYTES_A_WORKER, _BYTES_A_PIXEL = 200e6, 60
_PIXELS_WORTH_A_WORKER = 150e6
"""They take about as long to draw as a worker takes to start."""
_PIXELS_OF_OVERHEAD = 500_000
"""What a frame costs at any size."""
_CANNOT_BE_SENT = "drew in one process, because an object from your program cannot be sent to another."


class Task(NamedTuple):
    work: Callable[[Any, Tick], Any]
    subject: Any
    """What the work is given. A worker keeps it for as long as its tasks share it."""


def usual_worker_count(settings: LookSettings, clips: int = 1) -> int:
    """The cores available, within memory, but no more than the job repays."""
    import psutil

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    pixels = settings.pixels[0] * settings.pixels[1]
    by_memory = psutil.virtual_memory().available / (_BYTES_A_WORKER + _BYTES_A_PIXEL * pixels)
    frames = clips * (settings.duration or 30) * settings.frame_rate
    return max(
        1, int(min(cores, by_memory, frames * (pixels + _PIXELS_OF_OVERHEAD) / _PIXELS_WORTH_A_WORKER))
    )


class Workers:
    """`count` includes this process. Enter it early, so that the others start while this one is busy."""

    def __init__(self, count: int = 1) -> None:
        self._count, self._stack = count, ExitStack()
        self._waiting = SimpleQueue[tuple[int, Callable[..., Any], bytes] | None]()
        self._events = SimpleQueue[tuple[str, int, Any]]()
        self.notes: list[str] = []

    def __enter__(self) -> Self:
        # With -P and this path, a worker imports what this process does, and nothing from the working folder.
        command = [sys.executable, "-P", "-m", "gdviz.rendering.worker"]
        if quick_start.is_asked_for():
            command.append("--quick-start")
        paths = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)  # noqa: PTH100
        environment = {**os.environ, "PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"}
        with ExitStack() as stack:
            for _ in range(self._count - 1):
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=environment,
                )
                stack.callback(self._stop, process)
                Thread(target=self._serve, args=[process], daemon=True).start()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _stop(self, process: "subprocess.Popen[bytes]") -> None:
        """A worker writes no file, so there is nothing for it to finish."""
        process.kill()
        process.wait()
        self._waiting.put(None)

    def _serve(self, process: "subprocess.Popen[bytes]") -> None:
        """Hand one worker its tasks, and pass on what it says."""
        assert process.stdin and process.stdout
        try:
            with process.stdin, process.stdout:
                pickle.load(process.stdout)  # It gets no task until it has started.
                held = None
                while task := self._waiting.get():
                    index, work, subject = task
                    pickle.dump((work, None if subject is held else subject), process.stdin)
                    process.stdin.flush()
                    kind, held = "tick", subject
                    while kind == "tick":
                        kind, result = pickle.load(process.stdout)
                        self._events.put((kind, index, result))
        except (EOFError, OSError, pickle.UnpicklingError):
            self._events.put(("died", 0, None))

    def run(self, tasks: Sequence[Task], tick: Tick) -> Iterator[Any]:
        """The tasks' results, in order."""
        results, own, packed = dict[int, Any](), list[int](), dict[int, bytes | None]()
        for index, (work, subject) in enumerate(tasks):
            if id(subject) not in packed:
                packed[id(subject)] = self._pack(subject) if self._count > 1 else None
            if (content := packed[id(subject)]) is None:
                own.append(index)
            else:
                self._waiting.put((index, work, content))

        def handle(kind: str, index: int, result: Any) -> None:
            if kind == "died":
                raise ChildProcessError("a worker process died, perhaps for want of memory (try --workers 1)")
            if kind == "tick":
                tick()
            elif kind == "done":
                results[index] = result
            else:
                # If the fault is in the scene, this process meets it too, and raises it with its traceback.
                own.append(index)
                self.notes[:] = [_CANNOT_BE_SENT]

        def tick_and_listen() -> None:
            tick()
            while not self._events.empty():
                handle(*self._events.get())

        for wanted in range(len(tasks)):
            while wanted not in results:
                if not own:
                    with suppress(Empty):
                        own += [task[0]] if (task := self._waiting.get_nowait()) else []
                if own:
                    own.remove(index := min(own))
                    results[index] = tasks[index].work(tasks[index].subject, tick_and_listen)
                else:
                    handle(*self._events.get())
            yield results.pop(wanted)

    def _pack(self, subject: Any) -> bytes | None:
        try:
            return bytes(cloudpickle.dumps(subject))
        except Exception:  # A caller's object can raise anything as it is pickled.
            self.notes[:] = [_CANNOT_BE_SENT]
            return None
