"""Set gdviz up in .venv, and run a task: python scripts/tasks.py demo|test|setup

It needs only Python, so it serves on Windows too. The Makefile calls it.
"""

import ctypes.util
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def succeeds(*command: "str | Path") -> bool:
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def run(*command: "str | Path") -> None:
    if not succeeds(*command):
        sys.exit(f"This failed: {' '.join(map(str, command))}")


def setup() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("gdviz needs Python 3.11 or later. Install it, then name it: make demo PYTHON=python3.12")
    ready = VENV / ".ready"
    if ready.exists() and ready.stat().st_mtime > (ROOT / "pyproject.toml").stat().st_mtime:
        return
    if sys.platform != "win32":
        run("sh", "scripts/install-headers.sh", sys.executable)
    print("Installing gdviz and its libraries in .venv", flush=True)
    run(sys.executable, "-m", "venv", VENV)
    pip = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    run(PYTHON, *pip, "--editable", ".[dev,voice,slides]")
    ready.touch()


def demo() -> None:
    gdviz = (PYTHON, "-m", "gdviz")
    for scene in ("parabola", "overshoot", "bowl", "plane", "bowl-and-fit"):
        run(*gdviz, "render", scene)
    run(*gdviz, "play", "bowl", "-o", "renders/playground.html")
    if succeeds(*gdviz, "render", "parabola", "--narrate", "-o", "renders/parabola-narrated.mp4"):
        print("To hear a clip, open renders/parabola-narrated.mp4.")
    else:
        print("There is no narrated clip: its voice has to be downloaded once, which needs the network.")
    print("The silent clips are in renders/. To try the descent yourself, open renders/playground.html.")


def test() -> None:
    """Every check runs, even after one has failed."""
    checks: list[tuple[str | Path, ...]] = [
        (PYTHON, "-m", "ruff", "check", "."),
        (PYTHON, "-m", "ruff", "format", "--check", "."),
        (PYTHON, "-m", "mypy"),
        (PYTHON.with_name("lint-imports"),),
    ]
    if sys.platform == "win32" and not ctypes.util.find_library("bcryptprimitives"):
        print(
            "The Python was not linted: the linters need bcryptprimitives.dll, which Wine 8 lacks.",
            flush=True,
        )
        checks = []
    checks.append((PYTHON, "-m", "pytest", "-rs", "--numprocesses", "auto", "-m", "not slow"))
    if npm := shutil.which("npm"):
        run(npm, "install", "--no-package-lock", "--no-audit", "--no-fund")
        checks.insert(0, (npm, "run", "check"))
    else:
        print("The JavaScript was not checked: npm is not on the PATH.")
    if failed := [" ".join(map(str, check)) for check in checks if not succeeds(*check)]:
        sys.exit("\n".join(["These failed:", *failed]))


if __name__ == "__main__":
    tasks = {"setup": [setup], "demo": [setup, demo], "test": [setup, test]}
    if len(sys.argv) != 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    for task in tasks[sys.argv[1]]:
        task()
