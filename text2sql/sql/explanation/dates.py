"""Days in words."""

import calendar
import datetime as dt
import re

from sqlglot import exp

MIDNIGHT = re.compile(r"(\d{4}-\d\d-\d\d)(?:[ T]00:00(?::00)?)?")


def day_in(node: exp.Expr) -> dt.date | None:
    """The day of a literal such as `DATE '2025-03-01'`."""
    while isinstance(node, exp.Cast):
        node = node.this
    found = MIDNIGHT.fullmatch(node.name) if node.is_string else None
    try:
        return dt.date.fromisoformat(found[1]) if found else None
    except ValueError:
        return None


def modified(moment: str, modifiers: list[str]) -> str:
    """For SQLite's `date('now', 'start of month', '-1 month')`. It is empty if a modifier has no words."""
    for one in map(str.lower, modifiers):
        if shift := re.fullmatch(r"([+-]?)(\d+ (?:minute|hour|day|month|year)s?)", one):
            moment = f"{shift[2]} {'before' if shift[1] == '-' else 'after'} {moment}"
        elif start := re.fullmatch("start of (day|month|year)", one):
            moment = f"the start of the {start[1]} of {moment}"
        elif weekday := re.fullmatch("weekday ([0-6])", one):
            moment = f"the first {calendar.day_name[int(weekday[1]) - 1]} on or after {moment}"
        elif one != "localtime":
            return ""
    return moment


def range_in_words(start: dt.date, end: dt.date) -> str:
    """`end` is the first day after it. Whole months get their names too: "in March 2025 (on or after ...)"."""
    bounds = f"on or after {start} and before {end}"
    if start.day != 1 or end.day != 1 or end <= start:
        return bounds
    last = end - dt.timedelta(1)
    first_month, last_month = calendar.month_name[start.month], calendar.month_name[last.month]
    if start.year != last.year:
        months = f"{first_month} {start.year} to {last_month} {last.year}"
    elif (start.month, last.month) == (1, 12):
        months = str(start.year)
    elif start.month == last.month:
        months = f"{first_month} {start.year}"
    else:
        months = f"{first_month} to {last_month} {start.year}"
    return f"in {months} ({bounds})"
