"""The machinery that each language's rules share: a rule is a pattern, and a function from its match to days."""

import datetime as dt
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from text2sql.dates.calendar import DAY, Calendar, Span, shift

YEARS_TO_LOOK_BACK = 8
"""Enough to find a 29th of February."""


@dataclass(frozen=True)
class Context:
    calendar: Calendar
    today: dt.date
    anchor: dt.date
    """A phrase without a year means its latest time that starts no later than this."""
    is_expected: bool = False
    """The words around say that a date stands here, so "may" or "2024" needs no other sign."""

    def latest(self, make: Callable[[int], Span]) -> Span:
        """`make` gets a year."""
        for year in range(self.anchor.year + 1, self.anchor.year - YEARS_TO_LOOK_BACK, -1):
            try:
                if (span := make(year)).start <= self.anchor:
                    return replace(span, floats=True)
            except ValueError:
                continue
        raise ValueError("no such day")

    def year(self, number: int) -> Span:
        return self.calendar.period("year", dt.date(number, 1, 1))

    def full_year(self, number: int) -> int:
        """Two digits mean a year no more than fifteen ahead."""
        if number >= 100:
            return number
        return 2000 + number if 2000 + number <= self.today.year + 15 else 1900 + number


Action = Callable[[re.Match[str], Context], Span | None]
"""Gives None if the words are no date here. Raises ValueError if they name a day that does not exist."""


class Grammar:
    def __init__(self, **words: str) -> None:
        """A pattern names one of `words` as `<name>`."""
        self._words: Mapping[str, str] = words
        self._rules: list[tuple[str, Action]] = []

    def pattern(self, text: str) -> re.Pattern[str]:
        text = re.sub(r"(?<!\?P)<(\w+)>", lambda name: f"(?:{self._words[name[1]]})", text)
        return re.compile(text, re.IGNORECASE)

    def rule(self, *patterns: str) -> Callable[[Action], Action]:
        def register(action: Action) -> Action:
            self._rules += [(pattern, action) for pattern in patterns]
            return action

        return register

    def matches(self, text: str, position: int) -> Iterator[tuple[re.Match[str], Action]]:
        """The longest first."""
        found = [(match, action) for pattern, action in self._compiled if (match := pattern.match(text, position))]
        return iter(sorted(found, key=lambda pair: -pair[0].end()))

    @cached_property
    def _compiled(self) -> list[tuple[re.Pattern[str], Action]]:
        """On first use, since it is slow and most plans read no dates."""
        return [(self.pattern(pattern), action) for pattern, action in self._rules]


def a_period_earlier(span: Span, unit: str, count: int = 1) -> Span:
    start, end = shift(span.start, unit, -count), shift(span.end - DAY, unit, -count) + DAY
    return Span(start, shift(span.end, unit, -count) if span.end.day == 1 and unit != "week" else end, span.unit)


def the_period_before(span: Span) -> Span:
    return Span(shift(span.start, span.unit, -1) if span.unit else span.start - (span.end - span.start), span.start)
