"""BIRD's execution accuracy: the sets of rows are equal, with the columns in the same order."""

from collections.abc import Sequence

from text2sql.db.result import Result, Row

from .base import Scorer


class BirdScorer(Scorer):
    timeout = 30

    def judge(self, sql: str) -> tuple[bool, Result]:
        ours = self._distinct(sql, len(set(self.gold.rows)))
        return self._are_gold(ours.rows), ours

    def _are_gold(self, rows: Sequence[Row]) -> bool:
        return set(rows) == set(self.gold.rows)
