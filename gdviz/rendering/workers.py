"""Sharing tasks between this process and worker processes."""

import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from threading import Thread, active_count
from typing import Any, NamedTuple, Self

import cloudpickle

from gdviz.config.settings import LookSettings
from gdviz.rendering import quick_start
from gdviz.rendering.worker import Worker, fork, spawn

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


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def usual_worker_count(settings: LookSettings, clips: int = 1) -> int:
    """The cores available, within memory, but no more than the job repays."""
    import psutil

    pixels = settings.pixels[0] * settings.pixels[1]
    by_memory = psutil.virtual_memory().available / (_BYTES_A_WORKER + _BYTES_A_PIXEL * pixels)
    frames = clips * (settings.duration or 30) * settings.frame_rate
    return max(
        1, int(min(core_count(), by_memory, frames * (pixels + _PIXELS_OF_OVERHEAD) / _PIXELS_WORTH_A_WORKER))
    )


class Workers:
    """`count` includes this process. Enter it early, so that the others start while this one is busy."""

    def __init__(self, count: int = 1) -> None:
        self._count, self._stack, self._is_started = count, ExitStack(), False
        self._waiting = SimpleQueue[tuple[int, Callable[..., Any], bytes] | None]()
        self._events = SimpleQueue[tuple[str, int, Any]]()
        self.notes: list[str] = []

    def __enter__(self) -> Self:
        # Forking is safe only on Linux, and only if none of the user's code has run, with its libraries.
        if sys.platform != "linux" or not quick_start.is_asked_for():
            self._start(may_fork=False)
        return self

    def _start(self, *, may_fork: bool) -> None:
        started, self._is_started = list[Worker](), True
        with ExitStack() as stack:
            for _ in range(self._count - 1):
                started.append(fork(started) if may_fork else spawn())
                stack.callback(self._waiting.put, None)
                stack.callback(started[-1].kill)
            self._stack = stack.pop_all()
        for worker in started:
            Thread(target=self._serve, args=[worker], daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _serve(self, worker: Worker) -> None:
        """Hand one worker its tasks, and pass on what it says."""
        try:
            with worker.tasks, worker.answers:
                pickle.load(worker.answers)  # It gets no task until it has started.
                held = None
                while task := self._waiting.get():
                    index, work, subject = task
                    pickle.dump((work, None if subject is held else subject), worker.tasks)
                    worker.tasks.flush()
                    kind, held = "tick", subject
                    while kind == "tick":
                        kind, result = pickle.load(worker.answers)
                        self._events.put((kind, index, result))
        except (EOFError, OSError, pickle.UnpicklingError):
            self._events.put(("died", 0, None))

    def run(self, tasks: Sequence[Task], tick: Tick) -> Iterator[Any]:
        """The tasks' results, in order."""
        if not self._is_started:
            self._start(may_fork=active_count() == 1)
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
