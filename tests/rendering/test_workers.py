import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
import psutil
import pytest
from conftest import decoded, example, run_gdviz, write_tone

import gdviz
from gdviz.config.settings import Settings
from gdviz.rendering.workers import Workers, usual_worker_count


class Sign(gdviz.Rule):
    def step(self, at, state):
        return -at.eta * np.sign(at.gradient), state


SMALL = {"size": "320x180", "fps": 5}


@pytest.fixture
def answers(monkeypatch):
    """This process waits in its first frame for a worker's answer, which a small clip would not."""
    heard, run = [], Workers.run

    def patient_run(workers, tasks, tick):
        put = workers._events.put

        def wait_then_tick():
            while workers._others and not workers.notes and not {"done", "failed"} & set(heard):
                waiting = [workers._events.get() for _ in range(workers._events.qsize())]
                heard.extend(event[0] for event in waiting)
                list(map(put, (event for event in waiting if event[0] != "frame")))
                time.sleep(0.02)
            tick()

        return run(workers, tasks, wait_then_tick)

    monkeypatch.setattr(Workers, "run", patient_run)
    return heard


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "given"),
    [
        ("bowl", {"format": ["mp4", "webm", "gif"], "duration": 12, "fps": 10}),
        ("race", {"duration": 12, "function": lambda x: x**4, "optimizer": ["gd", Sign()], "eta": 0.01}),
        ("rates", {"eta": [0.02, 0.1], "slider": True, "duration": 6}),
        ("residual.py", {}),
    ],
)
def test_the_files_are_the_same_for_any_number_of_workers(target, given, answers):
    target = example(target) if target.endswith(".py") else target
    one, three = (
        gdviz.render(target, output=f"{count}/", workers=count, **SMALL | given) for count in (1, 3)
    )
    assert "done" in answers
    assert one.notes == three.notes
    assert [path.read_bytes() for path in one.paths] == [path.read_bytes() for path in three.paths]


def test_a_lesson_is_the_same_for_any_number_of_workers(gdviz_command, table, answers):
    example("strides.py")
    lesson = table(
        'version = 1\n[[scenes]]\nscene = "slope"\n[[scenes]]\nscene = "strides.py"', name="a.toml"
    )
    for count in (1, 2):
        flags = f"--allow-code --workers {count} -o {count} --size 160x90 --fps 3 --duration 6"
        assert gdviz_command("build", lesson, *flags.split())[::2] == (0, "")
    assert "done" in answers
    assert Path("1/a.mp4").read_bytes() == Path("2/a.mp4").read_bytes()


def test_a_worker_descends_nothing_again(thumbnail, monkeypatch):
    import pickle

    frames = thumbnail("rates")
    packed = pickle.dumps(frames)
    monkeypatch.setattr("gdviz.experiments.plans.record", None)
    monkeypatch.setattr("gdviz.optim.tuning.record", None)
    monkeypatch.setattr("gdviz.optim.eta.record", None)
    assert pickle.loads(packed).draw(150)[0].tobytes() == frames.draw(150)[0].tobytes()


def test_an_object_that_cannot_be_sent_is_drawn_in_one_process_with_a_note():
    lock = threading.Lock()
    clip = gdviz.render("parabola", function=lambda x: lock and x * x, workers=2, duration=6, **SMALL)
    assert "drew in one process" in clip.notes[-1]
    assert len(decoded(clip.path)) == 30


@pytest.mark.slow
def test_a_script_needs_no_main_guard_and_its_folder_cannot_shadow_a_workers_modules(tmp_path):
    Path("pickle.py").write_text("open('ran', 'w')")
    Path("own").mkdir()
    Path("own/script.py").write_text(
        "import gdviz\nprint('once')\n"
        "own = {'function': lambda x: x * x, 'gradient': lambda x: 2 * x}\n"
        "print(gdviz.render('parabola', draft=True, workers=2, **own).notes)"
    )
    done = subprocess.run([sys.executable, "own/script.py"], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("once\n()\n", "")
    assert not Path("ran").exists()


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "clip",
    ["gradient --size 320x180 --fps 10", "overshoot --size 640x360 --fps 15 --format mp4 --format gif"],
)
def test_the_command_writes_the_same_files_on_any_number_of_workers_in_any_run(clip):
    for count in "13":
        done = run_gdviz("render", *clip.split(), "--workers", count, "-o", f"{count}/", PYTHONHASHSEED=count)
        assert done.returncode == 0
    assert all(path.read_bytes() == Path("3", path.name).read_bytes() for path in Path("1").iterdir())


