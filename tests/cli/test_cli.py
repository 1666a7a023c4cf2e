import json
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import names

import gdviz
from gdviz.config.catalog import SCENE_NAMES


def test_trace_prints_one_json_object(gdviz_command):
    status, output, _ = gdviz_command(
        "trace", "parabola", "--lr", "0.1", "--steps", "10", "--json", "-o", "run.npz"
    )
    best, loss = pytest.approx([1.9144285714]), pytest.approx(1.8312081429)
    diagnosis = {"failure": None, "progress": "converged", "beats_guessing": True}
    diagnosis["guessing_loss"] = pytest.approx(np.var([0.519, 5.577, 5.043]), rel=1e-3)
    assert status == 0
    assert json.loads(output) == {
        "rows": 3,
        "parameters": ["x"],
        "minimum": best,
        "eta_limit": pytest.approx(0.2142857143),
        "runs": [
            {"outcome": "max-steps", "steps": 10, "theta": best, "loss": loss, "metric": loss}
            | {"parameters": ["x"], "minimum": best, "ending": "at-minimum", "diagnosis": diagnosis}
        ],
    }
    assert gdviz.Trace.load("run.npz").steps == 10


def test_a_scenes_start_does_not_carry_over_to_a_file(gdviz_command, houses):
    _, output, notes = gdviz_command("trace", "parabola", "--data", houses, "--steps", "0", "--json")
    assert json.loads(output)["runs"][0]["theta"] == [350000, 0]
    assert "centring" in notes


def test_repeated_flags_give_a_run_each(gdviz_command):
    flags = "--eta 0.1 --eta 0.25 --start -20 --start 5 --steps 1 --json -o run.csv"
    runs = json.loads(gdviz_command("trace", *flags.split())[1])["runs"]
    assert [run["theta"][0] for run in runs] == pytest.approx(
        [0.453467, 2.120133, 31.133667, -2.199667], abs=1e-6
    )
    assert names() == [f"run-{n}.csv" for n in (1, 2, 3, 4)]


def test_divergence_is_a_result(gdviz_command):
    status, output, notes = gdviz_command("render", "overshoot", "--size", "160x90", "--format", "png")
    assert status == 0
    assert output.startswith("renders/overshoot.png\ndiverging after 9 steps")
    assert "shrinks for η below 0.2143" in notes


