"""What the words of a question say about a change. They start an analysis, which then checks each of them."""

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from text2sql.dates.calendar import DateRange, shift
from text2sql.language import chinese, others
from text2sql.language.english import questions as english
from text2sql.source.view import View

Claim = Literal["fell", "rose", ""]


def _pattern(spaced: str, unspaced: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)\b(?:{spaced})\b|{unspaced}")


WHY = _pattern(f"{english.WHY}|{others.WHY}", chinese.WHY)
FELL = _pattern(f"{english.FELL}|{others.FELL}", chinese.FELL)
ROSE = _pattern(f"{english.ROSE}|{others.ROSE}", chinese.ROSE)
CHANGED = _pattern(english.CHANGED, chinese.CHANGED)
COMPARED = _pattern(english.COMPARED, chinese.COMPARED)
WEEK = dt.timedelta(7)


@dataclass(frozen=True)
class Said:
    claim: Claim
    periods: tuple[DateRange, ...]
    """The one that is asked about comes last."""
    rest: str
    """The other words, which name the number. Empty if a phrase about time could not be read."""


def asks_why(question: str) -> bool:
    """For a model that cannot say so itself."""
    opening = question.lstrip("¿ ")
    is_why = WHY.match(opening) or re.search(chinese.WHY, opening)
    return bool(is_why) and any(verb.search(question) for verb in (FELL, ROSE, CHANGED))


def read_question(question: str, today: dt.date, view: View) -> Said:
    found, rest = view.read_dates(question, today), " ".join(question.split())
    for period in found.ranges:
        rest = rest.replace(period.text, " ")
    periods = [part for period in found.ranges for part in _ends(period, today, view)]
    fell, rose = FELL.search(rest), ROSE.search(rest)
    claim: Claim = ""
    if bool(fell) != bool(rose):
        claim = "fell" if fell else "rose"
    if _is_about_the_earlier(question, found.ranges):
        claim = ""
    for words in (WHY, FELL, ROSE, CHANGED, *([COMPARED] if len(periods) > 1 else [])):
        rest = words.sub(" ", rest, count=1)
    return Said(claim, tuple(sorted(periods, key=lambda one: one.start or dt.date.min)), "" if found.unread else rest)


def _is_about_the_earlier(question: str, ranges: Sequence[DateRange]) -> bool:
    """As "higher in February than in March" is. It claims no rise."""
    if len(ranges) != 2 or not (ranges[0].start and ranges[1].start):
        return False
    between = question.partition(ranges[0].text)[2].partition(ranges[1].text)[0]
    return ranges[0].start < ranges[1].start and bool(COMPARED.search(between))


def period_before(start: dt.date, end: dt.date) -> DateRange:
    """Whole months go back by months, and so does a month, quarter or year to date."""
    months = (end.year - start.year) * 12 + end.month - start.month
    if start.day != 1 or (end.day != 1 and end - start == WEEK):
        return DateRange(text="", start=start - (end - start), end=start)
    if end.day != 1:
        months = next((size for size in (1, 3, 12) if months < size and (start.month - 1) % size == 0), months + 1)
    return DateRange(text="", start=shift(start, "month", -months), end=shift(end, "month", -months))


def _ends(period: DateRange, today: dt.date, view: View) -> list[DateRange]:
    """A fall "from February to March" compares two periods, and one "from 3 March to 9 March" is about one."""
    found = english.FROM_TO.fullmatch(period.text)
    ends = [one for half in found.groups() for one in view.read_dates(f"in {half}", today).ranges] if found else []
    lengths = [one.end - one.start for one in ends if one.start and one.end]
    if len(lengths) != 2 or min(lengths) < WEEK or not (period.start and period.end):
        return [period]
    # A half without a year may have been read in another one. The whole range has the right years.
    first, last = (round(length.days / 30.44) for length in lengths)
    first_end = shift(period.start, "month", first) if first else period.start + lengths[0]
    last_start = shift(period.end, "month", -last) if last else period.end - lengths[1]
    return [ends[0].replace(start=period.start, end=first_end), ends[1].replace(start=last_start, end=period.end)]
