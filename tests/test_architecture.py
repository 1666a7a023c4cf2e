import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def modules():
    """Each module's dotted name, its syntax tree, and all that it imports."""
    for path in [*ROOT.glob("gdviz/**/*.py"), *ROOT.glob("scenes/*.py")]:
        name = "gdviz." + ".".join(path.relative_to(ROOT).with_suffix("").parts).removeprefix("gdviz.")
        tree, imported = ast.parse(path.read_text("utf-8")), set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported |= {f"{node.module}.{alias.name}" for alias in node.names} | {node.module} - {
                    "gdviz"
                }
        yield name, tree, imported


def test_only_the_command_line_prints():
    for name, tree, _ in modules():
        calls = {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
        assert name.startswith("gdviz.cli.") or not calls & {"print", "click.echo"}, name


@pytest.mark.parametrize("command", ["--help", "list", "trace bowl"])
def test_quick_commands_do_not_import_manim(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "gdviz", *command.split()]
    imports = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    assert "gdviz.cli" in imports
    assert "manim" not in imports
    assert "matplotlib" not in imports
    assert command != "--help" or "numpy" not in imports


def test_no_modules_import_each_other_in_a_circle():
    imports = {name: imported for name, _, imported in modules()}
    TopologicalSorter({name: imported & imports.keys() for name, imported in imports.items()}).prepare()
    assert "gdviz.facts.comparing" in imports["gdviz.storyboard.lines"]


def test_the_scenes_use_only_public_names_so_that_a_copy_of_one_keeps_working():
    for name, _, imported in modules():
        if name.startswith("gdviz.scenes."):
            assert all(other.startswith("gdviz.kit") for other in imported if other.startswith("gdviz")), name
