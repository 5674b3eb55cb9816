"""One column, from a sample of its cells and from what a scan of the table adds."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from text2sql.db.result import to_text
from text2sql.knowledge.profile.formats import format_of
from text2sql.knowledge.profile.nested import inner_of
from text2sql.language.english.tables import NO_VALUE
from text2sql.sql.catalog import Column
from text2sql.sql.describe import literal
from text2sql.sql.probe import loosely
from text2sql.sql.profile import ColumnProfile, Texts

FEW_TEXTS = 30
FEW_NUMBERS = 10
COMMONEST = 4
MAX_SHOWN_LENGTH = 60
MAX_TEXT_LENGTH = 200
MAX_TEXTS = 20_000
MAX_SPELLINGS = 6
MAX_COMPARED = 2000
NO_NUMBER = (-1, -9, -99, -999, -9999, 999, 9999, 99999, 999999, 99991231)
NO_DAY = ("9999-", "2999-12-31", "2099-12-31", "0001-01-01", "0000-00-00", "1900-01-01", "1970-01-01", "1899-12-3")
SCALARS = (str, int, float, Decimal, dt.date, bool)


class ColumnReading:
    """What is known of a column so far. A scan of a table that is larger than its sample sets the attributes."""

    def __init__(self, column: Column, cells: Sequence[Any], is_whole: bool) -> None:
        present = [cell for cell in cells if cell is not None]
        self.column = column
        self.null_share = 1 - len(present) / len(cells) if cells else 0.0
        self.inner = inner_of([cell for cell in present if cell != ""])
        kinds = set(map(type, present))
        is_scalar = not self.inner and all(issubclass(kind, SCALARS) for kind in kinds)
        self.counts: Counter[Any] = Counter(present) if is_scalar else Counter()
        self.is_complete = is_whole and is_scalar
        """`counts` covers every row."""
        self.is_text = kinds == {str} and is_scalar
        self.has_range = bool(self.counts) and (kinds <= {int, float, Decimal} or kinds in ({dt.date}, {dt.datetime}))
        self.sentinels = _sentinels(self.counts)
        self.format = format_of(column.name, self._real_values())
        self.ends: tuple[Any, Any] | None = None

    @property
    def is_ordered(self) -> bool:
        """Its least and greatest value are worth finding."""
        return self.has_range or bool(self.format and self.format.is_ordered)

    @property
    def is_time(self) -> bool:
        return bool(self.format and self.format.day_of) or isinstance(next(iter(self.counts), None), dt.date)

    def take_counts(self, counts: Mapping[Any, int]) -> None:
        """Those of all rows."""
        self.counts, self.is_complete = Counter(counts), True
        self.sentinels = _sentinels(self.counts)
        self.format = format_of(self.column.name, self._real_values())

    def texts(self) -> Texts | None:
        if not self.is_text:
            return None
        short = {text: count for text, count in sorted(self.counts.items()) if len(text) <= MAX_TEXT_LENGTH}
        kept = dict(list(short.items())[:MAX_TEXTS])
        return Texts(counts=kept, is_complete=self.is_complete and len(kept) == len(short))

    def profile(self) -> ColumnProfile:
        real, total = self._real_values(), self.counts.total()
        ends = self.ends or ((min(real), max(real)) if real and self.is_ordered else None)
        days = self._days(ends or real)
        is_few = len(self.counts) <= (FEW_TEXTS if self.is_text else FEW_NUMBERS)
        ranked = sorted(self.counts, key=lambda value: (-self.counts[value], str(value)))
        shown = [value for value in (ranked if is_few else ranked[:COMMONEST]) if _can_be_shown(value)]
        return ColumnProfile(
            null_share=round(self.null_share, 4),
            low=_short(ends[0]) if ends else None,
            high=_short(ends[1]) if ends else None,
            values=tuple(map(as_literal, shown)),
            is_complete=self.is_complete and len(shown) == len(ranked),
            repeats=total >= 2 * len(self.counts),
            spellings=_spellings(ranked[:MAX_COMPARED]) if self.is_text else (),
            sentinels=tuple(
                (as_literal(value), round(self.counts[value] / total * (1 - self.null_share), 4))
                for value in self.sentinels
            ),
            format=self.format.name if self.format else "",
            first_day=min(days, default=None),
            last_day=max(days, default=None),
            inner=self.inner,
        )

    def _real_values(self) -> list[Any]:
        return [value for value in self.counts if value not in self.sentinels and value == value]  # NaN has no order.

    def _days(self, values: Sequence[Any]) -> list[dt.date]:
        days = []
        for value in values if self.is_time else ():
            if isinstance(value, dt.date):
                days.append(dt.date(value.year, value.month, value.day))
            elif self.format and self.format.day_of:
                with suppress(ValueError, OverflowError, TypeError):  # The format was found in a sample.
                    days.append(self.format.day_of(value))
        return days


def as_literal(value: Any) -> str:
    return literal(to_text(value)) if isinstance(value, str | dt.date) else to_text(value)


def _sentinels(counts: Mapping[Any, int]) -> list[Any]:
    """A number counts only if it lies apart from all the others: -1 among ages, but not among temperatures."""
    numbers = [value for value in counts if isinstance(value, int | float | Decimal) and not isinstance(value, bool)]
    others = [value for value in numbers if value not in NO_NUMBER and value == value]
    found: list[Any] = []
    if others:
        low, high = min(others), max(others)
        found += [value for value in numbers if value in NO_NUMBER and (value < 0 <= low or value > 4 * high > 0)]
        if 0 in counts and (real := [value for value in others if value]) and min(real) > 10**7:
            found.append(0)  # Among times.
    for value in counts:
        if isinstance(value, str | dt.date):
            text = str(value)
            if text.startswith(NO_DAY) or (len(text) < 9 and text.strip().lower() in NO_VALUE):
                found.append(value)
    # A day that may be real, such as a birthday in 1970, must also be common.
    common = max(2, sum(counts.values()) / 200)
    return sorted((value for value in found if not str(value).startswith("19") or counts[value] >= common), key=str)


def _spellings(texts: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    groups = defaultdict(list)
    for text in texts:
        if text.strip() and _can_be_shown(text):
            groups[loosely(text)].append(literal(text))
    return tuple(tuple(group) for group in groups.values() if len(group) > 1)[:MAX_SPELLINGS]


def _can_be_shown(value: Any) -> bool:
    return not isinstance(value, str) or (len(value) <= MAX_SHOWN_LENGTH and value.isprintable())


def _short(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) and abs(value) < 10**6 else to_text(value)[:MAX_SHOWN_LENGTH]
