"""Rows that nearly every past query on the table leaves out.

Before: SELECT count(*) FROM riders
After:  SELECT count(*) FROM riders WHERE kind <> 'staff'
"""

from collections.abc import Iterator

from sqlglot import exp, parse_one

from text2sql.language.words import search_terms
from text2sql.sql.bind import Source
from text2sql.sql.catalog import Fact
from text2sql.sql.clauses import filters, joins, own, rows_of
from text2sql.sql.query import Finding, Query


def usual_filter(query: Query) -> Iterator[Finding]:
    for select, sources in query.selects:
        for source in sources:
            for fact in source.table.facts if source.table and source.table.shows_facts else ():
                if fact.sql and not fact.name and (evidence := _evidence(query, select, source, fact)):
                    assert source.table
                    yield Finding(rule="usual_filter", message=f"{source.table.name}: {fact.text}. {evidence}")


def _evidence(query: Query, select: exp.Select, source: Source, fact: Fact) -> str | None:
    assert source.table
    usual = parse_one(fact.sql, dialect=query.dialect)
    columns = own(usual, exp.Column)
    is_mentioned = all(column.name.lower() in query.names for column in columns)
    if any(column.table != source.table.name for column in columns):
        return None  # It is on a table that past queries join, and this one may have no need of.
    if is_mentioned and not _may_contradict(query, select, usual):
        return None
    for column in columns:
        column.set("table", source.column(column.name).args.get("table"))
    counts = exp.Count(this=exp.Star()), exp.Count(this=exp.case().when(usual, "1"))
    is_outer = any(join.side for join in joins(select))
    found = query.rows(exp.select(*counts).from_(source.node.copy()) if is_outer else rows_of(select, *counts))
    if found is None:
        return None if is_mentioned else "This query does not."
    rows, kept = found[0]
    if kept == rows or (is_mentioned and kept):
        return None
    return f"This query reads {rows:,} rows, and {rows - kept:,} of them fail that filter."


def _may_contradict(query: Query, select: exp.Select, usual: exp.Expr) -> bool:
    """It tests the same column for the opposite, and the question gives no reason for that."""
    if set(search_terms(query.asked.text)) & set(search_terms(" ".join(one.name for one in usual.walk()))):
        return False
    names = {column.name.lower() for column in own(usual, exp.Column)}
    tests = [test for test in filters(select) if names & {column.name.lower() for column in own(test, exp.Column)}]
    texts = {one.name for one in usual.find_all(exp.Literal)}
    is_negative = isinstance(usual, exp.NEQ | exp.Not)
    return any(
        is_negative != isinstance(test, exp.NEQ | exp.Not) and texts & {one.name for one in test.find_all(exp.Literal)}
        for test in tests
    )
