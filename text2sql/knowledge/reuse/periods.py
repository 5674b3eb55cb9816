"""Where a query states a range of days, and whether it holds a time that its question does not explain."""

import calendar
import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from text2sql.dates.calendar import DAY, DateRange, shift
from text2sql.language.english.names import TIME_WORDS
from text2sql.language.words import terms
from text2sql.sql.clauses import other_side

AFTER_A_DAY = re.compile(r"(?:[ T](?:00:00(?::00)?|23:59:59[.\d]*))?")
YEAR = re.compile(r"(?<!\d)(?:19[89]|20[0-9])\d(?:\d\d|\d{4})?(?!\d)|(?<!\d)[12]\d{9}(?:\d{3})?(?!\d)")
"""Also as in 202503 or 20250331, and as epoch seconds."""
CLOCK = re.compile(
    r"(?i)\b(?:current_date|current_timestamp|localtimestamp|sysdate|(?:now|today|curdate|getdate) ?\()|'now'"
)
MONTHS = {name.lower() for name in (*calendar.month_name, *calendar.month_abbr) if name}
WHOLE_FORMATS = {
    "year": ("%Y-%m-%d", "%Y"),
    "quarter": ("%Y-%m-%d",),
    "month": ("%Y-%m-%d", "%Y-%m"),
    "day": ("%Y-%m-%d",),
}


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

    def text_for(self, period: DateRange) -> str:
        day = period.end if self.side == "end" else period.start
        assert day
        return f"{day + self.offset * DAY:{self.format}}{self.suffix}"


def bounds_of(period: DateRange, tree: exp.Expr) -> list[Bound]:
    """Empty unless the query states each side that the range has."""
    found = [bound for literal in tree.find_all(exp.Literal) if (bound := _bound(literal, period))]
    sides = {bound.side for bound in found}
    wanted = {side for side, day in (("start", period.start), ("end", period.end)) if day}
    return found if sides - {"whole"} == wanted or sides == {"whole"} else []


def can_move(bounds: Sequence[Bound], old: DateRange, new: DateRange) -> bool:
    """`= '2025-03'` can only become another month, and a year that is split by the month's number only another year."""
    has_same_sides = (old.start is None, old.end is None) == (new.start is None, new.end is None)
    if not has_same_sides or (old.start, old.end) == (new.start, new.end):
        return has_same_sides
    is_like = bool(_unit(old)) and _unit(old) == _unit(new)
    return is_like or not (
        any(bound.side == "whole" for bound in bounds) or _reads_part_of_year(bounds[0].literal.root())
    )


def _reads_part_of_year(tree: exp.Expr) -> bool:
    """A month's or a week's number comes round again in a longer period."""
    formats = (node.text("format") for node in tree.find_all(exp.TimeToStr, exp.ToChar))
    parts = tree.find(exp.Extract, exp.Month, exp.Quarter, exp.Week, exp.Day, exp.Substring, exp.Anonymous)
    return parts is not None or any("y" not in text.lower() for text in formats)


def spellings(period: DateRange) -> set[str]:
    """The ways in which a query may write the parts of its first and last days."""
    days = [day for day in (period.start, period.end, period.end and period.end - DAY) if day]
    found = {f"{day:{form}}" for day in days for form in ("%Y-%m-%d", "%Y-%m", "%Y", "%Y%m", "%Y%m%d", "%m", "%B")}
    return found | {text.lstrip("0") for text in found}


def may_be_a_time(literal: exp.Literal, verified_on: dt.date | None) -> bool:
    """It looks like one, is compared with one, or is the number of a month, week or quarter around that day."""
    text, compared = literal.name, _compared_with(literal)
    if literal.arg_key in ("format", "unit") or (literal.is_string and "%" in text and not YEAR.search(text)):
        return False
    if (YEAR.search(text) and text != "2000") or text.lower() in MONTHS or re.fullmatch(r"(?i)[qh][1-4]", text):
        return True
    if compared is None or not text.isdigit():
        return False
    if compared.find(exp.TimeToStr, exp.Extract, exp.Month, exp.Quarter, exp.Week) or (
        isinstance(compared, exp.Column) and TIME_WORDS.intersection(terms(compared.name))
    ):
        return True
    near = [shift(verified_on, unit, step) for unit in ("week", "month") for step in (0, -1)] if verified_on else []
    return int(text) > 1 and any(int(text) in (day.month, day.isocalendar().week, (day.month + 2) // 3) for day in near)


def _bound(literal: exp.Literal, period: DateRange) -> Bound | None:
    place = _unwrapped(literal)
    test, is_on_the_right = type(place.parent), place.arg_key == "expression"
    suffix = literal.name[10:]
    if test in (exp.EQ, exp.Like, exp.In) and place.arg_key != "this":
        ending = literal.name[len(literal.name.rstrip("-%")) :] if test is exp.Like else ""
        options = [Bound(literal, "whole", 0, form, ending) for form in WHOLE_FORMATS.get(_unit(period), ())]
    elif not AFTER_A_DAY.fullmatch(suffix):
        return None
    elif place.arg_key == "low" or (test is exp.GTE and is_on_the_right):
        options = [Bound(literal, "start", 0, suffix=suffix)] if period.start else []
    elif place.arg_key == "high" or (test in (exp.LT, exp.LTE) and is_on_the_right):
        options = [Bound(literal, "end", 0 if test is exp.LT else -1, suffix=suffix)] if period.end else []
    else:
        return None
    return next((bound for bound in options if bound.text_for(period) == literal.name), None)


def _unit(period: DateRange) -> str:
    """If it is one whole day, month, quarter or calendar year."""
    start = period.start
    if start is None:
        return ""
    begins = {"day": True, "month": start.day == 1, "quarter": start.day == start.month % 3 == 1}
    begins["year"] = start.day == start.month == 1
    return next((unit for unit, fits in begins.items() if fits and shift(start, unit, 1) == period.end), "")


def _unwrapped(literal: exp.Literal) -> exp.Expr:
    """With the cast around it, as in `DATE '2025-03-01'`."""
    parent = literal.parent
    is_plain_date = isinstance(parent, exp.Date) and len(list(parent.iter_expressions())) == 1
    return parent if parent and (isinstance(parent, exp.Cast) or is_plain_date) else literal


def _compared_with(literal: exp.Literal) -> exp.Expr | None:
    parent = literal.parent
    return parent.this if isinstance(parent, exp.In | exp.Between) else other_side(literal)
