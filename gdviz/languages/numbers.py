"""Numbers as they are printed on screen."""

import math
import re
import sys
from dataclasses import dataclass

from gdviz.optim.digits import decimals_shown
from gdviz.phrases import superscript

_LONGEST_PLAIN = 9


def power_of_ten(exponent: int) -> str:
    return "10" + superscript(exponent)


def _localized(text: str, mark: str, *, grouped: bool = True) -> str:
    """Beside a decimal comma thousands are split by a space, which no country takes for a decimal mark."""
    whole, point, decimals = text.replace("-", "−").partition(".")
    if grouped:
        whole = re.sub(r"(?<=\d)(?=(\d{3})+$)", "," if mark == "." else "\N{NARROW NO-BREAK SPACE}", whole)
    return whole + (mark if point else "") + decimals


def count(value: int, mark: str) -> str:
    return _localized(str(value), mark)


def _scientific(value: float, digits: int, mark: str, *, trim: bool) -> str:
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if trim and "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    factor = "" if trim and mantissa == "1" else _localized(mantissa, mark) + "×"
    return factor + power_of_ten(int(exponent))


def brief(value: float, mark: str, digits: int = 4, *, grouped: bool = True) -> str:
    """A lone number, with no trailing zeros: 0.1, 22.43, 2.963×10⁻⁷."""
    if value == 0:
        return "0"
    if not 1e-4 <= abs(value) < 1e6:
        return _scientific(value, digits, mark, trim=True)
    text = f"{value:.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"
    return _localized(text.rstrip("0").rstrip(".") if "." in text else text, mark, grouped=grouped)


@dataclass(frozen=True)
class NumberFormat:
    """The format of a number that changes: its decimals are fixed, so that its digits stay put in motion."""

    decimals: int
    digits: int
    mark: str
    never_zero: bool = False
    """Whether a number too small for its decimals is written as a power of ten."""
    noise: float = 0.0
    """The size up to which a number is only the rounding error of a zero."""
    drops_decimals: bool = False
    """Whether a number far larger than the format was made for is written with fewer decimals."""

    @classmethod
    def around(cls, size: float, digits: int, mark: str) -> "NumberFormat":
        """Enough decimals to show `digits` digits of a number of this size."""
        return cls(decimals_shown(size, digits), digits, mark)

    def __call__(self, value: float) -> str:
        if value == sys.float_info.max:  # It stands for an overflow.
            return "∞"
        value = value if abs(value) > self.noise else 0.0
        decimals = min(self.decimals, 12)
        if self.drops_decimals and 1 <= abs(value) < math.inf:
            decimals = min(decimals, max(4 - len(str(int(abs(value)))), 0))
        text = f"{value:z.{decimals}f}"
        if "." in text and abs(value - float(text)) <= 1e-12 * abs(value):  # Only a number at rest is round.
            text = text.rstrip("0").rstrip(".")
        if 0.01 <= abs(value) < 1e5 and len(text.lstrip("-")) > _LONGEST_PLAIN:  # Fewer decimals, not ×10⁰.
            text = f"{value:.{_LONGEST_PLAIN - 1 - len(str(int(abs(value))))}f}"
        if (
            abs(value) >= (1e9 if self.never_zero else 1e7)
            or len(text.lstrip("-")) > _LONGEST_PLAIN
            or (self.never_zero and value and not float(text))
        ):
            if not value:
                return "0"
            digits = self.digits if float(text) or not self.never_zero else 2
            return _scientific(value, digits, self.mark, trim=False)
        return _localized(text, self.mark)


def tick_labels(values: list[float], mark: str) -> list[str]:
    """Labels with the fewest digits that still give each value."""
    spacing = values[1] - values[0] if len(values) > 1 else abs(values[0]) or 1.0
    may_be_years = all(1000 <= value < 2500 for value in values)

    def label(value: float) -> str:
        if abs(value) < spacing * 1e-6:
            return "0"
        if spacing < 1e6 <= abs(value) < 1e7 and spacing >= 1:  # Its neighbours have no power of ten.
            return count(round(value), mark)
        digits = next((n for n in range(1, 17) if abs(float(f"{value:.{n}g}") - value) < spacing / 1000), 17)
        return brief(value, mark, digits, grouped=not may_be_years)

    return [label(value) for value in values]
