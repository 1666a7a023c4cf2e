import pytest

from gdviz.catalog import scene_info
from gdviz.experiment import perform
from gdviz.pipeline import build_scene
from gdviz.settings import Settings, read_settings


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def thumbnail():
    """Builds a scene with small frames."""

    def build(name, **given):
        info = scene_info(name)
        settings = read_settings({"size": "320x180", "fps": 5, **given}, info, Settings)
        return build_scene(info, settings, perform(settings, info))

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
