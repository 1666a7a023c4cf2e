"""The one rule for what may be replaced, reused or removed.

A file that the user named is replaced. Any other has to be gdviz's own, made for the same purpose and
unchanged since; if it is not, it is left alone and the new file gets another name.
"""

import glob
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from gdviz.export.seal import SEALED_SUFFIXES, add_seal, read_seal, short_hash
from gdviz.export.unsealed import is_cut_short, is_from_release_0_2
from gdviz.files import new_stems, write_text

_TEXT_SUFFIXES = (".vtt", ".srt", ".txt", ".html", ".md")


def _hash_of(purpose: str) -> str:
    return short_hash(purpose.encode(errors="replace"))


def _owner_key(owner: str, path: Path) -> str:
    """A hash of the owner and the file's name, since a copy under another name is the user's."""
    return _hash_of(f"{owner}/{path.name}")


def _text_hash(path: Path) -> str:
    """A hash that ignores line endings, which Git and Windows change by themselves."""
    return short_hash(path.read_bytes().replace(b"\r\n", b"\n")) if path.is_file() else ""


class Outputs:
    """The files that are written under one name, which only their suffixes tell apart.

    `owner` is the lesson or the slider that they belong to, if any. `source` is the clip being made again.
    """

    def __init__(
        self,
        folder: Path,
        stem: str,
        owner: str = "",
        *,
        named: Collection[Path] = (),
        source: Path | None = None,
    ) -> None:
        self._folder, self._stem, self._owner, self._named, self._source = folder, stem, owner, named, source
        self._unsealed: dict[Path, str] = {}
        self._also_lists: list[Outputs] = []
        """Other outputs whose text files its seals list."""
        self.notes: list[str] = []
        found = ((path, read_seal(path, verify=False)) for path in self._existing(SEALED_SUFFIXES))
        seals = {path: seal for path, seal in found if seal}
        own = [seal for path, seal in seals.items() if seal.owner == self._owner_of(path)]
        self._known_texts, self._has_seals = {each for seal in own for each in seal.companions}, bool(seals)
        # With no seal to ask, the text files beside a clip that may be replaced go with it.
        video, recipe = (folder / f"{stem}.{suffix}" for suffix in ("mp4", "toml"))
        self._takes_every_text = not seals and (
            (bool(named) and recipe.is_file()) or (video.is_file() and is_from_release_0_2(video))
        )

    def _existing(self, suffixes: tuple[str, ...]) -> Iterator[Path]:
        for pattern in (".*", "-new.*", "-new[0-9]*.*"):
            found = self._folder.glob(glob.escape(self._stem) + pattern)
            yield from (path for path in found if path.suffix.lower() in suffixes and path.is_file())

    def _first_free(self, suffix: str, may_replace: Callable[[Path, bool], bool]) -> Path:
        """`may_replace` is also told whether the path is the usual one."""
        usual = self._folder / f"{self._stem}.{suffix}"
        if not usual.is_file() or may_replace(usual, True):
            return usual
        others = (self._folder / f"{stem}.{suffix}" for stem in new_stems(self._stem))
        path = next(
            path for path in others if not path.exists() or (path.is_file() and may_replace(path, False))
        )
        self.notes.append(f"left {usual.name} alone, as it may hold other work, and wrote {path.name}.")
        return path

    def _owner_of(self, path: Path) -> str:
        if self._owner:
            return _owner_key(self._owner, path)
        return _hash_of("" if path.name.startswith(f"{self._stem}.") else self._stem)

    def place_for(self, suffix: str, is_same_clip: Callable[[Path], bool] = lambda path: True) -> Path:
        """Where a video or a picture may be written. Call `seal` once it is there."""

        def may_replace(path: Path, is_usual: bool) -> bool:
            if seal := read_seal(path):
                is_own = seal.owner == self._owner_of(path) and is_same_clip(path)
                return is_own or bool(self._source and path.samefile(self._source))
            is_poster = suffix == "poster.png" and self._takes_every_text
            return is_cut_short(path) or (is_usual and (is_poster or is_from_release_0_2(path)))

        named = [path for path in self._named if path.name.lower() == f"{self._stem}.{suffix}".lower()]
        path = named[0] if named else self._first_free(suffix, may_replace)
        self._unsealed[path] = self._owner_of(path)
        return path

    def shares_seals_with(self, other: "Outputs") -> None:
        """For text files that have no video of their own name: they are listed in the other's seals."""
        self._known_texts |= other._known_texts
        self._takes_every_text = other._takes_every_text or (self._takes_every_text and not other._has_seals)
        other._also_lists.append(self)

    def holds(self, suffix: str) -> bool:
        """Whether an earlier run left this text file, and nobody has changed it."""
        return _text_hash(self._folder / f"{self._stem}.{suffix}") in self._known_texts - {""}

    def write_text(self, suffix: str, text: str) -> Path:
        new = short_hash(text.encode())
        self._known_texts.add(new)

        def may_replace(path: Path, is_usual: bool) -> bool:
            return _text_hash(path) in self._known_texts or (is_usual and self._takes_every_text)

        return write_text(self._first_free(suffix, may_replace), text)

    def seal(self, *, keep_open: bool = False) -> None:
        """Seal the files from `place_for`. With `keep_open`, the next call seals them again."""
        texts = [path for each in (self, *self._also_lists) for path in each._own_texts()]
        for path, owner in self._unsealed.items():
            # A snippet names its files, so a picture lists it, and a video is the same under any name.
            is_poster = path.name.endswith((".poster.png", ".thumbnail.png"))
            add_seal(path, owner, {_text_hash(text) for text in texts if is_poster or text.suffix == ".vtt"})
        if not keep_open:
            self._unsealed.clear()

    def remove(self) -> None:
        """Remove the owner's files under this name."""
        owned = [path for path in self._existing(SEALED_SUFFIXES) if is_owned(path, self._owner)]
        for path in [*self._own_texts(), *owned] if owned else ():
            path.unlink()

    def _own_texts(self) -> list[Path]:
        return [path for path in self._existing(_TEXT_SUFFIXES) if _text_hash(path) in self._known_texts]


def is_owned(path: Path, owner: str) -> bool:
    """Whether it is unchanged since gdviz wrote it for this lesson or slider."""
    seal = read_seal(path, verify=False)
    return seal is not None and seal.owner == _owner_key(owner, path) and read_seal(path) is not None
