"""The teacher's notation: letters, names for columns, and the digits shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gdviz.config.names import GREEK_SYMBOLS
from gdviz.config.settings import FigureSettings
from gdviz.data.cells import folded


@dataclass(frozen=True)
class Symbols:
    """The letters are in mathtext."""

    parameter: str = r"\theta"
    rate: str = r"\eta"
    loss: str = "L"
    labels: Mapping[str, str] = field(default_factory=dict)
    """By a column's name, without its case and accents."""
    digits: int | None = None

    @classmethod
    def of(cls, settings: FigureSettings) -> "Symbols":
        letters = map(settings.value, ("symbol", "rate_symbol", "loss_symbol"))
        parameter, rate, loss = (f"\\{name}" if name in GREEK_SYMBOLS else name for name in letters)
        labels = {
            folded(column): text for column, _, text in (each.partition("=") for each in settings.label)
        }
        return cls(parameter, rate, loss, labels, settings.digits)

    @property
    def has_own_loss_symbol(self) -> bool:
        return self.loss != Symbols.loss

    def label(self, column: str) -> str | None:
        return self.labels.get(folded(column))
