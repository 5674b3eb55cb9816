"""Puts the profile's facts on the tables that a prompt is to show."""

import datetime as dt
import statistics
import time
from collections.abc import Sequence

from text2sql.db.reader import DataReader
from text2sql.knowledge.profile.copies import fresher_twin, twins
from text2sql.knowledge.profile.facts import join_facts, last_day_of, with_profile
from text2sql.knowledge.profile.profile import Profile
from text2sql.sql.catalog import Fact, Table

SECONDS_A_QUERY = 1.0
STALE = -0.8


def with_facts(db: DataReader, tables: Sequence[Table], seconds_for_joins: float) -> list[Table]:
    """From what has been read of them. Their joins are read now if need be."""
    profile, catalog = Profile.of(db), db.catalog
    found = {table.full_name: profile.table(table) for table in tables}
    ends = [day for one in found.values() if one and (day := last_day_of(one))]
    latest: dt.date | None = statistics.median_high(ends) if len(ends) > 2 else None
    deadline, shown = time.monotonic() + seconds_for_joins, []
    for table in tables:
        if own := found[table.full_name]:
            table = _with_joins(with_profile(table, own, latest), db, profile, deadline)
            if fresher := fresher_twin(table, db.cached(catalog, twins).get(table.full_name, []), profile):
                fact = Fact(source="profile", text=f"seems a stale copy of {fresher.full_name}")
                table = table.replace(facts=(*table.facts, fact), standing=STALE)
        shown.append(table)
    return shown


def _with_joins(table: Table, db: DataReader, profile: Profile, deadline: float) -> Table:
    columns = {column.name: column for column in table.columns}
    for key in table.foreign_keys:
        parent, column = db.catalog.table(key.table), columns.get(key.columns[0])
        if parent and column and len(key.columns) == 1:
            seconds = min(deadline - time.monotonic(), SECONDS_A_QUERY)
            if join := profile.join(db, table, column.name, parent, key.references[0], seconds):
                facts = join_facts(f"{parent.name}.{key.references[0]}", join)
                columns[column.name] = column.replace(facts=(*column.facts, *facts))
    return table.replace(columns=tuple(columns.values()))