def test_a_worker_is_not_forked_beside_threads_that_python_does_not_know_of(monkeypatch):
    monkeypatch.setattr("gdviz.rendering.quick_start.defers_slow_imports", lambda: True)
    write_tone("a.wav", 1)
    resampler = av.AudioResampler("flt", "mono", 8000)
    with av.open("a.wav") as sound:
        resampler.resample(next(sound.decode(audio=0)))
    with Workers(2) as workers:
        workers.start()
        assert [type(each).__name__ for each in multiprocessing.active_children()] == ["SpawnProcess"]
    assert multiprocessing.active_children() == []


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["time.sleep(9999)", "sum(itertools.count())", "os._exit(0)"])
def test_a_worker_that_hangs_or_dies_ends_the_render_with_an_error(fault, monkeypatch):
    def wait_for_the_worker(workers, tasks, tick, run=Workers.run):
        def patient_tick():
            while not Path("begun").exists():
                time.sleep(0.02)
                workers._last_look = time.monotonic()

        return run(workers, tasks, patient_tick)

    monkeypatch.setattr(Workers, "run", wait_for_the_worker)
    monkeypatch.setattr("gdviz.rendering.workers._SECONDS_OF_SILENCE", 0 if "exit" not in fault else 60)
    scene = example("ten_steps.py")
    guard = f"import itertools, os, pathlib, time\nif os.getpid() != {os.getpid()}:\n"
    scene.write_text(
        f"{guard}    pathlib.Path('begun').touch()\n    {fault}\n{scene.read_text('utf-8')}", "utf-8"
    )
    with pytest.raises(ChildProcessError, match="died" if "exit" in fault else "has not answered"):
        gdviz.render(scene, workers=2, **SMALL)
    assert (multiprocessing.active_children(), Path("renders").exists()) == ([], False)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["script", "build --duration 1 --fps 1", "slides --fps 1 -o a.pdf"])
def test_a_lesson_holds_the_pixels_of_only_a_few_scenes(command, table, gdviz_command):
    def peak(scenes):
        lesson = table("version = 1\n" + '[[scenes]]\nscene = "slope"\n' * scenes, name=f"l{scenes}.toml")
        tracemalloc.start()
        assert (
            gdviz_command(
                *command.split(), lesson, "--size", "2560x1440", *["--workers", 1] * (command != "script")
            )[0]
            == 0
        )
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    few, many = peak(3), peak(8)
    assert many - few < 2 * 2560 * 1440 * 4


@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "how", ["ctrl-c", "terminate", "terminal closes", "worker dies", "main process dies"]
)
@pytest.mark.parametrize(
    "target", ["bowl", Path(__file__).parents[2] / "scenes/bowl.py"], ids=["forked", "spawned"]
)
def test_a_render_that_is_stopped_leaves_no_process_and_the_earlier_file(how, target, tmp_path):
    Path("clip.mp4").write_text("earlier")
    flags = "--size 320x180 --fps 10 --duration 900 --workers 2 -o clip.mp4 --web"
    with subprocess.Popen(
        [sys.executable, "-m", "gdviz", "render", target, *flags.split()],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell ignores Ctrl-C in its background jobs, as nohup does a hangup, and children inherit that.
        preexec_fn=lambda: [signal.signal(each, signal.SIG_DFL) for each in (signal.SIGINT, signal.SIGHUP)],
    ) as process:
        while not any(path.stat().st_size for path in tmp_path.glob(".*.part/*")) and process.poll() is None:
            time.sleep(0.05)
        children = psutil.Process(process.pid).children()
        (worker,) = (each for each in children if "resource_tracker" not in str(each.cmdline()))
        if how in ("ctrl-c", "terminal closes"):
            os.killpg(process.pid, signal.SIGINT if how == "ctrl-c" else signal.SIGHUP)
        else:
            {"terminate": process.terminate, "worker dies": worker.kill, "main process dies": process.kill}[
                how
            ]()
        errors = process.communicate()[1]
    assert Path("clip.mp4").read_text("utf-8") == "earlier"
    if how == "main process dies":
        with suppress(psutil.NoSuchProcess):
            while worker.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.05)
        return
    assert (process.returncode, worker.is_running(), "Traceback" in errors) == (1, False, False)
    assert ("a worker process died" in errors) == (how == "worker dies")
    assert [path.name for path in tmp_path.iterdir()] == ["clip.mp4"]


def test_the_usual_number_of_workers_is_held_by_cores_memory_and_the_size_of_the_job(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(6), raising=False)
    memory = psutil.virtual_memory()
    for available, settings, count in [
        (64e9, Settings(), 6),
        (1e9, Settings(), 3),
        (1e6, Settings(), 1),
        (64e9, Settings(draft=True, duration=2), 1),
    ]:
        monkeypatch.setattr(psutil, "virtual_memory", lambda free=available: memory._replace(available=free))
        assert usual_worker_count(settings) == count
