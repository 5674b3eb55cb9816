"""BIRD's execution accuracy: the sets of rows are equal, with the columns in the same order."""

from text2sql.db.result import Result

from .base import Scorer


class BirdScorer(Scorer):
    timeout = 30

    def judge(self, sql: str) -> tuple[bool, Result]:
        gold = set(self.gold.rows)
        ours = self._distinct(sql, len(gold))
        return set(ours.rows) == gold, ours
