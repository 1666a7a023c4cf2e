"""Making a draft's video in another process, which reports how far it is and can be stopped."""

import _thread
import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any

from gdviz.errors import GdvizError


class VideoJob:
    def __init__(self, path: Path, revision: str, *, allow_code: bool) -> None:
        self.revision = revision
        self.state: dict[str, Any] = {"status": "running", "share": 0.0}
        """It ends as "done", with a `path`; as "failed", with an `error`; or as "stopped"."""
        command = [sys.executable, "-P", "-m", __name__, str(path), *["--allow-code"] * allow_code]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        ending = {"status": "failed", "error": "the video's process ended early. See the terminal."}
        with self._process:
            for line in self._process.stdout or ():
                report = json.loads(line)
                if "status" in report:
                    ending = report
                else:
                    self.state = self.state | report
        self.state = ending

    def stop(self) -> None:
        """It takes the end of its input for Ctrl-C, so it also stops if the preview is killed."""
        if self._process.stdin:
            self._process.stdin.close()
        self._listener.join(30)


def _make(target: str, *flags: str) -> None:
    from gdviz.api.clips import make_clip
    from gdviz.lessons.building import build_lesson
    from gdviz.lessons.reading import is_a_lesson

    # What a scene's own code prints must not get among the reports.
    reports = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)

    def report(**values: Any) -> None:
        with suppress(OSError):
            reports.write(json.dumps(values) + "\n")

    def advance(done: int, total: int) -> None:
        report(share=round(done / total, 2))

    def stop_at_the_end_of_input() -> None:
        os.read(0, 1)
        _thread.interrupt_main()

    notes: list[str] = []
    try:
        Thread(target=stop_at_the_end_of_input, daemon=True).start()
        if is_a_lesson(target):
            path = build_lesson(target, {}, None, notes.append, advance, allow_code=bool(flags))[0][0]
        else:
            path = make_clip(target, {}, None, None, notes.append, advance).path
        report(status="done", path=str(path), notes=notes)
    except (GdvizError, OSError) as error:
        report(status="failed", error=str(error))
    except KeyboardInterrupt:
        report(status="stopped")
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Its input also ends when all is done.


if __name__ == "__main__":
    # A shell ignores it for a job in the background.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    _make(*sys.argv[1:])
