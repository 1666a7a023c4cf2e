"""Using Manim without disturbing the program that called gdviz."""

import logging
import random
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from importlib import import_module
from tempfile import TemporaryDirectory

import numpy as np

from gdviz.rendering.quick_start import deferring


@contextmanager
def manim_in_isolation() -> Iterator[None]:
    """Import Manim, and afterwards undo what it and its scenes do to logging and the random generators."""
    root = logging.getLogger()
    handlers = root.handlers[:]
    levels = {logger: logger.level for logger in (root, *map(logging.getLogger, ("PIL", "matplotlib")))}
    generators = random.getstate(), np.random.get_state()
    try:
        if "manim" not in sys.modules:
            # Manim reads ./manim.cfg as it is imported, and a broken one crashes it.
            with TemporaryDirectory() as empty, chdir(empty), deferring():
                import_module("manim")
            root.handlers[:] = handlers
            for logger, level in levels.items():
                logger.setLevel(level)
        yield
    finally:
        random.setstate(generators[0])
        np.random.set_state(generators[1])
