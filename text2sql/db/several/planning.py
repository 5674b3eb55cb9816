"""Cuts a query into parts for the sources, and a rest for DuckDB that reads those."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import traverse_scope

from text2sql.db.several.aggregating import from_partials, keeps_null, needs_only_its_day, totals_of
from text2sql.db.several.translation import Translator
from text2sql.sql.catalog import Catalog
from text2sql.sql.parse import parse_query

BEYOND_PLANNING = (exp.Columns, exp.Pivot, exp.TableSample, exp.PositionalColumn, exp.TableColumn, exp.Lambda)


@dataclass(frozen=True)
class Part:
    name: str
    """Of the table in which DuckDB gets its rows."""
    source: str
    sql: str
    in_duckdb: str
    """The same query, which tells the types."""
    tables: tuple[str, ...]


@dataclass(frozen=True)
class Plan:
    parts: list[Part]
    rest: str
    is_whole: bool = False


class CannotPlan(Exception):
    """The query's tables are then fetched whole."""


class Planner:
    """`binds` says whether DuckDB takes a query on its own, so that it needs nothing from around it."""

    def __init__(
        self, catalog: Catalog, translator: Translator, binds: Callable[[str], bool], rows: Mapping[str, float]
    ) -> None:
        self._catalog, self._translator, self._binds, self._rows = catalog, translator, binds, rows
        self._parts: dict[tuple[str, str], Part] = {}

    def plan(self, sql: str) -> Plan:
        tree = self._qualified(sql)
        if whole := self._as_part(tree):
            return Plan(list(self._parts.values()), whole.sql("duckdb"), is_whole=True)
        self._push(tree)
        if any(map(self._translator.remote, tree.find_all(exp.Table))):
            raise CannotPlan
        return Plan(list(self._parts.values()), tree.sql("duckdb"))

    def _qualified(self, sql: str) -> exp.Expr:
        """Each table has its schema and an alias that no other has, and each column names its table."""
        tree = parse_query(sql, "duckdb")
        if tree is None or tree.find(*BEYOND_PLANNING) or any(join.method for join in tree.find_all(exp.Join)):
            raise CannotPlan
        schema: dict[str, dict[str, dict[str, str]]] = {}
        try:
            for node in (one for scope in traverse_scope(tree) for one in scope.sources.values()):
                if isinstance(node, exp.Table) and (table := self._catalog.table(node.name, node.db)):
                    node.set("db", exp.to_identifier(table.schema_name))
                    columns = {_quoted(one.name): "UNKNOWN" for one in table.columns}
                    schema.setdefault(_quoted(table.schema_name), {})[_quoted(table.name)] = columns
            tree = qualify(tree, schema=schema, dialect="duckdb")  # type: ignore[arg-type]
            self._rename_aliases(tree)
        except SqlglotError as error:
            raise CannotPlan from error
        is_starred = any(not isinstance(star.parent, exp.Count) for star in tree.find_all(exp.Star))
        is_loose = any(not one.table and not one.find_ancestor(exp.Order) for one in tree.find_all(exp.Column))
        if is_starred or is_loose or tree.find(*BEYOND_PLANNING):
            raise CannotPlan
        return tree

    def _rename_aliases(self, tree: exp.Expr) -> None:
        scopes = [(scope, scope.columns) for scope in traverse_scope(tree)]
        for number, (scope, columns) in enumerate(scopes):
            for alias, (node, _) in scope.selected_sources.items():
                if self._translator.remote(node):
                    node.args["alias"].set("this", exp.to_identifier(f"{alias}_{number}", quoted=True))
                    for column in (one for one in columns if one.table == alias):
                        column.set("table", exp.to_identifier(node.alias, quoted=True))

    def _push(self, query: exp.Expr) -> None:
        """The largest queries inside it that a source can run, and then its own tables."""
        for inner in list(_queries_in(query)):
            if fetched := self._as_part(inner):
                inner.replace(fetched)
            else:
                self._push(inner)
        if isinstance(query, exp.Select) and query.args.get("from_"):
            self._push_tables(query)

    def _as_part(self, query: exp.Expr) -> exp.Select | None:
        """A query for the rows that its source sends."""
        found, written = self._translator.translated(query), query.sql("duckdb")
        if found is None or not self._binds(written):
            return None
        tables = tuple(one.shown.full_name for one in map(self._translator.remote, query.find_all(exp.Table)) if one)
        part = self._parts.setdefault(found, Part(f"part_{len(self._parts)}", *found, written, tables))
        names = query.named_selects  # type: ignore[attr-defined]
        items = (exp.alias_(exp.column(f"c{n}", part.name), name, quoted=True) for n, name in enumerate(names))
        return exp.select(*items).from_(exp.table_(part.name, "temp"))

    def _push_tables(self, select: exp.Select) -> None:
        joins = select.args.get("joins") or []
        tables = [
            node
            for node in (select.args["from_"].this, *(join.this for join in joins))
            if self._translator.remote(node)
        ]
        is_inner = all(not join.side and join.kind in ("", "INNER", "CROSS") for join in joins)
        is_orderly = all(join.side in ("", "LEFT") and join.kind in ("", "INNER", "CROSS", "OUTER") for join in joins)
        if is_inner:  # The conditions may then stand anywhere.
            for join in joins:
                if test := join.args.get("on"):
                    select.where(test.pop(), copy=False)
                join.set("kind", "CROSS")
        groups = self._joined_at_source(select, tables) if is_inner else [[table] for table in tables]
        groups.sort(key=lambda group: -max(map(self._size, group)))
        for position, group in enumerate(groups):
            self._push_group(select, group, is_orderly, may_add_up=is_orderly and position == 0)

    def _joined_at_source(self, select: exp.Select, tables: list[exp.Table]) -> list[list[exp.Table]]:
        groups = [[table] for table in tables]
        for test in (one for one in _tests(select.args.get("where")) if isinstance(one, exp.EQ)):
            linked = [group for group in groups if _aliases(test) & {table.alias for table in group}]
            if len(linked) == 2 and self._can_filter([*linked[0], *linked[1]], test):
                linked[0][:] = [table for table in tables if any(table is one for one in (*linked[0], *linked[1]))]
                groups = [group for group in groups if group is not linked[1]]
        return groups

    def _push_group(self, select: exp.Select, group: list[exp.Table], is_orderly: bool, may_add_up: bool) -> None:
        place = group[0].parent
        is_outer = isinstance(place, exp.Join) and bool(place.side)
        own_join = place.args.get("on") if isinstance(place, exp.Join) else None
        tests = [*_tests(own_join), *_tests(None if is_outer else select.args.get("where"))] if is_orderly else []
        pushed = [test for test in tests if self._can_filter(group, test)]
        inner = _reading(group).where(*(test.copy() for test in pushed))
        for test in pushed:
            test.replace(exp.true())
        totals = totals_of(select) if may_add_up else None
        for attempt in [totals, None] if totals is not None else [None]:
            if fetched := self._fetch(select, group, inner.copy(), attempt, is_outer):
                for table in group[1:]:
                    assert table.parent
                    table.parent.pop()
                group[0].replace(fetched.subquery(exp.to_identifier(_arrived(group), quoted=True)))
                return
        raise CannotPlan

    def _fetch(
        self,
        select: exp.Select,
        group: list[exp.Table],
        inner: exp.Select,
        totals: list[exp.Expr] | None,
        is_outer: bool,
    ) -> exp.Select | None:
        """If the source can run it, `select` is changed to read what arrives. With `totals`, that is added up."""
        aliases, arrived, outputs = {table.alias for table in group}, _arrived(group), list[exp.Expr]()

        def output(item: exp.Expr) -> exp.Expr:
            if item not in outputs:
                outputs.append(item)
            return exp.column(f"v{outputs.index(item)}", arrived, quoted=True)

        changes: list[tuple[exp.Expr, exp.Expr]] = []
        for total in totals or ():
            is_own = bool(_aliases(total)) and _aliases(total) <= aliases and (not is_outer or keeps_null(total.this))
            is_there = is_own and self._translator.translated(_reading(group, total)) is not None
            if new := from_partials(total, is_there, output, is_outer):
                changes.append((total, new))
        replaced = {id(column) for total, _ in changes for column in total.find_all(exp.Column)}
        columns = [one for one in select.find_all(exp.Column) if id(one) not in replaced]
        for column in [*columns, *(one for _, new in list(changes) for one in new.find_all(exp.Column))]:
            if column.table in aliases:
                changes.insert(
                    0, (column, output(self._coarsest(column, group) if totals is not None else column.copy()))
                )
        keys = [item for item in outputs if not isinstance(item, exp.AggFunc)]
        if totals is not None:
            inner = inner.group_by(*(key.copy() for key in keys)) if keys else inner.having("count(*) > 0")
        items = outputs or [exp.Literal.number(1) if totals is None else exp.Count(this=exp.Star())]
        inner.set("expressions", [exp.alias_(item, f"v{n}", quoted=True) for n, item in enumerate(items)])
        if fetched := self._as_part(inner):
            for old, new in changes:
                old.replace(new)
        return fetched

    def _coarsest(self, column: exp.Column, group: list[exp.Table]) -> exp.Expr:
        remote = next(self._translator.remote(table) for table in group if table.alias == column.table)
        found = remote and remote.shown.column(column.name)
        is_a_time = bool(found and found.type.startswith("TIMESTAMP"))
        return exp.cast(column, "DATE") if is_a_time and needs_only_its_day(column) else column.copy()

    def _can_filter(self, group: list[exp.Table], test: exp.Expr) -> bool:
        if (
            not _aliases(test)
            or not _aliases(test) <= {table.alias for table in group}
            or test.find(exp.Query, exp.Rand)
        ):
            return False
        return self._translator.translated(_reading(group).where(test.copy())) is not None

    def _size(self, table: exp.Table) -> float:
        remote = self._translator.remote(table)
        return self._rows[remote.shown.full_name] if remote else 0


