"""The query of a question that is asked again on a later day.

Question: Sales last month
In March: SELECT sum(total) AS sales_feb FROM orders WHERE day >= '2025-02-01' AND day < '2025-03-01'
In June:  SELECT sum(total) AS sales_may FROM orders WHERE day >= '2025-05-01' AND day < '2025-06-01'
"""

import datetime as dt
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from sqlglot import exp

from text2sql.dates.calendar import DAY, Calendar, DateRange, shift
from text2sql.dates.reader import read_dates
from text2sql.knowledge.reuse.bounds import (
    Bound,
    begins_a_longer_period,
    bounds_of,
    can_state,
    may_be_anothers,
    unit_of,
)
from text2sql.knowledge.reuse.day_counts import days_of, may_count_days
from text2sql.knowledge.reuse.labels import redate
from text2sql.knowledge.reuse.parameters import FAR_DAYS, Template, holds_a_time
from text2sql.knowledge.reuse.periods import spellings
from text2sql.knowledge.reuse.readings import Pair, Readings, holds
from text2sql.language.english.questions import ABOUT_A_CHANGE, ABOUT_WHO_CAME_BEFORE, LIKE_FOR_LIKE
from text2sql.language.words import terms


class _Move(NamedTuple):
    old: DateRange
    new: DateRange
    bounds: list[Bound]
    """Empty if the query does not state the old period."""


