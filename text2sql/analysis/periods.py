"""The two periods to compare, cut to the same days if the data does not cover the later one."""

import datetime as dt
from collections.abc import Sequence
from itertools import pairwise

from text2sql.analysis.change import CannotAnalyse, Period
from text2sql.analysis.question import period_before
from text2sql.dates.calendar import DAY, Calendar, DateRange, shift
from text2sql.language.english.common import counted

LONGER_THAN_USUAL = 1.5
UNLIKE = 1.25
EARLIEST = dt.date(1900, 1, 1)
NAME_THEM = 'Name one period, or two to compare, as in "in March, compared with February".'
STEPS = (range(7, 8), range(28, 32), range(89, 93))
"""In days, of data that has one date for each week, month or quarter."""


def choose_periods(named: Sequence[DateRange], today: dt.date, calendar: Calendar) -> tuple[Period, Period]:
    """The earlier one and the later one. Raises CannotAnalyse."""
    if len(named) > 2 or any(one.start is None or one.start < EARLIEST for one in named):
        raise CannotAnalyse(NAME_THEM)
    periods = sorted(
        (Period(start=one.start, end=one.end or today) for one in named if one.start), key=lambda p: p.start
    )
    if not periods:
        month = calendar.period("month", today, -1)
        periods = [Period(start=month.start, end=month.end)]
    if len(periods) == 1:
        before = period_before(periods[0].start, periods[0].end)
        assert before.start and before.end
        periods.insert(0, Period(start=before.start, end=before.end))
    earlier, later = periods
    if earlier.end > later.start or min(earlier.days, later.days) < 1:
        raise CannotAnalyse(f"The periods {earlier} and {later} overlap, or one is empty, so they cannot be compared.")
    return _of_like_length(earlier, later, today), later


def _of_like_length(earlier: Period, later: Period, today: dt.date) -> Period:
    """March "compared with last year" is compared with last year's March."""
    if max(earlier.days, later.days) <= UNLIKE * min(earlier.days, later.days):
        return earlier
    year_before = Period(start=shift(later.start, "year", -1), end=shift(later.end, "year", -1))
    if earlier.start <= year_before.start and year_before.end <= earlier.end:
        return year_before
    if earlier.days > later.days and later.end >= today:
        return earlier.replace(end=earlier.start + (later.end - later.start))
    raise CannotAnalyse(f"The periods {earlier} and {later} differ too much in length. {NAME_THEM}")


def covered(
    earlier: Period, later: Period, days: Sequence[dt.date], today: dt.date
) -> tuple[Period, Period, list[str]]:
    """`days` have any data at all, in order, up to some time after the later period. Raises CannotAnalyse."""
    first, second = ([day for day in days if one.start <= day < one.end] for one in (earlier, later))
    if not first or not second:
        raise CannotAnalyse(f"There is no data for {later if first else earlier}, so there is nothing to compare.")
    usual_gap = max((after - day for day, after in pairwise([*first, earlier.end])), default=DAY)
    remarks = []
    end = min(later.end, today)
    if days[-1] < end and end - days[-1] > LONGER_THAN_USUAL * usual_gap:
        end = days[-1] + DAY
    if end <= later.start:
        raise CannotAnalyse(f"No day of {later} is over yet.")
    is_stepped = any(all((after - day).days in step for day, after in pairwise(days)) for step in STEPS)
    count = sum(day < end for day in second)
    if is_stepped and end < later.end and 0 < count < len(first):
        remarks.append(f"{later} has data for only {counted(count, 'date')}, so as many of each period are compared.")
        earlier, later = earlier.replace(end=first[count]), later.replace(end=min(end, second[count - 1] + DAY))
    elif is_stepped:
        if len(first) != len(second):
            remarks.append(f"The periods have data for {len(first)} and {len(second)} dates.")
    elif end < later.end:
        reason = "is not over" if end == today else f"has data only up to {days[-1]}"
        length = min(end - later.start, earlier.end - earlier.start)
        remarks.append(
            f"{later} {reason}, so only the first {counted(length.days, 'day')} of each period are compared."
        )
        earlier, later = (Period(start=one.start, end=one.start + length) for one in (earlier, later))
    if days[0] == first[0] and first[0] - earlier.start > LONGER_THAN_USUAL * usual_gap:
        remarks.append(f"The data begins only on {first[0]}, so the earlier period is not whole.")
    missing = later.days - sum(day < later.end for day in second)
    if missing and usual_gap == DAY and first[0] == earlier.start:
        remarks.append(f"The later period has {counted(missing, 'day')} with no data, and the earlier one none.")
    return earlier, later, remarks