def _queries_in(query: exp.Expr) -> Iterator[exp.Expr]:
    """The outermost ones."""
    kinds = (exp.Select, exp.SetOperation)
    return (
        node
        for node in query.walk(prune=lambda one: one is not query and isinstance(one, kinds))
        if node is not query and isinstance(node, kinds)
    )


def _reading(tables: list[exp.Table], item: exp.Expr | None = None) -> exp.Select:
    first, *others = (table.copy() for table in tables)
    select = exp.select(exp.alias_(item or exp.Literal.number(1), "v", quoted=True)).from_(first)
    select.set("joins", [exp.Join(this=other, kind="CROSS") for other in others])
    return select


def _tests(clause: exp.Expr | None) -> list[exp.Expr]:
    test = clause.this if isinstance(clause, exp.Where) else clause
    if test is None:
        return []
    test = test.unnest() if isinstance(test, exp.Paren) else test
    return [*_tests(test.left), *_tests(test.right)] if isinstance(test, exp.And) else [test]


def _arrived(group: list[exp.Table]) -> str:
    """The alias of the rows that its source sends."""
    return f"{group[0].alias}_part"


def _aliases(node: exp.Expr) -> set[str]:
    return {column.table for column in node.find_all(exp.Column)}


def _quoted(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql()