class Mover:
    """It uses up the template, whose query was written on the day `then`."""

    def __init__(self, template: Template, calendar: Calendar, then: dt.date, today: dt.date) -> None:
        self._template, self._calendar, self._then, self._today = template, calendar, then, today
        self._tree = template.binding.tree
        self._readings = Readings(self._tree, calendar, then, today)
        template.parameters = [one for one in template.parameters if one.column]
        self._question = f"{template.fixed_text} {template.example.evidence}"

    def moved(self) -> str | None:
        """None unless each time in the query follows from the question, or from the day."""
        old, new, far = (
            read_dates(self._question, day, self._calendar).ranges for day in (self._then, self._today, FAR_DAYS[0])
        )
        if old and old == far and all(one.end and one.end <= self._then for one in old):
            return self._template.example.sql
        if [one.text for one in old] != [one.text for one in new]:
            return None
        pairs = list(zip(old, new, strict=True))
        try:
            named = [self._as_stated(*self._readings.without_cut(*pair)) for pair in pairs]
            implied = [move for move in self._implied(named) if move.bounds]
        except (OverflowError, ValueError):  # The period before lies outside the calendar.
            return None
        texts = self._new_dates(named, implied, is_relative=old != far)
        before = self._tree.copy()
        if texts is None or not self._rewrite(texts, [*pairs, *(move[:2] for move in (*named, *implied))]):
            return None
        fixed = {text for period in old if period in far for text in spellings(period)}
        if holds_a_time(self._template, fixed) or self._may_be_cut_like_today(named):
            return None
        follows_the_day = texts or self._template.reads_clock
        if follows_the_day and any(
            may_count_days(self._template, *move[:2], self._then, self._today) for move in named
        ):
            return None
        return self._template.example.sql if before == self._tree else self._template.written(before)

    def _new_dates(self, named: list[_Move], implied: list[_Move], is_relative: bool) -> dict[int, str] | None:
        """By the id of each literal. None if a period that has moved is not in the query, or a date is unclear."""
        moves = [*named, *implied]
        texts = _new_texts(moves)
        if texts is None:
            return None
        todays = {key: text for key, text in self._todays() if key not in texts and is_relative}
        unstated = [move for move in named if not move.bounds and not _is_within(move.old, implied)]
        if any(map(self._has_moved, unstated)) and not (todays or self._template.reads_clock):
            return None
        others = [move.old for move in unstated]
        is_unclear = any(may_be_anothers(move.bounds, others) for move in moves if move.old != move.new)
        return None if is_unclear else texts | todays

    def _rewrite(self, texts: dict[int, str], pairs: list[Pair]) -> bool:
        """False if a label cannot follow."""
        for literal in self._tree.find_all(exp.Literal):
            if id(literal) in texts:
                literal.set("this", texts[id(literal)])
                self._template.accounted.append(literal)
        labels = redate(self._template, pairs) if pairs else []
        self._template.accounted += labels or []
        return labels is not None

    def _as_stated(self, old: DateRange, new: DateRange) -> _Move:
        """The first reading of the phrase that the query states."""
        moves = (self._move(*pair) for pair in self._readings.of(old, new))
        return next((move for move in moves if move.bounds), _Move(old, new, []))

    def _move(self, old: DateRange, new: DateRange) -> _Move:
        return _Move(old, new, bounds_of(old, self._tree))

    def _has_moved(self, move: _Move) -> bool:
        """Or it has ended, so that a query with no end now reads past it."""
        return move.old != move.new or holds(move.old, self._then) != holds(move.new, self._today)

    def _implied(self, named: list[_Move]) -> Iterator[_Move]:
        """All before a period; two in a row, read as one; and the earlier month of "growth last month"."""
        yield from (self._all_before(move) for move in named if move.old.start and move.old.end)
        for first, second in permutations(named, 2):
            if first.old.end and (first.old.end, first.new.end) == (second.old.start, second.new.start):
                yield self._as_stated(first.old.replace(end=second.old.end), first.new.replace(end=second.new.end))
        if len({(one.old.start, one.old.end) for one in named}) != 1 or not ABOUT_A_CHANGE.search(self._question):
            return
        old, new, _ = named[0]
        days = days_of(old, self._then)[0]
        if not unit_of(old) and days == days_of(new, self._today)[0]:
            yield self._move(_earlier(old, "day", days), _earlier(new, "day", days))
        for unit in {unit_of(old) or "year", "year"}:
            earlier = _earlier(old, unit), _earlier(new, unit)
            yield self._move(*earlier)
            if unit == unit_of(old) and not self._may_be_a_period_so_far(earlier[0]):
                yield self._as_stated(earlier[0].replace(end=old.end), earlier[1].replace(end=new.end))

    def _all_before(self, move: _Move) -> _Move:
        """On another column, `joined < '2026-03-01'` may be a fixed day, unless the question calls for it."""
        old, new, own = move
        before = self._move(old.replace(start=None, end=old.start), new.replace(start=None, end=new.start))
        columns = {bound.column for bound in own}
        is_any_column = not own or ABOUT_WHO_CAME_BEFORE.search(self._question)
        bounds = [one for one in before.bounds if (is_any_column or one.column in columns) and not one.ends_a_range]
        return before._replace(bounds=[] if begins_a_longer_period(old) else bounds)

    def _may_be_a_period_so_far(self, first: DateRange) -> bool:
        """January and February together may as well be the year so far, and April and May the quarter."""
        is_january = first.start is not None and first.start.month == 1
        return begins_a_longer_period(first) and (is_january or "quarter" in terms(self._question))

    def _may_be_cut_like_today(self, named: list[_Move]) -> bool:
        """On 29 March, "the same days last month" are all of February. They are not all of May on 10 June."""
        lasts = {shift(self._then, unit, -1) + DAY for unit in ("month", "quarter", "year")}
        ends_there = any(move.bounds and move.old.end in lasts and unit_of(move.old) for move in named)
        return ends_there and bool(LIKE_FOR_LIKE.search(self._question))

    def _todays(self) -> Iterator[tuple[int, str]]:
        """The literals that are the day itself, by id. A day that begins a month or a week may stand for that."""
        then = self._then
        begins_a_period = then.day == 1 or self._calendar.period("week", then).start == then
        for literal in self._tree.find_all(exp.Literal):
            if literal.name == str(then) and not begins_a_period:
                yield id(literal), str(self._today)
            elif literal.name == f"{then:%m-%d}" and isinstance(literal.parent, exp.LTE) and (then + DAY).day > 1:
                yield id(literal), f"{self._today:%m-%d}"


def _is_within(period: DateRange, moves: list[_Move]) -> bool:
    """Or the query picks all before it, as for "those who have not ordered in the last 90 days"."""
    start = period.start
    return start is not None and any(holds(old, start) or (old.start, old.end) == (None, start) for old, _, _ in moves)


def _earlier(period: DateRange, unit: str, count: int = 1) -> DateRange:
    start, end = (day and shift(day, unit, -count) for day in (period.start, period.end))
    return period.replace(start=start, end=end)


def _new_texts(moves: list[_Move]) -> dict[int, str] | None:
    """By the id of each literal. None if a new period cannot be stated so, or if two disagree about a literal."""
    texts: dict[int, str] = {}
    for old, new, bounds in moves:
        is_empty = bool(new.start and new.end and new.start >= new.end)
        if is_empty or not can_state(bounds, old, new):
            return None
        for bound in bounds:
            text = bound.text_for(new)
            if texts.setdefault(id(bound.literal), text) != text:
                return None
    return texts
