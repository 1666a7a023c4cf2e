"""How formulas come onto the picture."""

from collections.abc import Iterator
from dataclasses import replace

from gdviz.config.themes import Theme
from gdviz.graphics.marks import Label, Mark

Labels = tuple[Label, ...]


class Writer:
    """Fades formulas in. A scene uses `ManimWriter` instead, which animates their outlines."""

    def written(self, labels: Labels, share: float, theme: Theme) -> Iterator[Mark]:
        yield from (replace(text, opacity=share) for text in labels)

    def transformed(self, sources: Labels, targets: Labels, share: float, theme: Theme) -> Iterator[Mark]:
        """A copy of each source becomes its target. If they do not pair up, matching symbols move."""
        return self.written(targets, share, theme)
