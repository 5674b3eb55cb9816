"""Fits a question to an example's wording, and writes the example's query for it."""

import datetime as dt
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from heapq import nlargest
from itertools import islice

from text2sql.dates.calendar import Calendar, DateRange
from text2sql.dates.reader import read_dates
from text2sql.db.reader import DataReader
from text2sql.errors import QueryError
from text2sql.knowledge.examples import Example, Examples, question_key
from text2sql.knowledge.reuse.bounds import are_alike, can_state
from text2sql.knowledge.reuse.grain import suits_any_period
from text2sql.knowledge.reuse.labels import relabel
from text2sql.knowledge.reuse.parameters import LETTER, Parameter, Template, template_of, wording
from text2sql.knowledge.values import MAX_LENGTH, value_index
from text2sql.language.english.common import STOPWORDS
from text2sql.language.english.dates import BEFORE_A_PHRASE
from text2sql.language.words import words
from text2sql.sql.catalog import Catalog
from text2sql.sql.describe import exact, literal, standard
from text2sql.sql.parse import fingerprint

EXAMPLES_TRIED = 20
TEMPLATES_KEPT = 256
MAX_SPLITS = 50
SECONDS_A_VALUE = 5.0
INSIDE_A_WORD = re.compile(f"(?<={LETTER})(?={LETTER})")

Argument = str | DateRange


@dataclass(frozen=True)
class Reused:
    example: Example
    sql: str
    dates: tuple[DateRange, ...]
    has_other_values: bool
    """The query may hold a filter that suits only the example's own, so its result needs a look."""


def _templates(catalog: Catalog) -> Callable[[Example, Calendar, dt.date], Template | None]:
    @lru_cache(TEMPLATES_KEPT)
    def template(example: Example, calendar: Calendar, today: dt.date) -> Template | None:
        return template_of(example, catalog, calendar, today)

    return template


class Reuser:
    def __init__(self, db: DataReader, calendar: Calendar, today: dt.date) -> None:
        self._db, self._calendar, self._today = db, calendar, today

    def answer(self, question: str, evidence: str, examples: Examples) -> Reused | None:
        """An example of this very question decides. Others must agree on the query."""
        key = question_key(question, evidence)
        own = [example for example in examples if example.key == key]
        said = set(words(question))
        near = own or nlargest(EXAMPLES_TRIED, examples, key=lambda one: _likeness(said, set(words(one.question))))
        found = [
            one for example in near if example.key[1] == key[1] for one in self._fitted(example, wording(question))
        ]
        return found[0] if len({fingerprint(one.sql, self._db.dialect) for one in found}) == 1 else None

    def serves_later(self, example: Example) -> bool:
        """Whether it answers its own question on other days than the one on which it was verified."""
        template = self._template(example)
        return bool(template and not template.is_dated and not template.lacks_period)

    def _template(self, example: Example) -> Template | None:
        """Questions share it, so it must not be changed."""
        return self._db.cached(self._db.catalog, _templates)(example, self._calendar, self._today)

    def _fitted(self, example: Example, text: str) -> Iterator[Reused]:
        template = self._template(example)
        if template is None or template.lacks_period:
            return
        if template.is_dated and example.verified_on != self._today:
            return
        if template.reads_clock and template.periods and self._today != self._calendar.today():
            return
        for pieces in islice(_splits(template, text), MAX_SPLITS):
            arguments = self._arguments(template, pieces, text)
            # Filling changes the tree, so each split gets its own.
            if (
                arguments is not None
                and (fresh := template_of(example, self._db.catalog, self._calendar, self._today))
                and (reused := _filled(fresh, pieces, arguments))
            ):
                yield reused

    def _arguments(self, template: Template, pieces: Sequence[str], text: str) -> list[Argument] | None:
        """What each piece stands for, or None if one of them is in doubt."""
        pairs = list(zip(template.parameters, pieces, strict=True))
        periods = {one.start: self._period(one, piece, template) for one, piece in pairs if one.period}
        if None in periods.values():  # They are settled first, since that needs no query.
            return None
        arguments: list[Argument] = []
        for parameter, piece in pairs:
            if parameter.column:
                argument: Argument | None = self._value(parameter, piece)
                text = text.replace(piece, "\0")
            else:
                argument = periods.get(parameter.start) or (piece if re.fullmatch(r"[1-9][0-9]{0,11}", piece) else None)
            if argument is None:
                return None
            arguments.append(argument)
        # A piece may read otherwise among its neighbours, as the 2025 of "orders over 2025" does.
        in_place = read_dates(text, self._today, self._calendar).ranges
        days = {(one.start, one.end) for one in in_place}
        is_as_read = all((one.start, one.end) in days for one in arguments if isinstance(one, DateRange))
        return arguments if is_as_read and len(in_place) == len(template.periods) else None

    def _period(self, parameter: Parameter, piece: str, template: Template) -> DateRange | None:
        found = read_dates(piece, self._today, self._calendar)
        if len(found.ranges) != 1 or found.unread or not parameter.period:
            return None
        period = found.ranges[0]
        is_all_of_it = re.fullmatch(BEFORE_A_PHRASE + re.escape(period.text), piece, re.IGNORECASE)
        may_be_a_name = period.text != parameter.period.text and self._holders(
            re.sub(BEFORE_A_PHRASE, "", piece, count=1)
        )
        if not is_all_of_it or may_be_a_name or not can_state(parameter.bounds, parameter.period, period):
            return None
        fits = are_alike(parameter.period, period) or suits_any_period(parameter, template, self._db)
        return period if fits else None

    def _value(self, parameter: Parameter, piece: str) -> str | None:
        """The one stored spelling of the piece in that column, unless the piece may mean something else."""
        own = parameter.literals[0].name
        if piece.casefold() == own.casefold():
            return own
        assert parameter.column
        table, column = parameter.column
        is_common = all(word in STOPWORDS for word in words(piece))
        is_a_date = any(
            words(one.text) == words(piece) for one in read_dates(piece, self._today, self._calendar).ranges
        )
        if is_common or is_a_date or self._holders(piece) - self._holders(own) - {(table.full_name, column.name)}:
            return None
        test = f"lower(trim(CAST({exact(column)} AS TEXT))) = lower({literal(piece)})"
        sql = standard(f"SELECT DISTINCT {exact(column)} FROM {exact(table)} WHERE {test}", self._db.dialect)
        try:
            rows = self._db.query(sql, 2, SECONDS_A_VALUE).rows
        except QueryError:
            return None
        return rows[0][0] if len(rows) == 1 and isinstance(rows[0][0], str) else None

    def _holders(self, text: str) -> set[tuple[str, str]]:
        """The columns that are known to hold it, among those that linking has read."""
        found = value_index(self._db, ()).search(text, 50, loose=True)
        return {(one.table, one.column) for one in found if words(one.value) == words(text)}


