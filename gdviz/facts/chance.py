"""Whether two models' losses on the same rows differ by more than chance."""

from gdviz.arrays import Array

_CONFIDENCE, _LEAST_RATIO = 0.9, 1.05
_CONFIDENCE_OF_A_SMALL_GAIN = 0.999


def is_clearly_lower(own: Array, other: Array, negligible: float) -> bool:
    """Each has a loss for every row. The mean must pass one of two tests.

    A paired t-test sees a steady gain, and must be far surer of one under a twentieth.
    An F-test sees a huge one that comes from a row or two.
    """
    from scipy.special import fdtri, stdtrit

    low, high, rows = own.mean(), other.mean(), len(own)
    if not high > 1.01 * low + negligible:
        return False
    is_small = high <= _LEAST_RATIO * low + negligible
    if not is_small and high > fdtri(rows, rows, _CONFIDENCE) * low:
        return True
    t = stdtrit(rows - 1, _CONFIDENCE_OF_A_SMALL_GAIN if is_small else _CONFIDENCE)
    return rows > 1 and bool(high - low > t * (other - own).std(ddof=1) / rows**0.5)
