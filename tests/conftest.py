import av
import numpy as np
import pytest

from gdviz.api.clips import build_scene
from gdviz.api.targets import read_request
from gdviz.config.settings import Settings

TINY = {"size": "320x180", "fps": 5, "duration": 2}
AWKWARD_TITLE = r"Regressão, ¿año? 50% R$ 5 e R$ 6 #1 <b>_x \n"


def study_of(given):
    return read_request(None, given, Settings).run_experiment()


def decoded(path):
    with av.open(path) as container:
        return np.array(
            [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)], dtype=float
        )


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def thumbnail():
    """Builds a scene with small frames."""

    def build(name, **given):
        request = read_request(name, {"size": "320x180", "fps": 5, **given}, Settings)
        return build_scene(request.info, request.settings, request.run_experiment())

    return build


@pytest.fixture
def table(tmp_path):
    def write(text, encoding="utf-8", name="data.csv"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return str(tmp_path / name)

    return write


@pytest.fixture
def houses(table):
    return table("area,price\n1000,200000\n1500,290000\n2000,410000\n2500,500000\n", name="houses.csv")


@pytest.fixture
def gdviz_command(monkeypatch, capsys):
    """Runs the command line in this process, and gives its status, output and errors."""
    from gdviz.cli import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["gdviz", *map(str, arguments)])
        monkeypatch.setattr("signal.signal", lambda *_: None)
        try:
            main()
            status = 0
        except SystemExit as stop:
            status = stop.code
        return (status, *capsys.readouterr())

    return run