def _likeness(first: set[str], second: set[str]) -> float:
    return len(first & second) / (len(first | second) or 1)


def _splits(template: Template, text: str, done: int = 0, at: int = 0) -> Iterator[tuple[str, ...]]:
    """The ways to cut `text` into the example's fixed words and a piece for each parameter."""
    parameters = template.parameters
    is_last = done == len(parameters)
    fixed = template.text[parameters[done - 1].end if done else 0 : None if is_last else parameters[done].start]
    start = at + len(fixed)
    if text[at:start].casefold() != fixed.casefold():
        return
    if is_last:
        if start == len(text):
            yield ()
        return
    for end in range(start + 1, min(start + MAX_LENGTH, len(text)) + 1):
        if not INSIDE_A_WORD.match(text, end) and not INSIDE_A_WORD.match(text, start):
            yield from ((text[start:end], *rest) for rest in _splits(template, text, done + 1, end))


def _filled(template: Template, pieces: Sequence[str], arguments: Sequence[Argument]) -> Reused | None:
    tree, example = template.binding.tree, template.example
    before, may_depend = tree.copy(), template.has_unexplained_number()
    has_moved = has_other_values = False
    for parameter, argument in zip(template.parameters, arguments, strict=True):
        texts = [bound.text_for(argument) for bound in parameter.bounds] if isinstance(argument, DateRange) else []
        for node, text in zip(parameter.literals, texts or [str(argument)] * len(parameter.literals), strict=True):
            if node.name != text and (node.is_string or float(node.name) != float(text)):
                node.set("this", text)
                has_moved, has_other_values = has_moved or bool(texts), has_other_values or not texts
    if not relabel(template, pieces, arguments):
        return None
    dates = tuple(one for one in arguments if isinstance(one, DateRange))
    if not (has_moved or has_other_values):
        return Reused(example, example.sql, dates, False)
    if may_depend or (has_moved and (template.is_dated or template.reads_clock)):
        return None
    sql = template.written(before)
    return Reused(example, sql, dates, has_other_values) if sql else None
