"""Whether a part of a change is more than day-to-day variation.

For each day we take how far a member is from its usual share of that day, and compare the two periods by Welch's test.
Days are the units, since rows are not independent: the lines of one order share its region.
"""

import datetime as dt
import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist, fmean, variance

MIN_DAYS = 5

Days = Mapping[dt.date, tuple[float, float]]
"""The amount and the base of each day."""


def chance_of_shift(earlier: Sequence[float], later: Sequence[float], direction: float) -> float | None:
    """That the mean moves so far in this direction by chance. None if the days are too few to tell."""
    if min(len(earlier), len(later)) < MIN_DAYS:
        return None
    shift = math.copysign(1, direction) * (fmean(later) - fmean(earlier))
    spreads = [(variance(days) / len(days), len(days) - 1) for days in (earlier, later)]
    spread = sum(one for one, _ in spreads)
    if not spread:
        return 0.0 if shift > 0 else 1.0
    freedom = 1 / sum((one / spread) ** 2 / count for one, count in spreads)
    # Wallace's approximation of Student's t by a normal deviate.
    deviate = (8 * freedom + 1) / (8 * freedom + 3) * math.sqrt(freedom * math.log1p(shift**2 / spread / freedom))
    return NormalDist().cdf(-math.copysign(deviate, shift))


def beyond_share(own: Days, whole: Days, position: int) -> dict[dt.date, float]:
    """A member's amount (position 0) or base (1) on each day, less its usual share of that day's."""
    total = sum(day[position] for day in whole.values())
    share = sum(day[position] for day in own.values()) / total if total else 0.0
    return {day: own.get(day, (0, 0))[position] - share * sums[position] for day, sums in whole.items()}


def beyond_rate(own: Days) -> Days:
    """A member's amount on each day, less what its base would give at its usual ratio."""
    base = sum(day[1] for day in own.values())
    usual = sum(day[0] for day in own.values()) / base if base else 0.0
    return {day: (amount - usual * size, size) for day, (amount, size) in own.items()}
