"""Whether two models' losses on the same rows differ by more than chance."""

from gdviz.arrays import Array

_CONFIDENCE, _LEAST_RATIO = 0.9, 1.05


def is_clearly_lower(own: Array, other: Array, negligible: float) -> bool:
    """Each has a loss for every row. The mean must be lower by a twentieth, and pass one of two tests.

    A paired t-test sees a small, steady gain. An F-test sees a huge one that comes from a row or two.
    """
    from scipy.special import fdtri, stdtrit

    low, high, rows = own.mean(), other.mean(), len(own)
    if not high > _LEAST_RATIO * low + negligible:
        return False
    if high > fdtri(rows, rows, _CONFIDENCE) * low:
        return True
    return rows > 1 and bool(
        high - low > stdtrit(rows - 1, _CONFIDENCE) * (other - own).std(ddof=1) / rows**0.5
    )
