"""Turn gradient descent into lesson videos.

The names here and in `gdviz.kit` are the public interface; every other module is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gdviz.errors import GdvizError

if TYPE_CHECKING:
    from gdviz.api.clips import descend, render
    from gdviz.api.figures import plot
    from gdviz.optim.rules import Rule
    from gdviz.optim.trace import Trace
    from gdviz.rendering.scene import DescentScene
    from gdviz.training.recorder import Recorder

__all__ = ["DescentScene", "GdvizError", "Recorder", "Rule", "Trace", "descend", "plot", "render"]

_HOMES = {
    "DescentScene": "gdviz.rendering.scene",
    "Recorder": "gdviz.training.recorder",
    "Rule": "gdviz.optim.rules",
    "Trace": "gdviz.optim.trace",
    "descend": "gdviz.api.clips",
    "render": "gdviz.api.clips",
    "plot": "gdviz.api.figures",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gdviz' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)
