"""Keys that are not declared: a name suggests one, and the data must bear it out."""

from collections.abc import Iterator, Sequence

from text2sql.db.probe import DatabaseProbe
from text2sql.db.reader import DataReader
from text2sql.language.english.names import TOO_COMMON_TO_JOIN
from text2sql.sql.catalog import Catalog, Column, ForeignKey, Table
from text2sql.sql.describe import exact, standard
from text2sql.sql.keys import Keys
from text2sql.sql.spelling import squashed

VALUES_SAMPLED = 200
MIN_FOUND = 0.8
SECONDS = 1.0


def with_inferred_keys(tables: Sequence[Table], db: DataReader) -> list[Table]:
    """Only keys among `tables`. A guess from a name stands unless the data is against it."""
    probe = DatabaseProbe(db, SECONDS)
    verdicts = db.cached(probe.catalog, _verdicts)
    found = []
    for table in tables:
        keys: dict[str, ForeignKey] = {}
        for column, parent, target, is_named in _guesses(table, tables, probe.keys):
            place = (table.full_name, column.name, parent.full_name)
            if (
                place not in verdicts
                and (verdict := _holds(probe, table, column, parent, target, is_named)) is not None
            ):
                verdicts[place] = verdict
            if verdicts.get(place, is_named):
                key = ForeignKey(
                    columns=(column.name,), table=parent.full_name, references=(target.name,), is_inferred=True
                )
                keys.setdefault(column.name, key)
        found.append(table.replace(foreign_keys=(*table.foreign_keys, *keys.values())) if keys else table)
    return found


def _verdicts(catalog: Catalog) -> dict[tuple[str, str, str], bool]:
    """Whether a column refers to a table, by (table, column, parent)."""
    return {}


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


def _holds(
    probe: DatabaseProbe, table: Table, column: Column, parent: Table, target: Column, is_named: bool
) -> bool | None:
    own, other, dialect = exact(column), exact(target), probe.catalog.dialect
    sample = f"SELECT {own} AS v FROM {exact(table)} WHERE {own} IS NOT NULL LIMIT {VALUES_SAMPLED}"
    counts = f"SELECT count(DISTINCT s.v), count(DISTINCT p.{other}), count(p.{other})"
    joined = f"(SELECT DISTINCT v FROM ({sample}) AS r) AS s LEFT JOIN {exact(parent)} AS p ON p.{other} = s.v"
    rows = probe.rows(standard(f"{counts} FROM {joined}", dialect))
    if not rows:
        return None
    sampled, found, matches = rows[0]
    return bool(found >= MIN_FOUND * sampled and matches == found) if sampled else is_named
