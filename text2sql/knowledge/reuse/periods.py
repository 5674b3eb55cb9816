"""Whether a query holds a time that its question does not explain."""

import calendar
import datetime as dt
import re

from sqlglot import exp

from text2sql.dates.calendar import DAY, DateRange, shift
from text2sql.language.english.names import TIME_WORDS
from text2sql.language.words import terms
from text2sql.sql.clauses import other_side

YEAR = re.compile(r"(?<!\d)(?:19[89]|20[0-9])\d(?:\d\d|\d{4})?(?!\d)|(?<!\d)[12]\d{9}(?:\d{3})?(?!\d)")
"""Also as in 202503 or 20250331, and as epoch seconds."""
CLOCK = re.compile(
    r"(?i)\b(?:current_date|current_timestamp|localtimestamp|sysdate|(?:now|today|curdate|getdate) ?\()|'now'"
)
MONTHS = {name.lower() for name in (*calendar.month_name, *calendar.month_abbr) if name}
PARTS_OF_A_DATE = (exp.TimeToStr, exp.Extract, exp.Quarter, exp.Month, exp.Week, exp.Day, exp.DayOfMonth, exp.DayOfYear)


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
    if isinstance(alias := literal.parent, exp.Alias) and literal.is_number:  # As in `15 AS days_left`.
        return not (TIME_WORDS | {"day"}).isdisjoint(terms(alias.alias))
    if compared is None or not re.fullmatch(r"\d+(-\d\d)?", text) or _recurs_in_any_period(compared):
        return False
    if compared.find(*PARTS_OF_A_DATE) or (
        isinstance(compared, exp.Column) and TIME_WORDS.intersection(terms(compared.name))
    ):
        return True
    if isinstance(literal.parent, exp.LTE | exp.LT) and compared.find(exp.Substring):  # The day, in a date as text.
        return True
    if not text.isdigit() or not isinstance(literal.parent, exp.EQ | exp.In) or compared.find(exp.AggFunc):
        return False
    near = [shift(verified_on, unit, step) for unit in ("week", "month") for step in (0, -1)] if verified_on else []
    return int(text) > 1 and any(int(text) in (day.month, day.isocalendar().week, (day.month + 2) // 3) for day in near)


def _recurs_in_any_period(part: exp.Expr) -> bool:
    """As the hour and the day of the week do."""
    found = part.find(exp.Extract, exp.TimeToStr)
    return found is not None and (found.text("format") or found.name.lower()) in ("dow", "isodow", "hour", "%w", "%H")


def _compared_with(literal: exp.Literal) -> exp.Expr | None:
    parent = literal.parent
    return parent.this if isinstance(parent, exp.In | exp.Between) else other_side(literal)
