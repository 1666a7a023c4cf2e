"""Using Manim, and running a scene's code, without disturbing the program that called gdviz."""

import logging
import random
import shutil
import sys
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any
from uuid import uuid4

import numpy as np

from gdviz.rendering.quick_start import deferring


def import_manim() -> None:
    """Undo what importing it does to logging and the random generators, and keep it from ./manim.cfg."""
    if "manim" in sys.modules:
        return
    root = logging.getLogger()
    handlers = root.handlers[:]
    levels = {logger: logger.level for logger in (root, *map(logging.getLogger, ("PIL", "matplotlib")))}
    generators = random.getstate(), np.random.get_state()
    with TemporaryDirectory() as empty, chdir(empty), deferring():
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
        self._config = {"frame_rate": fps, "media_dir": str(self._media)}

    def _swap(self) -> None:
        from manim import config

        generators, self._generators = self._generators, (random.getstate(), np.random.get_state())
        random.setstate(generators[0])
        np.random.set_state(generators[1])
        for name, value in self._config.items():
            self._config[name], config[name] = config[name], value

    def __enter__(self) -> None:
        self._swap()

    def __exit__(self, *_: object) -> None:
        self._swap()
        shutil.rmtree(self._media, ignore_errors=True)
