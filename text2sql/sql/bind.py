"""Ties each name in a query to the catalog.

sqlglot's `qualify` rewrites the tree and stops at the first name that it cannot place. We need
every such name, in a tree that still reads as its author wrote it, so we use its scopes alone.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, traverse_scope

from text2sql.sql.catalog import Catalog, Column, Table
from text2sql.sql.describe import identifier
from text2sql.sql.parse import parse_query

ROW_IDS = ("rowid", "oid", "_rowid_")
SYSTEM_TABLES = (
    "sqlite_",
    "duckdb_",
    "pragma_",
    "pg_",
    "information_schema.",
    "mysql.",
    "sys.",
    "system.",
    "performance_schema.",
)


@dataclass(eq=False)
class Source:
    """One item of a FROM clause."""

    alias: str
    node: exp.Expr
    table: Table | None = None
    names: list[str] | None = None
    """Its columns, or None where they cannot be known."""

    def has(self, column: str) -> bool:
        return self.names is None or column.lower() in map(str.lower, self.names)

    def column(self, name: str) -> exp.Column:
        """A new node that names this source's column."""
        alias = self.node.args.get("alias")
        written = alias.this if alias else self.node.this
        return exp.Column(this=identifier(name), table=written.copy() if isinstance(written, exp.Identifier) else None)


@dataclass(eq=False)
class Reference:
    """A column in the query, with the sources that its own SELECT reads."""

    node: exp.Column
    select: exp.Select
    sources: list[Source]
    source: Source | None = None
    known: bool = False

    @property
    def table(self) -> Table | None:
        return self.source.table if self.source else None

    @property
    def column(self) -> Column | None:
        return self.table.column(self.node.name) if self.table else None

    @property
    def is_stray(self) -> bool:
        """In `id IN (SELECT id FROM t)` where t has no id, an engine takes the outer query's without a word."""
        if self.source is None or not self.sources or self.source in self.sources or self.node.table:
            return False
        item = self.node.parent if isinstance(self.node.parent, exp.AggFunc) else self.node
        holder = self.select.parent
        return (
            item.parent is self.select and isinstance(holder, exp.Subquery) and isinstance(holder.parent, exp.Predicate)
        )


@dataclass
class Binding:
    tree: exp.Expr
    catalog: Catalog
    selects: list[tuple[exp.Select, list[Source]]] = field(default_factory=list)
    """Each SELECT with its sources, the inner ones first."""
    references: list[Reference] = field(default_factory=list)
    unknown_tables: list[exp.Table] = field(default_factory=list)

    @property
    def sources(self) -> list[Source]:
        return [source for _, own in self.selects for source in own]

    @property
    def unknown_columns(self) -> list[Reference]:
        return [
            reference
            for reference in self.references
            if not reference.known and not is_quoted_text(reference.node, self.catalog.dialect)
        ]


def bind(sql: str, catalog: Catalog) -> Binding | None:
    """None if `sql` is not a query that can be analysed."""
    tree = parse_query(sql, catalog.dialect)
    if tree is None:
        return None
    if catalog.dialect == "sqlite" and re.search(
        r"(?i)\bmod\s*\(", sql
    ):  # sqlglot would write `%`, which is for integers.
        for call in [one for one in tree.find_all(exp.Mod) if not re.search(r"[\w)]\s*%\s*[\w(]", sql)]:
            call.replace(exp.Anonymous(this="mod", expressions=[call.this, call.expression]))
    binding = Binding(tree, catalog)
    try:
        scopes = traverse_scope(tree)
        sources: dict[int, list[Source]] = {}
        for scope in scopes:  # Inner scopes come first, so a subquery's columns are known when it is read.
            sources[id(scope.expression)] = list(_sources(scope, binding, sources))
    except (SqlglotError, RecursionError):
        return None
    binding.selects = [
        (s.expression, sources[id(s.expression)]) for s in scopes if isinstance(s.expression, exp.Select)
    ]
    for column in tree.find_all(exp.Column):
        select = column.find_ancestor(exp.Select, exp.SetOperation)
        if not column.is_star and isinstance(select, exp.Select):
            binding.references.append(_resolve(column, select, sources))
    return binding


