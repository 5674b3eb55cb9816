"""A table read as if it had one current row for each thing, while the profile or dbt says otherwise.

Before: SELECT count(*) FROM members
After:  SELECT count(*) FROM members WHERE deleted_at IS NULL
"""

from collections.abc import Iterator

from sqlglot import exp

from text2sql.sql.catalog import Table
from text2sql.sql.clauses import aggregates
from text2sql.sql.profile import TableProfile
from text2sql.sql.query import Finding, Query

RETIRED = -0.5
"""The standing below which dbt has replaced a table."""


def table_kind(query: Query) -> Iterator[Finding]:
    for table in query.tables.values():
        for message in _doubts(query, table) if table.shows_facts else ():
            yield Finding(rule="table_kind", message=f"{table.name} {message}")


def _doubts(query: Query, table: Table) -> Iterator[str]:
    is_asked_for = table.name.lower() in query.asked.text.lower()
    remarks = [fact.text for fact in table.facts if fact.source == "dbt"]
    if remarks and table.standing < RETIRED and not is_asked_for:
        yield f"is marked in dbt as {remarks[0]}."
    elif (twin := query.probe.fresher_twin(table)) and twin.full_name not in query.tables and not is_asked_for:
        yield f"seems a stale copy of {twin.full_name}, which has newer or more rows."
    if profile := query.probe.profile(table):
        yield from _from_profile(query, table, profile)


def _from_profile(query: Query, table: Table, profile: TableProfile) -> Iterator[str]:
    def is_ignored(names: list[str]) -> bool:
        return bool(names) and not query.names & {name.lower() for name in names}

    if is_ignored(profile.deletion_marks):
        yield f"still holds its deleted rows, and the query does not test {' or '.join(profile.deletion_marks)}."
    times = [name for name, column in profile.columns.items() if column.first_day]
    if profile.validity_columns and is_ignored([*profile.validity_columns, *times]):
        yield f"has a row for each version of a thing, and the query does not test {profile.validity_columns[0]}."
    if not _adds_up_rows(query, table):
        return
    if profile.is_snapshot and is_ignored([profile.grain[-1]]):
        yield f"is a snapshot, and the query adds it up over every {profile.grain[-1]}."
    elif profile.has_duplicates and not query.tree.find(exp.Distinct, exp.Window) and len(query.selects) == 1:
        counts = f"{profile.rows:,} rows for {profile.distinct_keys:,} values of {profile.key}"
        yield f"has {counts}, and the query counts each row."


def _adds_up_rows(query: Query, table: Table) -> bool:
    return any(
        isinstance(total, exp.Sum | exp.Count) and not isinstance(total.this, exp.Distinct)
        for select, sources in query.selects
        if any(source.table is table for source in sources)
        for total in aggregates(select)
    )