def test_list_names_every_scene(gdviz_command):
    listed = {line.split()[0] for line in gdviz_command("list")[1].splitlines() if line}
    assert listed >= set(SCENE_NAMES)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("render parabol", "Did you mean 'parabola'?"),
        ("render parabola --etta 1", "--eta"),
        ("render parabola --eta 0,1", "Write 0.1"),
        ("render parabola --eta -1", "above zero"),
        ("render parabola --eta nan", "Choose from slow"),
        ("render parabola --steps 1.000", "no thousands mark"),
        ("render parabola --steps 1e9", "from 0 to 1000000"),
        ("render parabola --steps 1 --steps 2", "Give it once"),
        ("render parabola --start 1,5", "needs 1 number"),
        ("render parabola --orbit 30", "has none"),
        ("render parabola --huber-delta 2", "--loss huber"),
        ("render parabola --x a", "Add --data"),
        ("render parabola --data plane", "can draw 1 feature"),
        ("render parabola --intercept learn", "--intercept center"),
        ("render bowl --data three-points", "--intercept learn"),
        ("render bowl --data absent.csv", "no file 'absent.csv'"),
        ("render bowl --data .", "cannot read"),
        ("render bowl --data wide.csv", "TV, Radio repeat one another"),
        ("render bowl --data wide.csv --x Web", "one of 'TV', 'Radio', 'Paper', 'Sales'"),
        ("render bowl --data wide.csv --x TV --y TV", "named twice"),
        ("render bowl --data wide.csv --x Paper", "'Paper' is 7 in every row"),
        ("render bowl --data wide.csv --x TV --x Radio", "repeat one another"),
        ("render gradient --eta 0.1 --eta 0.2", "shows one run"),
        ("render losses --eta 0.1", "no effect on losses"),
        ("render bowl --eta 1 --eta 2 --eta 3 --start 1,1 --start 2,2 --start 3,3", "9 runs"),
        ("render bowl --steps 5 --epochs 5", "exclude each other"),
        ("render bowl --order shuffle", "Add --batch-size"),
        ("render bowl --batch-size 8 --order contiguous --seed 1", "--seed has no effect"),
        ("render bowl --batch-size 0", "1 or more"),
        ("render plane --function hills", "not a function"),
        ("render bowl --function x^2", "Use parabola"),
        ("render parabola --function rosenbrok", "Did you mean 'rosenbrock'?"),
        ("render parabola --function x^2 --start 3 --heights 0,4", "outside --heights"),
        ("render bowl --range -1,1", "Give --function"),
        ("render bowl --momentum 0.5", "Add --optimizer momentum"),
        ("render bowl --optimizer adam --betas 0.9,1", "but not, 1"),
        ("render slope --optimizer adam", "no effect on slope"),
        ("render bowl --separator ;", "Add --data"),
        ("render bowl --data wide.csv --worksheet 2", "no effect on wide.csv"),
        ("render bowl --path wide.csv", "has 4 parameters, and needs 2"),
        ("render run.npz", "add --path run.npz"),
        ("render bowl --duration 9999", "from 0.1 to 1200"),
        ("render hiker --loss mae", "no effect on the function"),
        ("render hiker --start 9,9 --range -4,4", "outside --range"),
        ("trace --data big-plane --batch-size 1 --epochs 11", "the limit is 1000000"),
        ("build regresion", "Did you mean 'regression'?"),
        ("new mine --from nothing", "Choose from regression"),
        ("render bowl --size 99999x10", "from 16 to 7680"),
        ("render bowl --workers 0", "from 1 to 64"),
        ("render bowl --lang fr", "en, es, pt"),
        ("render bowl -o clip.avi", "End the name in"),
        ("render bowl -o clip.mp4 --format png", "Make them agree"),
        ("render bowl -o clip.mp4 --sheet", "make a PNG"),
        ("render bowl -o wide.csv/clip.mp4", "cannot write"),
        ("render bowl --at 999", "past the end"),
        ("render bowl --slider", "different values of one setting"),
        ("render bowl --slider --eta 1 --eta 2 --start 1,1 --start 2,2", "different values of one setting"),
        ("render bowl --base-url /clips", "Add --web"),
        ("render bowl --web --base-url javascript:alert(1)", "a folder's address"),
        ("render bowl --max-size 2", "with its unit"),
        ("render bowl --max-size 2MB -o a.png", "this is a picture"),
        ("render bowl --max-size 1kB -o a.gif --size 160x90 --duration 2", "Raise --max-size"),
        ("render absent.toml", "there is no file"),
        ("plot bowl --figure parabola", "Use --figure path"),
        ("plot bowl --figure pth", "Did you mean 'path'?"),
        ("plot bowl -o a.mp4", ".png, .svg, .pdf"),
        ("trace -o run.txt", ".npz or .csv"),
        ("trace --data wide.csv --x TV -o wide.csv", "would be overwritten"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(command, message, gdviz_command, table, tmp_path):
    text = "TV,Radio,Paper,Sales\n1,2,7,3\n2,4,7,5\n3,6,7,6\n4,8,7,9\n"
    table(text, name="wide.csv")
    status, output, errors = gdviz_command(*command.split())
    assert (status, output) == (2, "")
    assert errors.splitlines()[-1].startswith("error: ")
    assert message in errors.partition("error: ")[2]
    assert [path.name for path in tmp_path.iterdir()] == ["wide.csv"]
    assert Path("wide.csv").read_text("utf-8") == text


def test_python_keywords_are_checked_like_flags():
    with pytest.raises(gdviz.GdvizError, match="Did you mean 'eta'"):
        gdviz.descend(etta=1)
    with pytest.raises(gdviz.GdvizError, match="Pass it to render"):
        gdviz.descend(fps=10)


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\r\n"])
@pytest.mark.parametrize("flag", ["--data a.csv", "--theme a.toml"])
def test_an_empty_file_gets_one_error_that_names_it(flag, content, gdviz_command, caplog):
    Path(name := flag.split()[1]).write_bytes(content)
    status, _, errors = gdviz_command("script", "parabola", *flag.split())
    assert (status, errors, caplog.text) == (2, f"error: {name} is empty. Check that it was saved.\n", "")


def test_a_scenes_own_seed_is_no_mistake_where_nothing_is_random(gdviz_command, table):
    flags = "--hidden 1 --start 0.1,0.2,0.3,0.4 --eta 0.1 --steps 1 --order contiguous --json"
    command = ["trace", "backprop", "--data", table("x,y\n1,1.5\n-1,0.3\n0,1\n"), *flags.split()]
    theta = json.loads(gdviz_command(*command)[1])["runs"][0]["theta"]
    assert theta == pytest.approx([0.179322, 0.279322, 0.516695, 0.463126], abs=1e-6)
    assert "--seed has no effect" in gdviz_command(*command, "--seed", 1)[2]


@pytest.mark.slow
@pytest.mark.parametrize("labels", ["ny", "yn"])
@pytest.mark.parametrize("size", [50, 50_000])
def test_backprop_has_a_script_when_its_output_is_saturated(size, labels, gdviz_command, table):
    rows = "".join(f"{size * (10 + row) // 10},{labels[row > 3]}\n" for row in range(8))
    flags = "--y sold --activation relu --eta 0.1 --hidden 1 --order contiguous --start 0,1,0,"
    for sign in ("1", "-1"):
        status, output, _ = gdviz_command(
            "script", "backprop", "--data", table(f"area,sold\n{rows}"), *(flags + sign).split()
        )
        assert (status, re.findall(r"\b(inf|nan)\b", output)) == (0, [])
