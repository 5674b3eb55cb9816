import math
from collections.abc import Sequence

Z_95 = 1.959964


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """The 95% interval of an accuracy. Unlike the normal one, it holds for few questions and near 0 or 1."""
    if not total:
        return 0.0, 1.0
    middle = (right + Z_95**2 / 2) / (total + Z_95**2)
    half = Z_95 * math.sqrt(right * (total - right) / total + Z_95**2 / 4) / (total + Z_95**2)
    return round(max(middle - half, 0.0), 4), round(min(middle + half, 1.0), 4)


def mcnemar(won: int, lost: int) -> float:
    """The exact two-sided p-value: how often two equally good systems would split their differences so unevenly."""
    tail = sum(math.comb(won + lost, count) for count in range(min(won, lost) + 1))
    return min(1.0, float(2 * tail / 2 ** (won + lost)))


def percentile(values: Sequence[float], share: float) -> float | None:
    if not values:
        return None
    ordered, place = sorted(values), (len(values) - 1) * share
    low, high = ordered[math.floor(place)], ordered[math.ceil(place)]
    return round(low + (high - low) * (place % 1), 3)
