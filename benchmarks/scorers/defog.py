"""Defog's rule: some variant of the gold query gives some of the prediction's columns."""

import re
import sys
from collections.abc import Iterator
from itertools import combinations, product

from text2sql.db.compare import same_rows
from text2sql.db.result import Result, Row, to_text
from text2sql.errors import QueryError

from .base import Scorer

ASKS_FOR_ORDER = re.compile(r"\b(order|sort|arrange)\b", re.IGNORECASE)


class DefogScorer(Scorer):
    def _gold(self) -> Result:
        self._golds, errors = [], []
        for sql in variants(self.question.gold_sql):
            try:
                self._golds.append(self._distinct(sql, sys.maxsize, _hashable))
            except QueryError as error:
                errors.append(error)
        if not self._golds:
            raise errors[0] if errors else QueryError("The gold query is empty.")
        return self._golds[0]

    def judge(self, sql: str) -> tuple[bool, Result]:
        ordered = self.question.difficulty == "order_by" or bool(ASKS_FOR_ORDER.search(self.question.text))
        ours = self._distinct(sql, max(len(gold.rows) for gold in self._golds), _hashable)
        return not ours.truncated and any(_holds(ours, gold, ordered) for gold in self._golds), ours


def variants(gold: str) -> Iterator[str]:
    """`{a, b}` stands for each non-empty subset of its columns, and `{}` for the same subset again."""
    for sql in re.findall(r"(?:'[^']*'|[^;])+", gold):
        if choice := re.search(r"\{([^{}]+)\}", sql):
            columns = choice[1].split(",")
            for size in range(1, len(columns) + 1):
                for subset in map(",".join, combinations(columns, size)):
                    yield sql.replace(choice[0], subset).replace("{}", subset)
        elif sql.strip():
            yield sql


def _holds(ours: Result, gold: Result, ordered: bool) -> bool:
    def cut(result: Result, *indexes: int) -> list[Row]:
        return [tuple(row[index] for index in indexes) for row in result.rows]

    options = [
        [index for index in range(len(ours.columns)) if same_rows(cut(gold, wanted), cut(ours, index))]
        for wanted in range(len(gold.columns))
    ]
    picks = (pick for pick in product(*options) if len(set(pick)) == len(pick))
    return any(same_rows(gold.rows, cut(ours, *pick), ordered) for pick in picks)


def _hashable(row: Row) -> Row:
    return tuple(to_text(cell) if isinstance(cell, list | dict) else cell for cell in row)
