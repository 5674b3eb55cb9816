"""Keeps hidden tables and columns out of every query.

A table with hidden columns is replaced by a subquery of the others, so no `*`, whole-row value or natural join can
reach them. Whatever is not a visible table is refused, system catalogs too.
"""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from sqlglot import exp

from text2sql.errors import ConfigError, QueryError, QueryRefused
from text2sql.sql.bind import SYSTEM_TABLES
from text2sql.sql.catalog import Catalog, Table
from text2sql.sql.derived import computed_from, may_read
from text2sql.sql.describe import quote, quote_table
from text2sql.sql.functions import function_name, is_source, only_makes_rows
from text2sql.sql.outline import CALLS_WITH_CLAUSES, operators_in


class Access:
    def __init__(self, whole: Catalog, allow: Sequence[str], hide: Sequence[str], functions: Iterable[str]) -> None:
        """`functions` are the database's own, which may read anything."""
        self._whole = whole
        self._functions = {name.lower() for name in functions}
        self._allow, self._hide = ([pattern.lower() for pattern in patterns] for patterns in (allow, hide))
        for pattern in self._hide:  # A slip here would silently show what was to be hidden.
            if not any(self._columns_matching(table, [pattern]) for table in whole):
                raise ConfigError(f"`hide: {pattern}` matches no schema, table or column. Correct it, or remove it.")
        tables = {table.full_name: narrowed for table in whole if (narrowed := self._narrowed(table)).columns}
        self._drop_views(tables)
        self.catalog = whole.with_tables((_with_keys_in(table, tables) for table in tables.values()), only=True)

    def confined(self, sql: str, tree: exp.Expr) -> str:
        """`sql` as it may run. Raises QueryError, in words that do not tell hidden from absent."""
        if own := self._functions.intersection(operators_in(tree)):
            raise QueryRefused(f"Refused: the operator {min(own)} might read what this namespace hides.")
        edits = []
        for node in tree.walk():
            self._inspect(node)
            if isinstance(node, exp.Table) and not _is_call(node) and not _is_cte(node):
                is_plain = isinstance(node.this, exp.Identifier) and not node.catalog
                table = self.catalog.table(node.name, node.db) if is_plain else None
                if table is None:
                    raise QueryError(f"no such table: {'.'.join(part.name for part in node.parts)}")
                # Even a whole table is spelt out, so that the engine cannot take the name for another's.
                edits.append((node.parts[0].meta["start"], node.parts[-1].meta["end"] + 1, self._stand_in(table, node)))
        for start, end, text in sorted(edits, reverse=True):
            sql = f"{sql[:start]}{text}{sql[end:]}"
        return sql

    def _inspect(self, node: exp.Expr) -> None:
        # In PostgreSQL a table is also a type, and `NULL::payroll` has the names of all its columns.
        kind = _type_name(node) if self._whole.dialect == "postgres" else None
        if kind and any(table.name.lower() == kind.lower() and self._is_cut(table) for table in self._whole):
            raise QueryError(f'type "{kind}" does not exist')
        if isinstance(node, exp.Func):
            name = function_name(node)
            if name in self._functions or (is_source(node) and not only_makes_rows(node, self._whole.dialect)):
                raise QueryRefused(f"Refused: {name}() might read what this namespace hides.")
        elif isinstance(node, exp.Column | exp.Dot) and len(node.parts) > 1 and node.name.lower() in self._functions:
            raise QueryRefused(f"Refused: {node.name}() might read what this namespace hides.")
        elif isinstance(node, exp.In) and node.args.get("field") and self._whole.dialect == "sqlite":
            raise QueryRefused("Refused: IN needs a list or a subquery here.")
        elif isinstance(node, exp.Describe | exp.Summarize | exp.Show):
            raise QueryRefused(f"Refused: {node.key.upper()} might show what this namespace hides.")
        elif isinstance(node, exp.CTE):
            real = self._whole.table(node.alias)
            if (real and self._is_cut(real)) or node.alias.lower().startswith(SYSTEM_TABLES):
                raise QueryError(f"The name {node.alias} cannot be given to a CTE here. Choose another.")

    def _is_cut(self, table: Table) -> bool:
        visible = self.catalog.table(table.full_name)
        return visible is None or len(visible.columns) < len(table.columns)

    def _stand_in(self, table: Table, node: exp.Table) -> str:
        dialect = self._whole.dialect
        name = quote_table(table, dialect)
        if not self._is_cut(self._whole.table(table.full_name) or table):
            return name
        columns = ", ".join(quote(column.name, dialect) for column in table.columns)
        return f"(SELECT {columns} FROM {name})" + ("" if node.alias else f" AS {node.this.sql(dialect)}")

    def _narrowed(self, table: Table) -> Table:
        shown = self._columns_matching(table, self._allow or ["*"]) - self._columns_matching(table, self._hide)
        if len(shown) == len(table.columns):
            return table.replace(ddl="", definition="")  # Its own text may name hidden tables.
        shown -= computed_from(table, {one.name for one in table.columns} - shown, self._whole.dialect)
        key = table.primary_key if shown >= set(table.primary_key) else ()
        return table.replace(
            columns=tuple(c for c in table.columns if c.name in shown), primary_key=key, ddl="", definition=""
        )

    def _columns_matching(self, table: Table, patterns: Sequence[str]) -> set[str]:
        """A pattern names a schema, a table or a column, and `*` does not cross a dot."""
        place = [(table.schema_name or self._whole.default_schema).lower(), table.name.lower()]

        def matches(path: list[str], pattern: str) -> bool:
            return any(
                fnmatchcase("\0".join(part), pattern.replace(".", "\0")) and len(part) == pattern.count(".") + 1
                for part in (path[:1], path[:2], path[1:2], path[1:], path)
            ) or pattern in (path[1], ".".join(path[1:]))

        return {c.name for c in table.columns if any(matches([*place, c.name.lower()], one) for one in patterns)}

    def _drop_views(self, tables: dict[str, Table]) -> None:
        """A view that reads something hidden is hidden too, unless `allow` names it."""
        dialect = self._whole.dialect
        while True:
            cut = [t for t in self._whole if len(t.columns) > len(getattr(tables.get(t.full_name), "columns", ()))]
            leaking = [
                view.full_name
                for view in self._whole
                if view.is_view
                and view.full_name in tables
                and view.full_name.lower() not in self._allow
                and any(
                    table is not view and may_read(view, table, tables.get(table.full_name), self._functions, dialect)
                    for table in cut
                )
            ]
            if not leaking:
                return
            for name in leaking:
                del tables[name]


