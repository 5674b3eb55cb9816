from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import ClassVar

from text2sql.db.result import Result, Row
from text2sql.source.view import View

from ..question import Question


class Scorer(ABC):
    """Judges queries for one question. Making it runs the gold query, and raises QueryError if that fails."""

    timeout: ClassVar[float] = 60
    gold: Result

    def __init__(self, question: Question, db: View) -> None:
        self.question = question
        self.db = db
        self.gold = self._gold()

    def _gold(self) -> Result:
        return self.db.query(self.question.gold_sql, None, self.timeout)

    @abstractmethod
    def judge(self, sql: str) -> tuple[bool, Result]:
        """The verdict, and the rows read to reach it. Raises QueryError.

        Whole results are compared. Reading stops only where more rows could not make the query right.
        """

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
