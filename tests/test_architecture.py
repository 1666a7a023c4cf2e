import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    {"arrays", "errors", "locales", "names", "quick_start"},
    {"files", "isolation", "formulas"},
    {"optim", "inputs", "output", "script", "catalog"},
    {"readers", "callables"},
    {"settings", "pacing"},
    {"choices", "functions", "recorded"},
    {"problem", "timeline"},
    {"plans", "run"},
    {"experiment"},
    {"notation"},
    {"equations"},
    {"stories"},
    {"views", "documents"},
    {"scene", "figures", "lessons", "recipes"},
    {"kit", "own_scenes", "watching", "starters"},
    {"order"},
    {"scenes", "destination", "clip"},
    {"publishing", "plotting"},
    {"pipeline"},
    {"planning"},
    {"building"},
    {"cli", "__init__"},
    {"__main__"},
]


def modules():
    """Each module's dotted name, its syntax tree, and all that it imports."""
    for path in [*ROOT.glob("gdviz/**/*.py"), *ROOT.glob("scenes/*.py")]:
        name = "gdviz." + ".".join(path.relative_to(ROOT).with_suffix("").parts).removeprefix("gdviz.")
        tree, imported = ast.parse(path.read_text()), set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported |= {f"{node.module}.{alias.name}" for alias in node.names} | {node.module} - {
                    "gdviz"
                }
        yield name, tree, imported


def layer(name):
    return next(index for index, members in enumerate(LAYERS) if name.split(".")[1] in members)


def test_imports_run_one_way():
    graph = {
        name: {other for other in imported if other.startswith("gdviz.")} for name, _, imported in modules()
    }
    TopologicalSorter(graph).prepare()
    for name, others in graph.items():
        for other in others:
            assert other.split(".")[1] == name.split(".")[1] or layer(other) < layer(name), (name, other)


def test_only_the_views_and_the_scenes_know_manim_and_the_optimizer_knows_only_numpy():
    for name, _, imported in modules():
        libraries = {other.split(".")[0] for other in imported} - sys.stdlib_module_names - {"gdviz"}
        assert "manim" not in libraries or name.split(".")[1] in ("views", "scene", "scenes"), name
        assert not name.startswith("gdviz.optim") or libraries <= {"numpy"}, name


def test_only_the_command_line_prints():
    for name, tree, _ in modules():
        calls = {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
        assert name == "gdviz.cli" or not calls & {"print", "click.echo"}, name


@pytest.mark.parametrize("command", ["--help", "list", "trace bowl"])
def test_quick_commands_do_not_import_manim(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "gdviz", *command.split()]
    imports = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    assert "gdviz.cli" in imports
    assert "manim" not in imports
    assert "matplotlib" not in imports
    assert command != "--help" or "numpy" not in imports


def test_the_scenes_use_only_public_names_so_that_a_copy_of_one_keeps_working():
    for name, _, imported in modules():
        if name.startswith("gdviz.scenes."):
            assert all(other.startswith("gdviz.kit") for other in imported if other.startswith("gdviz")), name
