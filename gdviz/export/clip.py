"""What a render returns."""

from base64 import b64encode
from dataclasses import dataclass
from html import escape
from pathlib import Path

from gdviz.optim.trace import Trace

_MOST_INLINE_BYTES = 30_000_000


@dataclass(frozen=True)
class Clip:
    """What `render` made. In Jupyter it plays inline."""

    paths: tuple[Path, ...]
    """The videos and pictures, and the bundle's files."""
    traces: tuple[Trace, ...]
    seconds: float
    notes: tuple[str, ...]
    recipe: Path | None = None
    """A still picture has none."""

    @property
    def path(self) -> Path:
        return self.paths[0]

    @property
    def trace(self) -> Trace:
        return self.traces[0]

    def _repr_html_(self) -> str:
        """The file goes into the notebook, which then shows this render wherever it is opened."""
        if not self.path.is_file() or self.path.stat().st_size > _MOST_INLINE_BYTES:
            return f"<code>{escape(str(self.path))}</code>"
        kind, content = self.path.suffix.lower()[1:], b64encode(self.path.read_bytes()).decode()
        if kind in ("png", "gif"):
            return f'<img style="max-width:100%" alt="" src="data:image/{kind};base64,{content}">'
        style = "width:100%;max-width:960px"
        return f'<video controls style="{style}" src="data:video/{kind};base64,{content}"></video>'
