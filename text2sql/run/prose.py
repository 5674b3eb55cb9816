"""Checks the numbers in a model's prose against what is known."""

import datetime as dt
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations

from text2sql.db.result import Result, to_text

NUMBER = re.compile(r"(?<![A-Za-z_\d])\d+(?:[.,\u202f\u00a0']\d+)*")
DIGITS = re.compile(r"\d+(?:\.\d+)?")
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
SCALED = re.compile(r"\s?(?:%|％|[kKM]\b|(?i:percent|prozent|thousand|mi[lo]|billion|bn|tausend)|万|亿)")
SCALES = (100, 0.01, 1e-3, 1e-4, 1e-6, 1e-8, 1e-9)
MASK = "[?]"
MAX_DAYS = 12


class KnownNumbers:
    def __init__(self, texts: Iterable[str], results: Iterable[Result] = ()) -> None:
        results = list(results)
        cells = (to_text(cell, blobs=False) for result in results for row in result.rows for cell in row)
        own = "\n".join(texts)
        text = "\n".join([own, *cells])
        self._numbers = {0.0, 1.0, *map(float, DIGITS.findall(text)), *(len(result.rows) for result in results)}
        self._numbers |= {number for written in NUMBER.findall(own) for number, _ in _readings(written)}
        self._numbers |= set(_of_days(list(dict.fromkeys(ISO_DAY.findall(own)))[:MAX_DAYS]))

    def masked(self, prose: str) -> str:
        """With a mark in the place of each number that is not known. Rounding is allowed, and so is 25% for 0.25."""
        return NUMBER.sub(lambda found: found[0] if self._is_known(found) else MASK, prose)

    def _is_known(self, found: re.Match[str]) -> bool:
        scales = (1, *SCALES) if SCALED.match(found.string, found.end()) else (1,)
        parts = re.split(r"\D", found[0])
        is_a_date = len(parts) == 3 and len(parts[2]) == 4 and all(int(part) in self._numbers for part in parts)
        return is_a_date or any(
            abs(known * scale - number) <= 0.5001 / 10**decimals
            for number, decimals in _readings(found[0])
            for scale in scales
            for known in self._numbers
        )


def _readings(written: str) -> Iterator[tuple[float, int]]:
    """Its value and its decimals, with a point and with a comma as the decimal mark."""
    for mark in ".,":
        whole, _, fraction = written.partition(mark)
        groups = re.split(r"\D", whole)
        if all(len(group) == 3 for group in groups[1:]) and (fraction.isdigit() or not fraction):
            yield float(f"{''.join(groups)}.{fraction or 0}"), len(fraction)


def _of_days(written: list[str]) -> Iterator[float]:
    """What may be said of these days: the day before one, its quarter, and the time between two."""
    days = []
    for text in written:
        with suppress(ValueError, OverflowError):
            day = dt.date.fromisoformat(text)
            days += [day, day - dt.timedelta(1)]
    for day in days:
        yield from (day.year, day.month, day.day, (day.month + 2) // 3)
    for first, second in combinations(days, 2):
        span = abs((second - first).days)
        yield from (span, round(span / 7), round(span / 30.44), round(span / 365.25))
