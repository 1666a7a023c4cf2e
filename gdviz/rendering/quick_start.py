"""Importing Manim without the libraries that only its graphs, code listings, rotations and notebooks use.

They take half of its import time. A stand-in imports the real thing when it is used, but it is not the
real class. So the `gdviz` program asks for this only in a process that will run none of the user's code.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from importlib import import_module
from types import ModuleType
from typing import Any

_LIBRARIES = ("scipy.spatial.transform", "networkx", "bs4")
_deferred: list[str] = []


def defer_slow_imports() -> None:
    _deferred[:] = _LIBRARIES


def defers_slow_imports() -> bool:
    return bool(_deferred)


@contextmanager
def deferring() -> Iterator[None]:
    names = [name for name in _deferred if name not in sys.modules]
    for name in names:
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name])["__getattr__"] = _StandIn(name).__getattr__
    if _deferred and "IPython" not in sys.modules:
        # None makes its import fail, and Manim then does without its notebook magic.
        sys.modules["IPython"] = None  # type: ignore[assignment]
        names.append("IPython")
    try:
        yield
    finally:
        for name in names:
            del sys.modules[name]


class _StandIn:
    def __init__(self, module: str, *names: str) -> None:
        self._module, self._names = module, names

    def _real(self) -> Any:
        return reduce(getattr, self._names, import_module(self._module))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return _StandIn(self._module, *self._names, name)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self._real()(*arguments, **options)

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, self._real())
