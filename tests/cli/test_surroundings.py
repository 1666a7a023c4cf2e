"""The user's configuration, threads, encoding and system change nothing."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import TINY

import gdviz

STILL = "gdviz.render('gradient', size='640x360', sheet=True, output='{}.png')"


def python(*arguments, **environment):
    return subprocess.run(
        [sys.executable, *arguments], env=os.environ | environment, capture_output=True, check=True
    )


@pytest.mark.exhaustive
@pytest.mark.parametrize("first", ["", "import manim; "], ids=["alone", "after Manim"])
def test_a_matplotlibrc_and_a_manim_cfg_change_no_frame(first, tmp_path):
    gdviz.render("gradient", size="640x360", sheet=True, output="plain.png")
    Path(".config/manim").mkdir(parents=True)
    Path(".config/manim/manim.cfg").write_text(
        "[CLI]\nrenderer = opengl\nbackground_opacity = 0\nframe_height = 3\nsave_last_frame = True\n"
    )
    Path("matplotlibrc").write_text(
        "mathtext.default: regular\nfont.weight: bold\nfont.style: italic\nfont.size: 30\ntext.usetex: True\n"
    )
    python("-c", f"{first}import gdviz; {STILL.format('other')}", HOME=str(tmp_path))
    assert Path("other.png").read_bytes() == Path("plain.png").read_bytes()


@pytest.mark.slow
def test_four_threads_draw_what_one_does():
    program = f"""
from concurrent.futures import ThreadPoolExecutor
import gdviz
list(ThreadPoolExecutor(4).map(lambda n: {STILL.replace("'{}.png'", "f'{n}.png'")}, range(4)))
"""
    with ThreadPoolExecutor(1) as other:
        waiting = other.submit(python, "-c", program)
        expected = gdviz.render("gradient", size="640x360", sheet=True, output="one.png").path.read_bytes()
        waiting.result()
    assert [Path(f"{n}.png").read_bytes() == expected for n in range(4)] == [True] * 4


@pytest.mark.parametrize("encoding", ["cp1252", "latin-1"])
def test_an_output_encoding_without_greek_spells_it_out(encoding):
    done = python("-m", "gdviz", "trace", "--eta", "0.3", PYTHONIOENCODING=encoding)
    assert (b"theta is" in done.stdout, b"at eta = 0.3" in done.stderr) == (True, True)
    assert b"first theta" in python("-m", "gdviz", "render", "--help", PYTHONIOENCODING=encoding).stdout


def test_a_backslash_ends_a_folder_where_it_separates_paths(monkeypatch):
    from gdviz.api.targets import read_request
    from gdviz.config.settings import Settings
    from gdviz.export import destination

    request = read_request("parabola", TINY, Settings)
    monkeypatch.setattr(destination, "sep", "\\")
    assert destination.destination(request, "clips\\").stem == "parabola"


def test_click_is_told_not_to_expand_a_formula_into_file_names(gdviz_command, monkeypatch):
    from gdviz.cli import commands

    calls = []
    monkeypatch.setattr(commands.cli, "main", lambda **options: calls.append(options))
    gdviz_command("trace", "--function", "x*y")
    assert calls[0]["windows_expand_args"] is False


def test_a_traces_table_with_accents_opens_in_excel_and_is_read_back(table):
    data = table("área,preço\n1,2\n2,5\n3,6\n")
    trace = gdviz.descend(data=data)
    trace.save("run.csv")
    assert Path("run.csv").read_bytes().startswith("\ufeffstep,theta_intercept,theta_área".encode())
    assert gdviz.descend(data=data, path="run.csv").theta == pytest.approx(trace.theta)
