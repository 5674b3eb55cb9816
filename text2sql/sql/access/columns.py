"""Which tables and columns a grant shows."""

from collections.abc import Collection, Iterator

from text2sql.errors import ConfigError
from text2sql.sql.access.derived import computed_from, is_derived, may_read
from text2sql.sql.access.grants import Grant, columns_matching
from text2sql.sql.catalog import Catalog, Table

Shown = dict[str, set[str]]
"""The names of the columns, by the table's full name. A table with none is left out."""


def shown_by(grant: Grant, whole: Catalog, functions: Collection[str]) -> Shown:
    """`functions` are the database's own, which may read anything. Raises ConfigError."""
    for pattern in grant.hide:  # A slip here would silently show what was to be hidden.
        if not any(columns_matching(table, [pattern], whole) for table in whole):
            raise ConfigError(f"`hide: {pattern}` matches no schema, table or column. Correct it, or remove it.")
    shown: Shown = {}
    for table in whole:
        names = {column.name for column in table.columns}
        own = columns_matching(table, grant.allow, whole) if grant.allow else set(names)
        own -= _hidden_in(table, grant, whole)
        if own != names:
            own -= computed_from(table, names - own, whole.dialect)
        if own:
            shown[table.full_name] = own
    _drop_views(shown, grant, whole, functions)
    return shown


def is_hidden(table: Table, grant: Grant, whole: Catalog) -> bool:
    """By name, and not merely because `allow` leaves it out."""
    return len(columns_matching(table, grant.hide, whole)) == len(table.columns) > 0


def ancestors(table: Table, whole: Catalog) -> Iterator[Table]:
    return filter(None, map(whole.table, table.ancestors))


def descendants(table: Table, whole: Catalog) -> Iterator[Table]:
    return filter(None, map(whole.table, table.descendants))


def narrowed(table: Table, shown: Shown) -> Table:
    """Its own text goes, since that may name what is hidden. So do the keys that reach something hidden."""
    own = shown[table.full_name]
    keys = (
        key
        for key in table.foreign_keys
        if _has(own, key.columns) and key.table in shown and _has(shown[key.table], key.references)
    )
    return table.replace(
        columns=tuple(column for column in table.columns if column.name in own),
        primary_key=table.primary_key if _has(own, table.primary_key) else (),
        foreign_keys=tuple(keys),
        ddl="",
        definition="",
    )


def _has(shown: set[str], names: Collection[str]) -> bool:
    return {name.lower() for name in names} <= {name.lower() for name in shown}


def _hidden_in(table: Table, grant: Grant, whole: Catalog) -> set[str]:
    """With PostgreSQL's INHERITS, a child's rows are also its parent's, so each takes on what the other hides."""
    hidden = columns_matching(table, grant.hide, whole)
    for parent in ancestors(table, whole):
        if is_hidden(parent, grant, whole):
            return {column.name for column in table.columns}
        hidden |= columns_matching(parent, grant.hide, whole)
    for child in descendants(table, whole):
        if not is_hidden(child, grant, whole):  # Otherwise the child's rows are left out of the parent.
            hidden |= columns_matching(child, grant.hide, whole)
    return hidden


def _drop_views(shown: Shown, grant: Grant, whole: Catalog, functions: Collection[str]) -> None:
    """A view that reads something hidden is hidden too, unless `allow` names it."""
    named = {pattern.lower() for pattern in grant.allow}
    while True:
        cut = [
            (table, narrowed(table, shown) if table.full_name in shown else None)
            for table in whole
            if len(table.columns) > len(shown.get(table.full_name, ()))
        ]
        cut += [(t, None) for t in whole if any(is_hidden(child, grant, whole) for child in descendants(t, whole))]
        leaking = [
            view.full_name
            for view in whole
            if is_derived(view)
            and view.full_name in shown
            and view.full_name.lower() not in named
            and any(
                table is not view and may_read(view, table, visible, functions, whole.dialect) for table, visible in cut
            )
        ]
        if not leaking:
            return
        for name in leaking:
            del shown[name]
