"""Spider's execution accuracy, with the quirks of its official script."""

import re
from collections.abc import Sequence

from text2sql.db.compare import equal_in_some_column_order
from text2sql.db.result import Result, Row
from text2sql.db.sqlite import SQLiteDatabase
from text2sql.errors import QueryError
from text2sql.sql.parse import one_line

from .base import Scorer

PIECE = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|\bdistinct\b|;.*""", re.IGNORECASE | re.DOTALL)


class _IgnoringBadText(SQLiteDatabase):
    @staticmethod
    def decode(text: bytes) -> str:
        return text.decode(errors="ignore")


class SpiderScorer(Scorer):
    def _gold(self) -> Result:
        own = self.db.source.database
        if not isinstance(own, SQLiteDatabase):
            raise QueryError("Spider is scored on its own SQLite files.")
        others = sorted(set(own.path.parent.glob("*.sqlite")) - {own.path})
        sql = _prepared(self.question.gold_sql)
        self._ordered = "order by" in sql.lower()
        self._suite = [(db, db.query(sql, None, self.timeout)) for db in map(_IgnoringBadText, [own.path, *others])]
        return self._suite[0][1]

    def judge(self, sql: str) -> tuple[bool, Result]:
        sql = _prepared((one_line(sql) if "\n" in sql else sql).strip().partition("\t")[0].replace("value", "1"))
        results = []
        for db, gold in self._suite:
            results.append(ours := db.query(sql, len(gold.rows), self.timeout))
            if ours.truncated or not _equal(gold.rows, ours.rows, self._ordered):
                return False, results[0]
        return True, results[0]

    def _are_gold(self, rows: Sequence[Row]) -> bool:
        return _equal(self.gold.rows, rows, self._ordered)


def _prepared(sql: str) -> str:
    """The first statement, without DISTINCT."""
    sql = sql.replace("> =", ">=").replace("< =", "<=").replace("! =", "!=")
    sql = PIECE.sub(lambda piece: "" if piece[0][0] in "dD;" else piece[0], sql)
    return re.sub(r"YEAR\s*\(\s*CURDATE\s*\(\s*\)\s*\)\s*", "2020", sql, flags=re.IGNORECASE)


def _equal(gold: Sequence[Row], ours: Sequence[Row], ordered: bool) -> bool:
    if not gold or len(gold) != len(ours):
        return len(gold) == len(ours)
    first, second = ([tuple(sorted(row, key=lambda c: f"{c}{type(c)}")) for row in rows] for rows in (gold, ours))
    passes_first_check = first == second if ordered else set(first) == set(second)
    return passes_first_check and equal_in_some_column_order(gold, ours, ordered)
