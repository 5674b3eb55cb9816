"""Tables from the rows of an engine's own catalog."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from text2sql.db.database import left_out
from text2sql.sql.catalog import Column, ForeignKey, Table
from text2sql.sql.describe import literal

Rows = Iterable[Sequence[Any]]


def tables_from(
    default_schema: str,
    warnings: list[str],
    tables: Rows,
    columns: Rows,
    primary_keys: Rows = (),
    foreign_keys: Rows = (),
) -> list[Table]:
    """Each row begins with a schema and a table. Columns, and those of a key, come in their order. Then follow:

    - in `tables`: whether it is a view, its comment, and a view's definition;
    - in `columns`: the name, the type and the comment;
    - in `primary_keys`: the column;
    - in `foreign_keys`: the key's name, the column, and the schema, table and column that it refers to.
    """
    own_columns, own_primary, own_foreign = map(_by_table, (columns, primary_keys, foreign_keys))
    found = []
    for schema, name, is_view, comment, definition in sorted(tables, key=lambda row: tuple(row[:2])):
        if not (own := own_columns[schema, name]):
            warnings.append(left_out(name, bool(is_view), "the engine lists no columns for it"))
            continue
        keys = defaultdict(list)
        for key, column, to_schema, to_table, to_column in own_foreign[schema, name]:
            keys[key, to_table if to_schema == default_schema else f"{to_schema}.{to_table}"].append(
                (column, to_column)
            )
        found.append(
            Table(
                name=name,
                schema_name="" if schema == default_schema else schema,
                columns=tuple(Column(name=one, type=kind, comment=said or "") for one, kind, said in own),
                primary_key=tuple(column for (column,) in own_primary[schema, name]),
                foreign_keys=tuple(
                    ForeignKey(columns=tuple(a for a, _ in pairs), table=target, references=tuple(b for _, b in pairs))
                    for (_, target), pairs in keys.items()
                ),
                comment=comment or "",
                is_view=bool(is_view),
                definition=(definition or "") if is_view else "",
            )
        )
    return found


def among(column: str, schemas: Sequence[str], system: Sequence[str]) -> str:
    """The condition for these schemas, or if there are none, for all but the system's."""
    names = ", ".join(literal(name.lower()) for name in schemas or system)
    return f"lower({column}) {'IN' if schemas else 'NOT IN'} ({names})"


def _by_table(rows: Rows) -> defaultdict[tuple[str, str], list[Sequence[Any]]]:
    found = defaultdict(list)
    for row in rows:
        found[row[0], row[1]].append(row[2:])
    return found
