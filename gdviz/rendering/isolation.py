"""Using Manim, and running a scene's code, without disturbing the program that called gdviz."""

import logging
import random
import shutil
import sys
import warnings
from collections.abc import Iterator
from configparser import ConfigParser
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from tempfile import gettempdir
from threading import RLock, current_thread
from typing import Any
from uuid import uuid4

import numpy as np

from gdviz.rendering.quick_start import deferring

SCENE_THREAD = "gdviz scene"
_TURN = RLock()
_USUAL_CONFIG = {"renderer": "cairo", "frame_height": 8.0, "frame_width": 128 / 9, "background_opacity": 1.0}


def one_at_a_time() -> AbstractContextManager[object]:
    """Threads take turns, because Manim's config, matplotlib's and the parser of formulas are global.

    A scene's `construct` runs on a thread of its own, within its caller's turn.
    """
    return nullcontext() if current_thread().name == SCENE_THREAD else _TURN


@contextmanager
def _without_config_files() -> Iterator[None]:
    """Manim has no switch for this. It reads its defaults with `read_file`, and the user's with `read`."""
    read = ConfigParser.read

    def read_others(parser: ConfigParser, names: Any, encoding: str | None = None) -> list[str]:
        is_manims = isinstance(names, list) and all(str(name).endswith("manim.cfg") for name in names)
        return [] if is_manims else read(parser, names, encoding)

    ConfigParser.read = read_others  # type: ignore[method-assign, assignment]
    try:
        yield
    finally:
        del ConfigParser.read  # It is inherited.


def import_manim() -> None:
    """Undo what importing it does to logging and the random generators, and keep it from any manim.cfg."""
    if "manim" in sys.modules:
        return
    root = logging.getLogger()
    handlers = root.handlers[:]
    levels = {logger: logger.level for logger in (root, *map(logging.getLogger, ("PIL", "matplotlib")))}
    generators = random.getstate(), np.random.get_state()
    with _without_config_files(), deferring(), warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)  # Of Manim's pydub, as it is first compiled.
        import_module("manim")
    random.setstate(generators[0])
    np.random.set_state(generators[1])
    root.handlers[:] = handlers
    for logger, level in levels.items():
        logger.setLevel(level)


class Isolation:
    """Within it, the global random generators and Manim's config are a scene's own.

    The generators start from one seed, so every process that builds a scene draws the same numbers.
    It can be entered again, and then goes on from where it was left.
    """

    def __init__(self, fps: float = 30) -> None:
        import_manim()
        self._generators: tuple[Any, Any] = random.Random(0).getstate(), np.random.RandomState(0).get_state()
        # Manim's Text makes this folder when it needs it.
        self._media = Path(gettempdir(), f"gdviz-{uuid4().hex}")
        self._config = _USUAL_CONFIG | {"frame_rate": fps, "media_dir": str(self._media)}

    def _swap(self) -> None:
        from manim import config

        generators, self._generators = self._generators, (random.getstate(), np.random.get_state())
        random.setstate(generators[0])
        np.random.set_state(generators[1])
        for name, value in self._config.items():
            self._config[name] = getattr(config[name], "value", config[name])  # The renderer is an enum.
            if self._config[name] != value:
                config[name] = value

    def __enter__(self) -> None:
        self._swap()

    def __exit__(self, *_: object) -> None:
        self._swap()
        shutil.rmtree(self._media, ignore_errors=True)