def _with_keys_in(table: Table, tables: dict[str, Table]) -> Table:
    keys = [
        key
        for key in table.foreign_keys
        if all(map(table.column, key.columns))
        and key.table in tables
        and all(map(tables[key.table].column, key.references))
    ]
    return table.replace(foreign_keys=tuple(keys))


def _is_call(table: exp.Table) -> bool:
    """The calls in `ROWS FROM (f(), g())` are tables of their own in the tree."""
    return isinstance(table.this, exp.Func) or (table.this is None and bool(table.args.get("rows_from")))


def _type_name(node: exp.Expr) -> str | None:
    """In the outline of a call such as JSON_TABLE, any bare name may be a type's."""
    if isinstance(node, exp.DataType) and (kind := node.args.get("kind")):
        return str(kind.name if isinstance(kind, exp.Expr) else kind)
    if isinstance(node, exp.Column) and isinstance(node.parent, exp.Anonymous):
        return node.name if function_name(node.parent) in (*CALLS_WITH_CLAUSES, "columns") else None
    return None


def _is_cte(table: exp.Table) -> bool:
    node: exp.Expr | None = table
    while node is not None and not table.db:
        if (ctes := node.args.get("with_")) and any(
            cte.alias.lower() == table.name.lower() for cte in ctes.expressions
        ):
            return True
        node = node.parent
    return False
