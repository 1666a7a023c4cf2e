"""Opening a user's video or sound file with PyAV."""

from typing import Any, BinaryIO

import av
from av.container import InputContainer

_LENIENT: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
"""Recorders write tags in Latin-1, on which av 18 fails. av 19 reads them, and has dropped the argument."""


def open_media(file: BinaryIO, formats: str) -> InputContainer:
    """Only as one of FFmpeg's `formats`, because a playlist under any suffix could lead to other files."""
    container: InputContainer = av.open(file, "r", options={"format_whitelist": formats}, **_LENIENT)
    return container
