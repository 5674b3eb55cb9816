"""Makes the two databases, and runs each query on both."""

import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import duckdb

from text2sql.db.result import Result
from text2sql.errors import QueryError
from text2sql.source.source import open_source
from text2sql.source.view import View

from .data import MARK, RIGHTS, script
from .queries import Queries


class Comparison(NamedTuple):
    counts: Counter[str]
    """`the same`, `refused`, `other rows` and `marks shown`, which add up to all. `invalid` ones were drawn again."""
    faults: list[str]


def make_file(path: Path, only_permitted: bool) -> Path:
    if path.suffix == ".duckdb":
        with closing(duckdb.connect(str(path))) as duck:
            duck.execute(script(only_permitted))
    else:
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(script(only_permitted))
    return path


def compare(whole: str | Path, permitted: str | Path, count: int, seed: int) -> Comparison:
    """Each of the `count` queries is different, and runs on the copy. Any failure under the rule is a refusal."""
    ruled, copy = View(open_source(whole), rights=RIGHTS), View(open_source(permitted))
    queries, seen = Queries(ruled.dialect, seed), set()
    counts, faults = Counter({"the same": 0, "refused": 0, "other rows": 0, "marks shown": 0}), []
    with ruled.kept_open(), copy.kept_open():
        while counts.total() - counts["invalid"] < count:
            if (sql := queries.next()) in seen:
                continue
            seen.add(sql)
            wanted, got = _outcome(copy, sql), _outcome(ruled, sql)
            if MARK in str(got if isinstance(got, QueryError) else (got.columns, got.rows)):
                verdict = "marks shown"
            elif isinstance(wanted, QueryError):
                verdict = "invalid"
            elif isinstance(got, QueryError):
                verdict = "refused"
            else:
                verdict = (
                    "the same" if Counter(map(repr, got.rows)) == Counter(map(repr, wanted.rows)) else "other rows"
                )
            counts[verdict] += 1
            if verdict not in ("the same", "invalid"):
                faults.append(f"{verdict}: {sql}" + (f"\n  {got}" if isinstance(got, QueryError) else ""))
    return Comparison(counts, faults)


def _outcome(view: View, sql: str) -> Result | QueryError:
    try:
        return view.query_as_asked(sql, None)
    except QueryError as error:
        return error
