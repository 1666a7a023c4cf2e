"""Sharing tasks between this process and a pool of worker processes."""

import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import active_children
from multiprocessing.connection import Connection
from queue import Empty, SimpleQueue
from threading import Thread
from types import ModuleType
from typing import Any, NamedTuple, Self

import cloudpickle
import psutil

from gdviz.config.settings import LookSettings
from gdviz.rendering import quick_start, worker

Tick = Callable[[], None]
"""Called for each frame that is done."""

_BYTES_A_WORKER, _BYTES_A_PIXEL = 200e6, 60
_PIXELS_WORTH_A_WORKER = 150e6
"""They take about as long to draw as a worker takes to start."""
_PIXELS_OF_OVERHEAD = 500_000
"""What a frame costs at any size."""
_MOST_WORKERS = 61
"""The limit of a pool on Windows."""
_SECONDS_OF_SILENCE = 60
"""A worker that finishes no frame for so long has hung, unless this process is slow at the scene too."""
_CANNOT_BE_SENT = "drew in one process, because an object from your program cannot be sent to another."


class Task(NamedTuple):
    work: Callable[[Any, Tick], Any]
    subject: Any
    """What the work is given. A worker keeps it for as long as its tasks share it."""


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def usual_worker_count(settings: LookSettings, clips: int = 1) -> int:
    """The cores available, within memory, but no more than the job repays."""
    pixels = settings.pixels[0] * settings.pixels[1]
    by_memory = psutil.virtual_memory().available / (_BYTES_A_WORKER + _BYTES_A_PIXEL * pixels)
    frames = clips * (settings.duration or 30) * settings.frame_rate
    return max(
        1, int(min(core_count(), by_memory, frames * (pixels + _PIXELS_OF_OVERHEAD) / _PIXELS_WORTH_A_WORKER))
    )


@contextmanager
def _spawning_without_the_callers_code() -> Iterator[None]:
    """A process spawned here imports neither the caller's main module nor any from the working folder.

    So a script needs no `__main__` guard, and a teacher's random.py is not taken for Python's.
    """
    variables = {"PYTHONSAFEPATH": "1", "OPENBLAS_NUM_THREADS": "1"}
    earlier = {name: os.environ[name] for name in variables if name in os.environ}
    main, method = sys.modules["__main__"], multiprocessing.get_start_method(allow_none=True)
    os.environ.update(variables)
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        multiprocessing.set_start_method(method, force=True)  # Spawning fixes the program's default.
        for name in variables:
            del os.environ[name]
        os.environ.update(earlier)


@contextmanager
def _deaf_to_the_terminal() -> Iterator[None]:
    """A process started here inherits the block, so Ctrl-C or a hangup cannot end it with a traceback."""
    if sys.platform == "win32":
        yield
        return
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


