"""Whether a query for one kind of period also holds for another. One for a month's targets does not, for a week."""

import datetime as dt
import re
from collections.abc import Sequence

from sqlglot import exp

from text2sql.db.reader import DataReader
from text2sql.errors import QueryError
from text2sql.knowledge.reuse.bounds import Bound
from text2sql.language.english.names import PER_PERIOD
from text2sql.language.words import words
from text2sql.sql.bind import Binding
from text2sql.sql.describe import exact, standard

DAYS_READ = 40
SECONDS = 5.0


def suits_any_period(bounds: Sequence[Bound], binding: Binding, db: DataReader) -> bool:
    """It picks single days of a stored column, and does nothing by the month or the week but group."""
    tree = binding.tree
    conditions = (on for join in tree.find_all(exp.Join) if (on := join.args.get("on")))
    matches_periods = any(on.find(exp.DateTrunc, exp.TimestampTrunc, exp.TimeToStr, exp.Date) for on in conditions)
    is_named_for_one = any(PER_PERIOD.intersection(words(one.name)) for one in tree.find_all(exp.Identifier))
    if matches_periods or is_named_for_one or _reads_part_of_year(tree):
        return False
    tests = [test for bound in bounds if (test := bound.literal.find_ancestor(exp.Predicate))]
    if any(test.find(exp.DateTrunc, exp.TimestampTrunc) for test in tests):
        return False
    found = [one for test in tests for one in binding.references if one.node is test.find(exp.Column)]
    columns = {(exact(one.table), exact(one.column)) for one in found if one.table and one.column}
    return all(one.column for one in found) and bool(columns) and all(_has_single_days(*one, db) for one in columns)


def _reads_part_of_year(tree: exp.Expr) -> bool:
    """A month's or a week's number comes round again in a longer period."""
    formats = (node.text("format") for node in tree.find_all(exp.TimeToStr, exp.ToChar))
    parts = tree.find(exp.Extract, exp.Month, exp.Quarter, exp.Week, exp.Day, exp.Substring, exp.Anonymous)
    return parts is not None or any("y" not in text.lower() for text in formats)


def _has_single_days(table: str, column: str, db: DataReader) -> bool:
    """And not just the first or the last day of each month, or one day of each week."""
    sql = standard(f"SELECT DISTINCT {column} FROM {table} LIMIT {DAYS_READ}", db.dialect)
    try:
        rows = db.query(sql, DAYS_READ, SECONDS).rows
        days = [dt.date.fromisoformat(re.sub(r"\D", "", str(cell))[:8]) for (cell,) in rows if cell is not None]
    except (QueryError, ValueError):
        return False
    return len({day.weekday() for day in days}) > 1 and any(1 < day.day < 28 for day in days)
