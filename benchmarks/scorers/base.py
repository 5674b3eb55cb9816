from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice
from typing import ClassVar

from text2sql.db.result import Result, Row
from text2sql.source.view import View

from ..question import Question

MOST_CHOICES = 500
"""Of columns, to try for a result that has too many."""


class Scorer(ABC):
    """Judges queries for one question. Making it runs the gold query, and raises QueryError if that fails."""

    timeout: ClassVar[float] = 60
    gold: Result

    def __init__(self, question: Question, db: View) -> None:
        self.question = question
        self.db = db
        self.gold = self._gold()

    def _gold(self) -> Result:
        return self.db.query_as_asked(self.question.gold_sql, None, self.timeout)

    @abstractmethod
    def judge(self, sql: str) -> tuple[bool, Result]:
        """The verdict, and the rows read to reach it. Raises QueryError.

        Whole results are compared. Reading stops only where more rows could not make the query right.
        """

    def has_gold_columns(self, ours: Result) -> bool:
        """Whether a result from `judge` would be right without some of its columns."""
        wanted = len(self.gold.rows[0]) if self.gold.rows else len(self.gold.columns)
        if ours.truncated or not 0 < wanted < len(ours.columns):
            return False
        choices = islice(combinations(range(len(ours.columns)), wanted), MOST_CHOICES)
        return any(self._are_gold([tuple(row[i] for i in chosen) for row in ours.rows]) for chosen in choices)

    def _are_gold(self, rows: Sequence[Row]) -> bool:
        """For a rule that counts extra columns as a mistake."""
        return False

    def _distinct(self, sql: str, most: int, key: Callable[[Row], Row] = tuple) -> Result:
        """The distinct rows in order, marked as truncated if there are more than `most`."""
        rows: dict[Row, None] = {}
        with self.db.stream(sql, self.timeout) as (columns, fetch):
            batches: Iterator[list[Row]] = iter(lambda: fetch(10_000), [])
            for batch in batches:
                rows.update(dict.fromkeys(map(key, batch)))
                if len(rows) > most:
                    break
        return Result.model_construct(columns=columns, rows=tuple(rows), truncated=len(rows) > most)