class Workers:
    """`count` includes this process. Enter it early, so that the others start while this one is busy."""

    def __init__(self, count: int = 1) -> None:
        # A daemon, such as a worker of the caller's own pool, may have no children.
        self._others = 0 if multiprocessing.current_process().daemon else min(count - 1, _MOST_WORKERS)
        self._stack, self._is_started = ExitStack(), False
        self._waiting = SimpleQueue[tuple[int, Callable[..., Any], bytes] | None]()
        self._events = SimpleQueue[tuple[str, int, Any]]()
        self._last_heard: dict[int, float] = {}
        """For each task that a worker has, when it was handed over or last finished a frame."""
        self._last_look, self._longest_pause = time.monotonic(), 0.0
        self.notes: list[str] = []

    def __enter__(self) -> Self:
        # Forking is safe only on Linux, and only if none of the user's code has run, with its libraries.
        self._may_fork = sys.platform == "linux" and quick_start.defers_slow_imports()
        if not self._may_fork:
            self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def start(self) -> None:
        """Call it once the scenes are built, which a fork inherits, and before any sound is made or read."""
        self._note_own_pause()
        if self._is_started or not self._others:
            return
        self._is_started = True
        # Only the system counts the threads of PyAV and ONNX Runtime, which a fork would wait on for ever.
        forks = self._may_fork and psutil.Process().num_threads() == 1
        context, earlier = multiprocessing.get_context("fork" if forks else "spawn"), set(active_children())
        with _spawning_without_the_callers_code(), _deaf_to_the_terminal():
            answers, workers_end = context.Pipe(duplex=False)
            pool = ProcessPoolExecutor(
                self._others,
                context,
                worker.set_up,
                (workers_end, context.Lock(), quick_start.defers_slow_imports()),
            )
            self._stack.callback(pool.shutdown, cancel_futures=True)
            try:
                started = [pool.submit(int) for _ in range(self._others)]
            finally:
                for process in set(active_children()) - earlier:
                    self._stack.callback(process.kill)  # It writes no file, so it has nothing to finish.
        workers_end.close()
        Thread(target=self._listen, args=[answers], daemon=True).start()
        for each in started:
            self._stack.callback(self._waiting.put, None)
            Thread(target=self._hand_out, args=[pool, each.result], daemon=True).start()

    def _hand_out(self, pool: ProcessPoolExecutor, wait_for_a_worker: Callable[[], object]) -> None:
        """Keep one worker busy. The pool gets one task at a time, so that this process can take the rest."""
        try:
            wait_for_a_worker()
            while task := self._waiting.get():
                self._last_heard[task[0]] = time.monotonic()
                pool.submit(worker.do_task, *task).result()
        except (BrokenExecutor, CancelledError, RuntimeError, SystemExit):
            self._events.put(("died", 0, None))

    def _listen(self, answers: Connection) -> None:
        with suppress(EOFError, OSError), answers:
            while True:
                kind, index, result = answers.recv()
                self._last_heard[index] = time.monotonic()
                if kind != "frame":
                    del self._last_heard[index]
                self._events.put((kind, index, result))

    def _note_own_pause(self) -> None:
        now = time.monotonic()
        self._last_look, self._longest_pause = now, max(self._longest_pause, now - self._last_look)

    def _check_for_silence(self) -> None:
        """What holds this process up, be it a slow scene or a sleeping laptop, holds a worker up too."""
        self._note_own_pause()
        silence = self._last_look - min(list(self._last_heard.values()), default=self._last_look)
        crowding = max(1, (self._others + 1) / core_count())
        if silence > crowding * (_SECONDS_OF_SILENCE + 3 * self._longest_pause):
            raise ChildProcessError(
                f"a worker process has not answered for {silence:.0f} seconds. Try --workers 1."
            )

    def run(self, tasks: Sequence[Task], tick: Tick) -> Iterator[Any]:
        """The tasks' results, in order."""
        self._last_look = time.monotonic()
        self.start()
        results, own, packed = dict[int, Any](), list[int](), dict[int, bytes | None]()
        for index, (work, subject) in enumerate(tasks):
            if id(subject) not in packed:
                packed[id(subject)] = self._pack(subject) if self._others else None
            if (content := packed[id(subject)]) is None:
                own.append(index)
            else:
                self._waiting.put((index, work, content))

        def handle(kind: str, index: int, result: Any) -> None:
            if kind == "died":
                raise ChildProcessError("a worker process died, perhaps for want of memory. Try --workers 1.")
            if kind == "frame":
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
            self._check_for_silence()

        for wanted in range(len(tasks)):
            while wanted not in results:
                if not own:
                    with suppress(Empty):
                        own += [task[0]] if (task := self._waiting.get_nowait()) else []
                if own:
                    own.remove(index := min(own))
                    results[index] = tasks[index].work(tasks[index].subject, tick_and_listen)
                else:
                    with suppress(Empty):
                        handle(*self._events.get(timeout=0.5))
                    self._check_for_silence()
            yield results.pop(wanted)

    def _pack(self, subject: Any) -> bytes | None:
        try:
            return bytes(cloudpickle.dumps(subject))
        except Exception:  # A caller's object can raise anything as it is pickled.
            self.notes[:] = [_CANNOT_BE_SENT]
            return None