def binds(sql: str, catalog: Catalog) -> bool:
    binding = bind(sql, catalog)
    return binding is not None and not binding.unknown_tables and not binding.unknown_columns


def is_quoted_text(column: exp.Column, dialect: str) -> bool:
    """Whether an unknown "word", which SQLite reads as text, stands where text makes sense."""
    if dialect != "sqlite" or column.table or not column.this.args.get("quoted"):
        return False
    parent, place = column.parent, column.arg_key
    if isinstance(parent, exp.Predicate):
        return place != "this" or _is_bare_column(parent.args.get("expression"))
    if isinstance(parent, exp.DPipe):
        return not any(character.isalnum() for character in column.name)
    if isinstance(parent, exp.TimeToStr | exp.Anonymous):
        return place != "this" and ("%" in column.name or bool(column.index))
    return isinstance(parent, exp.Func) and not isinstance(parent, exp.Binary) and place != "this"


def _is_bare_column(node: object) -> bool:
    return isinstance(node, exp.Column) and not node.this.args.get("quoted")


def _sources(scope: Scope, binding: Binding, known: dict[int, list[Source]]) -> Iterator[Source]:
    for alias, node in scope.references:
        found = scope.sources.get(alias)
        if isinstance(node, exp.Table):
            ctes = {name.lower(): cte for name, cte in scope.cte_sources.items()}
            found = node if node.db else ctes.get(node.name.lower(), node)
        if isinstance(found, Scope):
            yield Source(
                alias,
                node.parent if isinstance(node.parent, exp.Subquery) else node,
                None,
                list(found.outer_columns) or _output_names(found.expression, known),
            )
        elif isinstance(found, exp.Table) and isinstance(found.this, exp.Identifier):
            table = binding.catalog.table(found.name, found.db)
            if table is None and not exp.table_name(found).lower().startswith(SYSTEM_TABLES):
                binding.unknown_tables.append(found)
            reshaped = found.alias_column_names or found.args.get("pivots")
            names = [column.name for column in table.columns] if table and not reshaped else None
            yield Source(alias, found, None if reshaped else table, names)
        else:
            yield Source(alias, node)


def _output_names(query: exp.Expr, known: dict[int, list[Source]]) -> list[str] | None:
    while isinstance(query, exp.SetOperation | exp.Subquery):
        query = query.this
    if not isinstance(query, exp.Select) or id(query) not in known:
        return None
    names = []
    for item in query.expressions:
        if not item.is_star:
            names.append(item.alias_or_name)
            continue
        for source in known[id(query)]:
            if source.names is None:
                return None
            if item.text("table").lower() in ("", source.alias.lower()):
                names += source.names
    return names


def _resolve(column: exp.Column, own: exp.Select, sources: dict[int, list[Source]]) -> Reference:
    reference = Reference(column, own, sources.get(id(own), []))
    select: exp.Select | None = own
    qualifier, name = column.table.lower(), column.name.lower()
    while select is not None:
        visible = sources.get(id(select), [])
        for source in visible:
            if qualifier in ("", source.alias.lower()) and (source.has(name) or name in ROW_IDS):
                reference.source, reference.known = source, True
                return reference
        first = column.parts[0].name
        is_field = qualifier and any(source.names and source.has(first) for source in visible)
        if is_field or (not qualifier and _is_output_alias(column, select)):
            reference.known = True
            return reference
        select = select.find_ancestor(exp.Select)
    return reference


def _is_output_alias(column: exp.Column, select: exp.Select) -> bool:
    return any(
        item.alias.lower() == column.name.lower() and not any(node is column for node in item.walk())
        for item in select.expressions
        if isinstance(item, exp.Alias)
    )
