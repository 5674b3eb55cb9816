"""Keys that are not declared: a name suggests one, and the data must bear it out."""

import time
from collections.abc import Iterator, Sequence

from text2sql.db.reader import DataReader
from text2sql.knowledge.profile.profile import Profile
from text2sql.language.english.names import TOO_COMMON_TO_JOIN
from text2sql.sql.catalog import Column, ForeignKey, Table
from text2sql.sql.keys import Keys
from text2sql.sql.spelling import squashed

MIN_FOUND = 0.8
SECONDS = 1.0


def with_inferred_keys(tables: Sequence[Table], db: DataReader, seconds: float = SECONDS) -> list[Table]:
    """Only keys among `tables`. A guess from a name stands unless the data is against it."""
    catalog, profile, deadline = db.catalog, Profile.of(db), time.monotonic() + seconds
    may_test_hunches = not profile.was_learnt or len(tables) == len(
        catalog
    )  # Which pairs meet depends on the question.
    found = []
    for table in tables:
        keys: dict[str, ForeignKey] = {}
        declared = {name for key in table.foreign_keys for name in key.columns}
        for column, parent, target, is_named in _guesses(table, tables, db.cached(catalog, Keys)):
            if column.name in declared:
                continue
            seconds_left = min(deadline - time.monotonic(), SECONDS) if is_named or may_test_hunches else 0
            join = profile.join(db, table, column.name, parent, target.name, seconds_left)
            if (join.matched >= MIN_FOUND and not join.multiplies) if join else is_named:
                key = ForeignKey(
                    columns=(column.name,), table=parent.full_name, references=(target.name,), is_inferred=True
                )
                keys.setdefault(column.name, key)
        found.append(table.replace(foreign_keys=(*table.foreign_keys, *keys.values())) if keys else table)
    return found


def _guesses(table: Table, tables: Sequence[Table], keys: Keys) -> Iterator[tuple[Column, Table, Column, bool]]:
    shown = {one.full_name for one in tables}
    links = keys.links(table)
    for link in links:
        column, target = table.column(link.pairs[0][0]), link.end.column(link.pairs[0][1])
        if link.is_inferred and link.to_parent and link.end.full_name in shown and column and target:
            yield column, link.end, target, True
    linked = {link.end.full_name for link in links} | {table.full_name}
    # A table's first column is usually what identifies its rows.
    firsts = [(one, one.column(next(iter(one.primary_key), "")) or one.columns[0]) for one in tables if one.columns]
    for parent, target in firsts:
        name = squashed(target.name)
        for column in table.columns if parent.full_name not in linked and name not in TOO_COMMON_TO_JOIN else ():
            if squashed(column.name) == name and column.is_number == target.is_number:
                yield column, parent, target, False
