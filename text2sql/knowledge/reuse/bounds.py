"""The literals by which a query states a range of days, and what they become for another range."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlglot import exp

from text2sql.dates.calendar import DAY, DateRange, shift
from text2sql.language.words import terms
from text2sql.sql.clauses import conjuncts, is_a_cast

AFTER_A_DAY = re.compile(r"(?:[ T](?:00:00(?::00)?|23:59:59[.\d]*))?")
DAY_FORMATS = ("%Y-%m-%d", "%Y%m%d")
MONTH_FORMATS = ("%Y-%m", "%Y%m")
WHOLE_FORMATS = {
    "year": ("%Y-%m-%d", "%Y"),
    "quarter": ("%Y-%m-%d",),
    "month": ("%Y-%m-%d", *MONTH_FORMATS),
    "day": DAY_FORMATS,
}
PARTS = {"year": (exp.Year, "%Y"), "quarter": (exp.Quarter, "%q"), "month": (exp.Month, "%m")}


@dataclass(frozen=True)
class Bound:
    """A literal that follows from a range."""

    literal: exp.Literal
    side: str
    """`start` or `end`; or `whole`, as in `strftime('%Y-%m', day) = '2025-03'`."""
    offset: int = 0
    """In days. It is -1 for the last day of the range."""
    format: str = "%Y-%m-%d"
    suffix: str = ""
    adds_unit: bool = False
    """The end is written as the start and one unit more, as in `DATE '2025-03-01' + INTERVAL '1 month'`."""

    @property
    def column(self) -> str:
        return _column_in(self.literal.find_ancestor(exp.Predicate))

    @property
    def ends_a_range(self) -> bool:
        """It stands beside a start for the same column."""
        test = self.literal.find_ancestor(exp.Predicate)
        condition: exp.Expr | None = test
        while condition and isinstance(condition.parent, exp.And):
            condition = condition.parent
        starts = (one for one in conjuncts(condition) if isinstance(one, exp.GT | exp.GTE | exp.Between))
        return self.column in map(_column_in, starts)

    def text_for(self, period: DateRange) -> str:
        day = period.end if self.side == "end" and not self.adds_unit else period.start
        assert day
        text = written(day + self.offset * DAY, self.format) + self.suffix
        return text.lstrip("0") if self.literal.is_number else text


def written(day: dt.date, format: str) -> str:
    """`%q` is the quarter."""
    return day.strftime(format.replace("%q", str((day.month + 2) // 3)))


def bounds_of(period: DateRange, tree: exp.Expr) -> list[Bound]:
    """Empty unless the query states each side that the range has."""
    found = [bound for literal in tree.find_all(exp.Literal) if (bound := _bound(literal, period))]
    wanted = {side for side, day in (("start", period.start), ("end", period.end)) if day}
    sides = Counter(bound.side for bound in found)
    if len(wanted) == 2 and sides["start"] > sides["end"] and begins_a_longer_period(period):
        return []
    by_column: dict[str, list[Bound]] = {}
    for bound in found:
        by_column.setdefault(bound.column, []).append(bound)
    # Beside a column that has the whole range, a lone side may be another date that happens to be the same.
    whole = [bound for own in by_column.values() if _states(own, wanted) for bound in own]
    return [*whole, *_parts(period, tree)] or (found if _states(found, wanted) else [])


def begins_a_longer_period(period: DateRange) -> bool:
    """The first of January may as well be the start of the year, and the first of April that of a quarter."""
    start, unit = period.start, unit_of(period)
    if start is None or start.day > 1 or unit == "year":
        return False
    return start.month == 1 or (start.month % 3 == 1 and unit != "quarter")


def _states(bounds: list[Bound], wanted: set[str]) -> bool:
    sides = {bound.side for bound in bounds}
    return sides - {"whole"} == wanted or sides == {"whole"}


def _column_in(test: exp.Expr | None) -> str:
    column = test and test.find(exp.Column)
    return column.name.lower() if column else ""


def may_be_anothers(bounds: Sequence[Bound], unstated: Sequence[DateRange]) -> bool:
    """In "Of those who joined in 2025, who ordered in January?", the first of January may be of either period."""
    return any(_bound(bound.literal, period) for bound in bounds for period in unstated)


def can_state(bounds: Sequence[Bound], old: DateRange, new: DateRange) -> bool:
    """`= '2025-03'` can only become another month, and `>= 202503` only a range of whole months."""
    if (old.start is None, old.end is None) != (new.start is None, new.end is None):
        return False
    if any(bound.side == "whole" or bound.adds_unit for bound in bounds):
        return unit_of(old) == unit_of(new)
    return _is_whole_months(new) or not any(bound.format in MONTH_FORMATS for bound in bounds)


def are_alike(old: DateRange, new: DateRange) -> bool:
    return (old.start, old.end) == (new.start, new.end) or (bool(unit_of(old)) and unit_of(old) == unit_of(new))


def unit_of(period: DateRange) -> str:
    """If it is one whole day, month, quarter or calendar year."""
    start = period.start
    if start is None:
        return ""
    begins = {"day": True, "month": start.day == 1, "quarter": start.day == start.month % 3 == 1}
    begins["year"] = start.day == start.month == 1
    return next((unit for unit, fits in begins.items() if fits and shift(start, unit, 1) == period.end), "")


def _is_whole_months(period: DateRange) -> bool:
    return all(day.day == 1 for day in (period.start, period.end) if day)


def _bound(literal: exp.Literal, period: DateRange) -> Bound | None:
    place = _unwrapped(literal)
    test, is_on_the_right = type(place.parent), place.arg_key == "expression"
    suffix = literal.name[10:]
    formats = (*DAY_FORMATS, *MONTH_FORMATS) if _is_whole_months(period) else DAY_FORMATS
    if test in (exp.EQ, exp.Like, exp.In) and place.arg_key != "this":
        ending = literal.name[len(literal.name.rstrip("-%")) :] if test is exp.Like else ""
        options = [Bound(literal, "whole", 0, form, ending) for form in WHOLE_FORMATS.get(unit_of(period), ())]
    elif not AFTER_A_DAY.fullmatch(suffix):
        return None
    elif place.arg_key == "low" or (test is exp.GTE and is_on_the_right):
        options = [Bound(literal, "start", 0, form, suffix) for form in formats if period.start]
    elif test is exp.GT and is_on_the_right:
        options = [Bound(literal, "start", -1, form, suffix) for form in DAY_FORMATS if period.start]
    elif place.arg_key == "high" or (test in (exp.LT, exp.LTE) and is_on_the_right):
        offset = 0 if test is exp.LT else -1
        options = [Bound(literal, "end", offset, form, suffix) for form in formats if period.end]
    elif _ends_one_unit_later(place, unit_of(period)):
        options = [Bound(literal, "end", suffix=suffix, adds_unit=True)]
    else:
        return None
    return next((bound for bound in options if bound.text_for(period) == literal.name), None)


def _ends_one_unit_later(start: exp.Expr, unit: str) -> bool:
    end = start.parent
    if not isinstance(end, exp.Add | exp.DateAdd) or not isinstance(end.parent, exp.LT) or end.arg_key == "this":
        return False
    step = end.expression if isinstance(end, exp.Add) else end
    return bool(unit) and (end.expression.name, step.text("unit").lower()) == ("1", unit)


def _parts(period: DateRange, tree: exp.Expr) -> Iterator[Bound]:
    """Of a month or a quarter, as in `year(day) = 2025 AND month(day) = 3`."""
    unit = unit_of(period)
    if unit not in ("month", "quarter"):
        return
    for condition in tree.find_all(exp.And):
        if not isinstance(condition.parent, exp.And):
            tests = conjuncts(condition)
            years, others = ([one for test in tests if (one := _part(test, part, period))] for part in ("year", unit))
            if len(years) == len(others) == 1:
                yield from (*years, *others)


def _part(test: exp.Expr, part: str, period: DateRange) -> Bound | None:
    if not isinstance(test, exp.EQ) or not isinstance(literal := test.expression, exp.Literal):
        return None
    function, format = PARTS[part]
    left = test.this.this if isinstance(test.this, exp.Cast) else test.this
    if isinstance(left, exp.TimeToStr):
        is_that_part = left.text("format") == format
    elif literal.is_string:
        return None  # '11' does not tell whether March is '3' or '03'.
    elif isinstance(left, exp.Column | exp.Extract):
        is_that_part = terms(left.name) in ([part], [part, "number"])
    else:
        is_that_part = isinstance(left, function)
    bound = Bound(literal, "whole", format=format)
    return bound if is_that_part and bound.text_for(period) == literal.name else None


def _unwrapped(literal: exp.Literal) -> exp.Expr:
    """With the cast around it, as in `DATE '2025-03-01'`."""
    parent = literal.parent
    return parent if parent and is_a_cast(parent) else literal
