"""A scene in the user's own file. It is the only code that gdviz runs, and only when it is told to."""

import sys
from pathlib import Path
from types import ModuleType

from gdviz.config.catalog import DECLARED, OwnCode, SceneInfo
from gdviz.errors import GdvizError
from gdviz.files import read_text
from gdviz.rendering.isolation import Isolation


def read_own_scene(path: Path) -> SceneInfo:
    return run_own_code(OwnCode(path.absolute(), read_text(path, megabytes=1)))


def run_own_code(own_code: OwnCode) -> SceneInfo:
    path, text = own_code
    try:
        code = compile(text, path, "exec")
    except SyntaxError as error:
        raise GdvizError(f"{path.name}, line {error.lineno}: {error.msg}.") from error
    # Dataclasses look their module up by name. As in a script, the file can import its neighbours.
    module = sys.modules["gdviz_own_scene"] = ModuleType("gdviz_own_scene")
    module.__file__ = str(path)
    sys.path.insert(0, str(path.parent))
    try:
        with Isolation():
            from gdviz.rendering.scene import DescentScene

            exec(code, vars(module))
    finally:
        sys.path.remove(str(path.parent))
        # With the module gone, cloudpickle sends a worker the file's rules and functions themselves.
        del sys.modules[module.__name__]
    own = [
        each
        for each in vars(module).values()
        if isinstance(each, type) and each.__module__ == module.__name__
    ]
    scenes = [each for each in own if issubclass(each, DescentScene) and not each.__subclasses__()]
    if len(scenes) != 1:
        raise GdvizError(
            f"{path.name} has {len(scenes)} scenes that extend DescentScene, and needs one. "
            "Begin with: gdviz new NAME --from bowl"
        )
    declared = {name: getattr(scenes[0], name) for name in DECLARED}
    return SceneInfo(path.stem, scenes[0].__doc__ or "", own_class=scenes[0], own_code=own_code, **declared)
