"""A training run as `landscape` films it, and its file."""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gdviz.arrays import Array
from gdviz.errors import GdvizError
from gdviz.files import reading
from gdviz.training.slicing import Slice

FORMAT, FORMAT_VERSION = "gdviz-training", 1
_MOST_BYTES = 100_000_000


@dataclass(frozen=True, eq=False)
class Recording:
    name: str
    parameters: int
    losses: Array
    """The true loss at each step."""
    places: Array
    """Each step's two coordinates in the slice."""
    slice: Slice
    turned_nan: bool = False
    """Whether the step after its last had a loss or a parameter that was not finite."""

    def as_bytes(self) -> bytes:
        header = {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "name": self.name,
            "parameters": self.parameters,
        }
        header |= {"share": self.slice.share, "turned_nan": self.turned_nan}
        np.savez_compressed(
            content := io.BytesIO(),
            header=json.dumps(header),
            losses=self.losses,
            places=self.places,
            window=self.slice.window,
            heights=self.slice.heights,
        )
        return content.getvalue()

    @classmethod
    def load(cls, path: Path) -> "Recording":
        with reading(path) as file:
            try:
                with zipfile.ZipFile(file) as archive:
                    if sum(each.file_size for each in archive.infolist()) > _MOST_BYTES:
                        raise GdvizError(
                            f"{path} holds over {_MOST_BYTES // 10**6} MB, so no Recorder saved it."
                        )
                file.seek(0)
                with np.load(file, allow_pickle=False) as arrays:
                    return cls._read(dict(arrays), path)
            except GdvizError:
                raise
            except Exception as error:  # Damage makes zipfile, zlib and NumPy raise errors of a dozen kinds.
                raise GdvizError(f"{path} is damaged, or no Recorder saved it. Save it again.") from error

    @classmethod
    def _read(cls, arrays: dict[str, Array], path: Path) -> "Recording":
        header = json.loads(str(arrays["header"]))
        if header["format"] == "gdviz-trace":
            raise GdvizError(
                f"{path} is a trace, and holds no slice. Give landscape the settings that made it, or use "
                f"bowl."
            )
        if header["version"] > FORMAT_VERSION:
            raise GdvizError(f"{path} has training format {header['version']}. Upgrade gdviz to open it.")
        losses, places, window, heights = (
            np.array(arrays[name], float) for name in ("losses", "places", "window", "heights")
        )
        has_its_shape = places.shape == (*losses.shape, 2) and losses.ndim == 1 and len(losses) > 0
        has_its_shape &= window.shape == (2, 2) and heights.ndim == 2 and min(heights.shape) > 1
        is_finite = all(np.isfinite(each).all() for each in (losses, places, window))
        if not (has_its_shape and is_finite and (window[0] < window[1]).all() and 0 <= header["share"] <= 1):
            raise ValueError("its arrays do not belong together")
        plane = Slice(window, heights, float(header["share"]))
        name = " ".join(str(header["name"]).split()) or path.stem
        return cls(name, int(header["parameters"]), losses, places, plane, bool(header["turned_nan"]))
