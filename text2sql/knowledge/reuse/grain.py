"""Whether a query for one kind of period also holds for another. One for a month's targets does not, for a week."""

import datetime as dt
import re

from sqlglot import exp

from text2sql.db.reader import DataReader
from text2sql.errors import QueryError
from text2sql.knowledge.reuse.bounds import unit_of
from text2sql.knowledge.reuse.parameters import Parameter, Template
from text2sql.language.english.names import PER_PERIOD
from text2sql.language.words import terms
from text2sql.sql.clauses import conjuncts
from text2sql.sql.describe import exact, standard

DAYS_READ = 40
SECONDS = 5.0


def suits_any_period(parameter: Parameter, template: Template, db: DataReader) -> bool:
    """It adds up single days of a stored column in one step, and does nothing by the month or the week but group."""
    binding, tree = template.binding, template.binding.tree
    if parameter.period and unit_of(parameter.period) == "day":  # A day's balances do not add up to a month's.
        return False
    names = " ".join([template.fixed_text, *(one.name for one in tree.find_all(exp.Identifier))])
    if PER_PERIOD.intersection(terms(names)) or _reads_part_of_year(tree) or not _is_one_step_over_keys(tree):
        return False
    tests = [test for bound in parameter.bounds if (test := bound.literal.find_ancestor(exp.Predicate))]
    if any(test.find(exp.DateTrunc, exp.TimestampTrunc) for test in tests):
        return False
    found = [one for test in tests for one in binding.references if one.node is test.find(exp.Column)]
    columns = {(exact(one.table), exact(one.column)) for one in found if one.table and one.column}
    return all(one.column for one in found) and bool(columns) and all(_has_single_days(*one, db) for one in columns)


def _is_one_step_over_keys(tree: exp.Expr) -> bool:
    """A subquery, or a join on anything but equal columns, may match rows by the month."""
    tests = (test for join in tree.find_all(exp.Join) for test in conjuncts(join.args.get("on")))
    dates = (exp.DateTrunc, exp.TimestampTrunc, exp.TimeToStr, exp.Date)
    joins_by_keys = all(isinstance(test, exp.EQ) and not test.find(*dates) for test in tests)
    return joins_by_keys and len(list(tree.find_all(exp.Select))) == 1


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
