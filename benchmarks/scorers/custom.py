"""The rule for users' own sets: rows stay aligned, columns may come in any order, and fractions have a
tolerance. Row order counts only if the gold query orders its result."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from text2sql.db.compare import same_rows
from text2sql.db.result import Result, Row, to_text
from text2sql.sql.parse import is_ordered

from .base import Scorer

NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d{1,3})?")


class CustomScorer(Scorer):
    def _gold(self) -> Result:
        return self.question.gold_results[0].result if self.question.gold_results else super()._gold()

    def judge(self, sql: str) -> tuple[bool, Result]:
        ours = self.db.query_as_asked(sql, len(self.gold.rows), self.timeout)
        return not ours.truncated and self._are_gold(ours.rows), ours

    def _are_gold(self, rows: Sequence[Row]) -> bool:
        ordered = is_ordered(self.question.gold_sql, self.db.dialect)
        read = _as_written if self.question.gold_results else list
        return same_rows(read(self.gold.rows), read(rows), ordered)


def _as_written(rows: Sequence[Row]) -> list[Row]:
    """A gold result in a file has lost its types, so ours loses them too."""
    return [tuple(map(_cell, row)) for row in rows]


def _cell(cell: Any) -> Any:
    text = "" if cell is None else to_text(cell)
    return Decimal(text) if NUMBER.fullmatch(text) else text
