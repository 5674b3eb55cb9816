"""Times and numbers in columns whose type does not say so. A format is named only if every value has it."""

import datetime as dt
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Any

from text2sql.language.english.tables import IS_KEY, IS_TIME

DAYS = ("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%y", "%m/%d/%y")
NAMED_DAYS = ("%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%b %d, %Y", "%b %d %Y", "%d %B %Y", "%B %d, %Y", "%Y%m%d", "%Y-%m")
PATTERNS = (*(day + time for day in DAYS for time in ("", " %H:%M:%S", " %H:%M")), *NAMED_DAYS)
ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
LIKE_A_DATE = re.compile(r"(?=.{6,30}$)(\d{1,4}[-/. ]|\d{8}$|[A-Za-z]{3,9} \d)")
EPOCHS = {"seconds": 1, "milliseconds": 10**3, "microseconds": 10**6, "nanoseconds": 10**9}
PLAUSIBLE_SECONDS = range(631_152_000, 2_208_988_800)
"""From 1990 to 2040."""
NUMBERS = {
    "numbers as text": r"-?(0|[1-9]\d*)(\.\d+)?",
    "numbers as text, with commas between thousands": r"-?\d{1,3}(,\d{3})*(\.\d+)?",
    "numbers as text, with a decimal comma": r"-?(\d+|\d{1,3}([. ]\d{3})+)(,\d+)?",
    "numbers as text, with a currency sign or %": r"-?[$€£¥]? ?-?\d[\d,.]* ?[%$€£¥]?",
}
MOST_PARSED = 400


@dataclass(frozen=True)
class Format:
    name: str
    day_of: Callable[[Any], dt.date] | None = None
    is_ordered: bool = False
    """The least value is the earliest."""


def format_of(column: str, values: Collection[Any]) -> Format | None:
    """`values` are distinct, and hold neither NULL nor a sentinel."""
    if not values:
        return None
    if all(isinstance(value, str) for value in values):
        return _date_text(values) or _number_text(values)
    if all(type(value) in (int, float) for value in values) and (IS_TIME.search(column) or not IS_KEY.search(column)):
        return _date_number(column, values)
    return None


def _date_text(texts: Collection[str]) -> Format | None:
    if all(map(ISO.fullmatch, texts)):
        day_of = _parser(lambda text: dt.date.fromisoformat(text[:10]), texts)
        return Format("ISO 8601 text", day_of, is_ordered=True) if day_of else None
    if not all(map(LIKE_A_DATE.match, texts)):
        return None
    some = sorted(texts)[:: max(len(texts) // MOST_PARSED, 1)]
    fitting = [pattern for pattern in PATTERNS if _parser(partial(_day_in, pattern), some)]
    if not fitting:
        return None
    if len(fitting) > 1 and len({tuple(_day_in(pattern, text) for text in some) for pattern in fitting}) > 1:
        return Format(f"dates as text, either {' or '.join(fitting)}")
    return Format(f"dates as text in {fitting[0]}", partial(_day_in, fitting[0]), fitting[0].startswith("%Y"))


def _number_text(texts: Collection[str]) -> Format | None:
    if all(text.isdigit() for text in texts) and any(len(text) > 1 and text[0] == "0" for text in texts):
        return None  # Codes, such as 01234.
    for name, pattern in NUMBERS.items():
        if all(re.fullmatch(pattern, text.strip()) for text in texts):
            return Format(name)
    return None


def _date_number(column: str, numbers: Collection[float]) -> Format | None:
    low, high = min(numbers), max(numbers)
    if 19_000_101 <= low <= high <= 21_001_231:
        day_of = _parser(lambda number: _day_in("%Y%m%d", str(number)), sorted(numbers)[:MOST_PARSED])
        return Format("dates as numbers, YYYYMMDD", day_of, is_ordered=True) if day_of else None
    for unit, scale in EPOCHS.items():
        if all(PLAUSIBLE_SECONDS.start <= end / scale < PLAUSIBLE_SECONDS.stop for end in (low, high)):
            if not IS_TIME.search(column):
                return Format(f"may be Unix epoch {unit}")
            return Format(f"Unix epoch {unit}", partial(_day_of_epoch, scale), is_ordered=True)
    return None


def _parser(day_of: Callable[[Any], dt.date], values: Collection[Any]) -> Callable[[Any], dt.date] | None:
    """`day_of`, if it reads all of these."""
    try:
        for value in values:
            day_of(value)
    except ValueError:
        return None
    return day_of


def _day_in(pattern: str, text: str) -> dt.date:
    return dt.datetime.strptime(text, pattern).date()


def _day_of_epoch(scale: int, number: float) -> dt.date:
    return dt.date(1970, 1, 1) + dt.timedelta(seconds=number / scale)
