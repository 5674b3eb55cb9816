"""The query for the permitted rows of a table. A view that reads such a table is written out, with the rule inside."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from sqlglot import exp

from text2sql.errors import ConfigError, QueryError
from text2sql.sql.access.columns import ancestors, descendants, is_hidden
from text2sql.sql.access.conditions import condition_on
from text2sql.sql.access.derived import body_of, is_derived, may_read
from text2sql.sql.access.grants import Attribute, Grant, tables_matching
from text2sql.sql.access.rewriting import MARK, ROW, Use, name_of, rewritten
from text2sql.sql.catalog import Catalog, CatalogOfSources, Table
from text2sql.sql.describe import literal, quote, quote_table
from text2sql.sql.functions import function_name
from text2sql.sql.outline import operators_in, outline_query

FENCES = {
    "sqlite": " LIMIT -1 OFFSET 0",
    "duckdb": " OFFSET 0",
    "postgres": " OFFSET 0",
    "mysql": " LIMIT 18446744073709551615",
}
"""Without one, an engine may try the query's own conditions on a forbidden row first, and quote a cell in an error."""
READS_BY_NAME = ("query", "query_table")


class Unprovable(Exception):
    """A view may read a table that has a rule, and the rule cannot be put inside it."""


class Rows:
    def __init__(
        self,
        whole: Catalog,
        namespace: Grant,
        grants: Sequence[Grant],
        attributes: Mapping[str, Attribute],
        functions: Collection[str],
    ) -> None:
        """Raises ConfigError."""
        self._whole, self._namespace, self._functions = whole, namespace, functions
        self._rules = {grant: _conditions(grant, attributes, whole) for grant in grants}
        self.fence = "" if isinstance(whole, CatalogOfSources) else FENCES.get(whole.dialect, "")
        """Empty on an engine that has none, or where it would make every source send all of its rows."""
        self._reads: defaultdict[str, set[str]] = defaultdict(set)
        self._views: dict[tuple[str, tuple[Grant, ...], tuple[str, ...]], str | None] = {}

    def query(
        self,
        table: Table,
        grants: tuple[Grant, ...],
        items: str,
        use: Use,
        *,
        is_fenced: bool = True,
        within: tuple[str, ...] = (),
    ) -> str | None:
        """For the rows that any of the grants permits. None if that is all of them. Raises Unprovable.

        `within` are the tables whose rules led here. In its own rule a table is read whole.
        """
        if table.full_name in within:
            return None
        dialect = self._whole.dialect
        view = self._written_out(table, grants, within) if is_derived(table) else None
        condition = self._condition(table, grants, within)
        heirs = [] if use.only else self._restricted_heirs(table, grants, within)
        if not (view or condition or heirs):
            return None
        source = f"({view})" if view else ("ONLY " if use.only else "") + name_of(table, use, self._whole)
        tests = [condition] if condition else []
        if heirs:
            tables = ", ".join(f"CAST({literal(quote_table(heir, dialect))} AS regclass)" for heir, _ in heirs)
            tests.append(f"tableoid NOT IN ({tables})")
            items = _all_columns(table, dialect) if items == "*" else items
        parts = [f"SELECT {items} FROM {source} {ROW}{use.sample}" + (f" WHERE {' AND '.join(tests)}" if tests else "")]
        parts += [
            f"SELECT {items} FROM ONLY {quote_table(heir, dialect)} {ROW}{use.sample} WHERE {own}"
            for heir, own in heirs
            if own
        ]
        needs_fence = is_fenced or heirs or "select" in condition.lower()
        return " UNION ALL ".join(parts) + (self.fence if tests and needs_fence else "")

    def add_up_in(self, view: Table, grants: Sequence[Grant]) -> bool:
        """Inside a view, a grant with no rule for a table lifts another's. That is safe if it shows the table too."""
        reads = {view.full_name, *self._reads[view.full_name]}
        ruled = {frozenset(reads.intersection(self._rules[grant])) for grant in grants}
        on_views = any(table.is_view for names in ruled for table in map(self._whole.table, names) if table)
        return len(ruled) == 1 or not (on_views or any(grant.allow for grant in grants))

    def _condition(self, table: Table, grants: tuple[Grant, ...], within: tuple[str, ...]) -> str:
        """A row must meet all the rules of one of the grants."""
        alternatives = []
        for grant in grants:
            rules = self._rules[grant].get(table.full_name)
            if not rules:
                return ""
            alternatives.append(" AND ".join(self._applied(one, grant, (*within, table.full_name)) for one in rules))
        return f"({' OR '.join(dict.fromkeys(alternatives))})" if alternatives else ""

    def _applied(self, condition: str, grant: Grant, within: tuple[str, ...]) -> str:
        """The tables that a rule reads have their own rules, but show their hidden columns."""

        def read(table: Table, use: Use) -> str | None:
            try:
                return self.query(table, (grant,), "*", use, is_fenced=False, within=within)
            except Unprovable:
                raise ConfigError(
                    f"The row rule for {within[-1]} reads the view {table.full_name}, which cannot be followed. "
                    "Read its tables instead, or give it a rule of its own."
                ) from None

        sql = f"SELECT {condition}"
        tree = _outline(sql, self._whole.dialect)
        assert tree is not None
        return rewritten(sql, tree, self._whole, read).removeprefix("SELECT ")

    def _restricted_heirs(
        self, table: Table, grants: tuple[Grant, ...], within: tuple[str, ...]
    ) -> list[tuple[Table, str]]:
        """The tables that inherit from this one and show other rows, each with its condition. A hidden one has none."""
        found = []
        for heir in descendants(table, self._whole):
            showing = tuple(grant for grant in grants if not is_hidden(heir, grant, self._whole))
            if is_hidden(heir, self._namespace, self._whole) or (grants and not showing):
                found.append((heir, ""))
            elif (own := self._condition(heir, showing, within)) != self._condition(table, grants, within):
                found.append((heir, own or "TRUE"))
        return found

    def _written_out(self, view: Table, grants: tuple[Grant, ...], within: tuple[str, ...]) -> str | None:
        """A rule for the view itself is taken as the word on one that cannot be followed."""
        if not (grants and all(self._rules[grant] for grant in grants)):
            return None
        key = view.full_name, grants, within
        if key not in self._views:
            try:
                self._views[key] = self._follow(view, grants, within)
            except Unprovable:
                if not all(view.full_name in self._rules[grant] for grant in grants):
                    raise
                self._views[key] = None
        return self._views[key]

    def _follow(self, view: Table, grants: tuple[Grant, ...], within: tuple[str, ...]) -> str | None:
        whole, dialect = self._whole, self._whole.dialect
        is_restricted = False

        def read(table: Table, use: Use) -> str | None:
            nonlocal is_restricted
            found = self.query(
                table, grants, "*", use, within=(*within, view.full_name) if is_derived(table) else within
            )
            self._reads[view.full_name] |= {table.full_name, *self._reads[table.full_name]}
            is_restricted = is_restricted or found is not None
            return found

        if isinstance(whole, CatalogOfSources):  # Its text is in its source's dialect, and has other names.
            names = {name for grant in grants for name in self._rules[grant]} - {view.full_name}
            if any(name.startswith(f"{view.schema_name}.") for name in names):
                raise Unprovable
            return None
        others = whole if not view.is_view else filter(None, map(whole.table, view.reads_indirectly))
        unfollowed = (one for one in others if one is not view and may_read(view, one, None, self._functions, dialect))
        if any(self.query(table, grants, "*", Use(), within=(*within, view.full_name)) for table in unfollowed):
            raise Unprovable
        if not view.is_view:
            return None
        body = body_of(view.definition or view.ddl, dialect)
        tree = _outline(body, dialect)
        if tree is None or self._may_read_anything(tree):
            raise Unprovable
        try:
            text = rewritten(body, tree, whole, read, "" if dialect == "postgres" else view.schema_name)
        except QueryError:
            raise Unprovable from None
        if is_restricted and not self.fence:
            raise Unprovable
        columns = _all_columns(view, dialect)
        return f"WITH {MARK}view({columns}) AS ({text}) SELECT * FROM {MARK}view" if is_restricted else None

    def _may_read_anything(self, tree: exp.Expr) -> bool:
        called = {function_name(call) for call in tree.find_all(exp.Func)} | set(operators_in(tree))
        reads_by_in = any(one.args.get("field") for one in tree.find_all(exp.In)) and self._whole.dialect == "sqlite"
        by_name = any(name in READS_BY_NAME or "_to_xml" in name or self._whole.table(name) for name in called)
        return reads_by_in or by_name or not called.isdisjoint(self._functions)


def _conditions(grant: Grant, attributes: Mapping[str, Attribute], whole: Catalog) -> dict[str, list[str]]:
    """By table. A table that inherits from another has that one's rules too."""
    own = defaultdict(list)
    for pattern, rule in grant.rows:
        if not (tables := tables_matching(pattern, whole)):
            raise ConfigError(f"`rows: {pattern}` matches no table. Correct it, or remove it.")
        for table in tables:
            own[table.full_name].append(condition_on(table, rule, attributes, whole))
    inherited = (
        (
            table.full_name,
            [one for source in (table, *ancestors(table, whole)) for one in own.get(source.full_name, ())],
        )
        for table in (whole if own else ())
    )
    return {name: rules for name, rules in inherited if rules}


def _all_columns(table: Table, dialect: str) -> str:
    return ", ".join(quote(column.name, dialect) for column in table.columns)


@lru_cache(4096)
def _outline(sql: str, dialect: str) -> exp.Expr | None:
    """Each user's view reads the same definitions. Nothing here changes a tree."""
    return outline_query(sql, dialect)
