"""The one rule for files: gdviz destroys only what it made and nobody changed.

A command writes all its files in a hidden folder, and then puts them in place together, or not at all.
"""

import filecmp
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, count, takewhile
from pathlib import Path
from typing import Self

from gdviz.errors import GdvizError
from gdviz.files import hidden_name, remove_abandoned_parts, write_error
from gdviz.ledger import LEDGER_NAME, Entry, checksum, is_own, is_unchanged, ledger_text, read_ledger

Move = tuple[Path, Path]


class Outputs:
    """The files of one command, in `folder` or below it. They appear as its `with` block ends.

    `inputs` are the files that the command reads, and may not write. A `purpose` tells apart commands that
    can come on the same name by chance, such as two lessons in one folder.
    """

    def __init__(self, folder: Path, inputs: Iterable[Path] = (), purpose: str = "") -> None:
        self.folder, self.purpose, self._inputs = folder, purpose, list(inputs)
        self._scratch = folder / hidden_name()
        self._staged: dict[Path, Entry] = {}
        self._kept: set[Path] = set()
        self._removable: set[Path] = set()
        self._new_folders: list[Path] = []
        self.notes: list[str] = []

    def __enter__(self) -> Self:
        return self

    def stage(self, path: Path, *, purpose: str | None = None, made_from: str = "") -> Path:
        """Where to write the file that will be `path`. `made_from` lets a later command find and reuse it."""
        staged = self._staged_path(path)
        try:
            if path.exists() and not path.is_file():
                raise GdvizError(f"{path} is a {'folder' if path.is_dir() else 'device'}. Name a file.")
            if path.exists() and any(each.exists() and path.samefile(each) for each in self._inputs):
                raise GdvizError(
                    f"{path} is one of the inputs, and would be overwritten. Choose another name."
                )
            self._make_folder(path.parent)
            staged.parent.mkdir(parents=True, exist_ok=True)
            staged.touch()
        except OSError as error:
            raise write_error(path, error) from error
        self._staged[path] = Entry("", self.purpose if purpose is None else purpose, made_from)
        return staged

    def write_text(self, path: Path, text: str, *, purpose: str | None = None) -> Path:
        self.stage(path, purpose=purpose).write_bytes(text.encode())
        return path

    def keep(self, path: Path) -> Path:
        """A file of an earlier command that this one uses as it is."""
        self._kept.add(path)
        return path

    def remove_unused(self, files: Iterable[Path]) -> None:
        """Those that this command neither writes nor keeps are removed, if they are still gdviz's own."""
        self._removable.update(files)

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        try:
            if error is None:
                self._put_in_place()
            elif isinstance(error, OSError) and error.errno and (path := self._being_written(error)):
                raise write_error(path, error) from error
        finally:
            shutil.rmtree(self._scratch, ignore_errors=True)
            for folder in reversed(self._new_folders):
                with suppress(OSError):  # Only an empty one goes.
                    folder.rmdir()

    def _staged_path(self, path: Path) -> Path:
        return self._scratch / path.relative_to(self.folder)

    def _make_folder(self, folder: Path) -> None:
        missing = takewhile(lambda each: not each.exists(), (folder, *folder.parents))
        self._new_folders += reversed(list(missing))
        folder.mkdir(parents=True, exist_ok=True)

    def _being_written(self, error: OSError) -> Path | None:
        """A failed write names no file, or its hidden name, so this is the one that changed last."""
        if error.filename and self._scratch.name not in str(error.filename):
            return None
        return max(self._staged, key=lambda path: self._staged_path(path).stat().st_mtime_ns, default=None)

    def _put_in_place(self) -> None:
        done: list[Move] = []
        try:
            # A link stays, and the file that it leads to is replaced.
            targets = {path: Path(os.path.realpath(path)) for path in self._staged}
            entries = {
                targets[path]: entry._replace(checksum=checksum(self._staged_path(path)))
                for path, entry in self._staged.items()
            }
            doomed, theirs = self._in_the_way(entries)
            hidden = [(path, path.with_name(hidden_name())) for path in doomed]
            for source, target in (*hidden, *(move for move in theirs if move[0] not in doomed)):
                done.append((source, target))
                source.rename(target)
            new = [(self._staged_path(path), target) for path, target in targets.items()]
            for source, target in (*new, *self._new_ledgers(entries)):
                done.append((source, target))
                shutil.move(source, target)  # It copies, if a link leads to another disk.
        except BaseException as error:
            for source, target in reversed(done):
                if target.exists() and not source.exists():
                    shutil.move(target, source)
            if isinstance(error, OSError):
                raise self._cannot_replace(error) from error
            raise
        for _, path in hidden:
            with suppress(OSError):
                path.unlink()
        remove_abandoned_parts(self.folder)
        self.notes += (
            f"kept the earlier {path.name} as {aside.name}, since it may hold other work."
            for path, aside in theirs
        )

    def _in_the_way(self, entries: Mapping[Path, Entry]) -> tuple[set[Path], list[Move]]:
        """The files whose loss loses no work, and where each of the others is kept."""
        unused = {path.resolve() for path in self._removable - self._kept}
        unused -= {*entries, *(path.resolve() for path in self._inputs)}
        ledgers = {folder: read_ledger(folder) for folder in {path.parent for path in (*entries, *unused)}}
        doomed, theirs = {path for path in unused if is_unchanged(path, ledgers[path.parent])}, list[Move]()
        for path, new in ((path, entry) for path, entry in entries.items() if path.exists()):
            holds_nothing_else = not path.stat().st_size or checksum(path) == new.checksum
            if not (holds_nothing_else or is_own(path, new.purpose, ledgers[path.parent])):
                theirs.append((path, aside := _name_to_keep(path)))
                if not aside.exists():
                    continue
            doomed.add(path)
        return doomed, theirs

    def _new_ledgers(self, entries: Mapping[Path, Entry]) -> Iterator[Move]:
        for folder in {path.parent for path in entries}:
            ledger = {name: entry for name, entry in read_ledger(folder).items() if (folder / name).exists()}
            ledger |= {path.name: entry for path, entry in entries.items() if path.parent == folder}
            (staged := self._scratch / hidden_name()).write_bytes(ledger_text(ledger).encode())
            yield staged, folder / LEDGER_NAME

    def _cannot_replace(self, error: OSError) -> Exception:
        first = next(iter(self._staged))
        blocked = Path(error.filename) if error.filename2 else first
        if not (isinstance(error, PermissionError) and error.filename2):
            return write_error(blocked, error)
        # Windows does not move a file that a player has open. That should not cost the render.
        rescue = next(each for each in _numbered(first.with_suffix(""), "new") if not each.exists())
        for ledger in self._scratch.glob(".*.part"):
            ledger.unlink()
        self._scratch.rename(rescue)
        return GdvizError(
            f"cannot replace {blocked.name}, which another program may have open. "
            f"The new files are in the folder {rescue}."
        )


def _numbered(path: Path, word: str) -> Iterator[Path]:
    return (path.with_name(f"{path.stem}-{word}{number}{path.suffix}") for number in chain([""], count(2)))


def _name_to_keep(path: Path) -> Path:
    """NAME-kept, NAME-kept2 and so on: the first that is free, or that holds this very file already."""
    return next(
        each
        for each in _numbered(path, "kept")
        if not os.path.lexists(each) or (each.is_file() and filecmp.cmp(path, each, shallow=False))
    )
