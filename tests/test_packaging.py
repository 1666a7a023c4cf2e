"""A checkout works with files that a wheel would lack."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_gets_every_file_of_the_package():
    setup = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    packed = {
        path
        for name in setup["packages"]
        for pattern in ("*.py", *setup["package-data"].get(name, ()))
        for path in (ROOT / setup["package-dir"].get(name, name.replace(".", "/"))).glob(pattern)
    }
    present = (path for folder in ("gdviz", "scenes") for path in (ROOT / folder).rglob("[!.]*"))
    assert [path for path in present if path.is_file() and path.suffix != ".pyc" and path not in packed] == []
