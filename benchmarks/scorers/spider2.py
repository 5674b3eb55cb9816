"""Spider 2.0's rule: each gold column that counts equals some column of the prediction."""

import math
from collections.abc import Sequence
from typing import Any

from text2sql.db.result import Result, to_text
from text2sql.errors import QueryError

from ..question import GoldResult
from .base import Scorer

TOLERANCE = 0.01
# The official script passes both results through CSV files and pandas, which reads these as missing.
MISSING = frozenset(["", "NULL", "null", "None", "NaN", "nan", "NA", "N/A", "n/a", "<NA>", "#N/A"])

Column = list[Any]


class Spider2Scorer(Scorer):
    def _gold(self) -> Result:
        if not self.question.gold_results:
            raise QueryError("The question has no gold result.")
        return self.question.gold_results[0].result

    def judge(self, sql: str) -> tuple[bool, Result]:
        golds = self.question.gold_results
        ours = self.db.query_as_asked(sql, max(len(gold.result.rows) for gold in golds), self.timeout)
        columns = _columns(ours)
        return not ours.truncated and any(_matches(gold, columns) for gold in golds), ours


def _matches(gold: GoldResult, ours: list[Column]) -> bool:
    columns = _columns(gold.result)
    counted = [column for index, column in enumerate(columns) if index in (gold.columns_that_count or [index])]
    return all(any(_same(column, other, gold.ordered) for other in ours) for column in counted)


def _columns(result: Result) -> list[Column]:
    return [_typed([row[index] for row in result.rows]) for index in range(len(result.columns))]


def _typed(cells: Sequence[Any]) -> Column:
    texts = ["" if cell is None else to_text(cell) for cell in cells]
    try:
        return [0.0 if text in MISSING else float(text) for text in texts]
    except ValueError:
        return [0.0 if text in MISSING else text for text in texts]


def _same(first: Column, second: Column, ordered: bool) -> bool:
    if not ordered:
        first, second = sorted(first, key=str), sorted(second, key=str)
    return len(first) == len(second) and all(
        math.isclose(a, b, abs_tol=TOLERANCE) if isinstance(a, float) and isinstance(b, float) else a == b
        for a, b in zip(first, second, strict=True)
    )
