"""The teacher's notation: letters, names for columns, and the digits shown."""

from dataclasses import dataclass

from gdviz.config.names import GREEK_SYMBOLS
from gdviz.config.settings import FigureSettings
from gdviz.data.dataset import Meaning
from gdviz.data.names import text_for


@dataclass(frozen=True)
class Symbols:
    """The letters are in mathtext."""

    parameter: str = r"\theta"
    rate: str = r"\eta"
    loss: str = "L"
    labels: tuple[str, ...] = ()
    """As COLUMN=TEXT."""
    digits: int | None = None

    @classmethod
    def of(cls, settings: FigureSettings) -> "Symbols":
        letters = map(settings.value, ("symbol", "rate_symbol", "loss_symbol"))
        parameter, rate, loss = (f"\\{name}" if name in GREEK_SYMBOLS else name for name in letters)
        return cls(parameter, rate, loss, settings.label, settings.digits)

    @property
    def has_own_loss_symbol(self) -> bool:
        return self.loss != Symbols.loss

    def label(self, column: Meaning) -> str | None:
        """The teacher's name for a column, or for one of its categories."""
        if column.value and (own := text_for(self.labels, f"{column.header}={column.value}")):
            return own
        others = [
            each
            for each in self.labels
            if not (column.value and each.count("=") > column.header.count("=") + 1)
        ]
        label = text_for(others, column.header, column.name)
        return f"{label}={column.value}" if label and column.value else label

    def name(self, column: Meaning, *, with_unit: bool = True) -> str:
        name = self.label(column) or (f"{column.name}={column.value}" if column.value else column.name)
        shows_unit = with_unit and column.unit and not column.value and not name.endswith((")", "]"))
        return f"{name} ({column.unit})" if shows_unit else name
