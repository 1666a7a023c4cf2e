"""Pictures and clips as a notebook's outputs. Each reader of a notebook takes the form that it can show."""

from base64 import b64encode
from collections import deque
from html import escape
from io import BytesIO
from typing import Any, BinaryIO

from gdviz.export.pages import markdown_text

Bundle = tuple[dict[str, str], dict[str, Any]]
"""Contents and metadata, by media type."""


def _address(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def picture_html(content: bytes, description: str, media_type: str = "image/png") -> str:
    return f'<img style="max-width:100%" alt="{escape(description)}" src="{_address(content, media_type)}">'


def video_html(content: bytes, description: str, media_type: str, poster: bytes) -> str:
    return (
        f'<video controls playsinline style="width:100%;max-width:960px" aria-label="{escape(description)}" '
        f'src="{_address(content, media_type)}" poster="{_address(poster, "image/png")}"></video>'
    )


def picture_bundle(png: bytes, description: str, html: str | None = None) -> Bundle:
    """Quarto makes Word and PDF from the Markdown, which alone can carry a description there."""
    # The space after it keeps Pandoc from printing the description as a caption.
    markdown = f"![{markdown_text(description)}]({_address(png, 'image/png')})\\ "
    contents = {"text/html": html or picture_html(png, description), "text/markdown": markdown}
    return contents | {"image/png": b64encode(png).decode()}, {"image/png": {"alt": description}}


def last_frame(file: BinaryIO) -> bytes:
    """Of a video or a GIF, as a PNG."""
    from gdviz.media import open_media

    with open_media(file, "mov,matroska,gif") as container:
        if container.format.name != "gif":  # There each frame builds on the one before.
            container.seek(container.duration or 0)
        (frame,) = deque(container.decode(video=0), maxlen=1)
        frame.to_image().save(image := BytesIO(), "PNG")  # type: ignore[no-untyped-call, unused-ignore]
    return image.getvalue()
