"""DuckDB's client counts a month as 30 days, and gives `infinity` as the year 9999. Extra columns tell the truth."""

from typing import Any

import duckdb

from text2sql.db.durations import interval
from text2sql.db.result import Row

INSTANTS = ("DATE", "TIMESTAMP")
INTERVAL_PARTS = """CASE WHEN year({0}) <> 0 OR month({0}) <> 0 THEN [12 * year({0}) + month({0}), day({0}),
    3600000000 * hour({0}) + 60000000 * minute({0}) + microsecond({0})] END"""
INFINITE = "CASE WHEN isinf({0}) THEN CAST({0} AS VARCHAR) END"


class ExactTimes:
    """A cursor."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, query: str, types: list[Any], names: list[str]) -> None:
        self.description = [(name,) for name in names]
        kinds = {place: str(kind) for place, kind in enumerate(types) if _is_a_time(str(kind))}
        extra = [(INTERVAL_PARTS if kind == "INTERVAL" else INFINITE).format(f"#{n + 1}") for n, kind in kinds.items()]
        self._places = list(kinds)
        items = [f"#{n + 1}" for n in range(len(types))] + extra
        self._cursor = connection.execute(f"SELECT {', '.join(items)} FROM (\n{query}\n)")  # It keeps their order.

    @staticmethod
    def is_needed(relation: duckdb.DuckDBPyRelation) -> bool:
        return any(_is_a_time(str(kind)) for kind in relation.types)

    def fetchmany(self, size: int, /) -> list[Row]:
        return list(map(self._corrected, self._cursor.fetchmany(size)))

    def _corrected(self, row: Row) -> Row:
        own, truths = row[: len(self.description)], row[len(self.description) :]
        if not any(truths):
            return own
        cells: list[Any] = list(own)
        for place, truth in zip(self._places, truths, strict=True):
            if truth:
                cells[place] = truth if isinstance(truth, str) else interval(*truth)
        return tuple(cells)


def _is_a_time(kind: str) -> bool:
    return kind == "INTERVAL" or (kind.startswith(INSTANTS) and not kind.endswith("]"))
