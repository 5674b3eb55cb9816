"""Replaces each table of a query by what may be read of it. The rest of the text stays as it was written.

    WITH o AS (SELECT * FROM orders) SELECT count(*) FROM o
    WITH t2s_0 AS (SELECT * FROM (SELECT id FROM orders t2s_row WHERE ...) orders) SELECT count(*) FROM t2s_0 o

Every CTE gets a name of ours. So however the engine would have read a name, it cannot be a table that we took for a
CTE, and no CTE can stand in for a table that a rule reads.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from sqlglot import Dialect, exp

from text2sql.errors import QueryError, QueryNotAllowed
from text2sql.sql.bind import ROW_IDS
from text2sql.sql.catalog import Catalog, Table
from text2sql.sql.describe import quote, quote_table

MARK = "t2s_"
"""It begins each name that we bring into a query."""
ROW = f"{MARK}row"
ONE_CATALOG = ("duckdb", "postgres")
"""These engines reject a name that begins with any catalog but the present one."""

KEYWORD_BEFORE = re.compile(r"(?i)\b(only|table)\s+\Z")
SAMPLE = re.compile(r"(?i)\s+TABLESAMPLE\s+\w+\s*\([\d.\s]+\)(\s*REPEATABLE\s*\([\d.\s]+\))?")
INDEX_HINT = re.compile(
    r"""(?i)\s+(NOT\s+INDEXED|INDEXED\s+BY\s+(\w+|"[^"]+")|(USE|FORCE|IGNORE)\s+(INDEX|KEY)\s*\([\w`,\s]*\))"""
)

Edit = tuple[int, int, str]


@dataclass(frozen=True)
class Use:
    """How a query reads a table."""

    catalog: str = ""
    """What it wrote before the schema, with the dot."""
    only: bool = False
    """Without the tables that inherit from it."""
    sample: str = ""
    row_ids: tuple[str, ...] = ()


Read = Callable[[Table, Use], str | None]
"""Gives the query that stands in for a table, or None if all of the table may be read."""


def rewritten(sql: str, tree: exp.Expr, catalog: Catalog, read: Read, schema: str = "") -> str:
    """Raises QueryError for a table that `catalog` lacks. `schema` is searched before the default one."""
    dialect = catalog.dialect
    ctes = {id(cte): (cte, f"{MARK}{n}") for n, cte in enumerate(tree.find_all(exp.CTE)) if not cte.args.get("scalar")}
    edits = [(*span_of(cte.args["alias"].this), name) for cte, name in ctes.values()]
    real: list[tuple[exp.Table, Table]] = []
    for node in tables_in(tree):
        table = _table_of(node, catalog, schema)
        if cte := _cte_of(node, dialect, is_a_table=table is not None):
            edits.append(_replaced(sql, node, ctes[id(cte)][1], "" if node.alias else _text(sql, node.this)))
        elif table is None:
            raise QueryError(f"no such table: {'.'.join(part.name for part in node.parts)}")
        else:
            real.append((node, table))
    unaliased = Counter(table.name.lower() for table in {t.full_name: t for n, t in real if not n.alias}.values())
    for node, table in real:
        use, moved = _use_of(sql, node, catalog)
        reading = read(table, use)
        if reading is None:  # Even a whole table is spelt out, so that the engine cannot take the name for another's.
            edits.append((*span_of(*node.parts), name_of(table, use, catalog)))
            continue
        has_a_twin = not node.alias and unaliased[table.name.lower()] > 1 and bool(table.schema_name)
        twins_alias = quote(f"{table.schema_name}_{table.name}", dialect) if has_a_twin else ""
        alias = twins_alias or _text(sql, node.args["alias"].this if node.alias else node.this)
        edits += [_replaced(sql, node, f"({reading})", "" if node.alias else alias), *moved]
        if not node.alias:
            edits += _without_schemas(tree, table, twins_alias, catalog)
        if dialect == "postgres":
            edits += _with_dependent_columns(node, table, alias)
    return edited(sql, set(edits))


def name_of(table: Table, use: Use, catalog: Catalog) -> str:
    in_full = table.replace(schema_name=table.schema_name or catalog.default_schema) if use.catalog else table
    return use.catalog + quote_table(in_full, catalog.dialect)


def tables_in(tree: exp.Expr) -> Iterator[exp.Table]:
    """Without calls, the list of calls in `ROWS FROM (f(), g())`, and the names of indexes."""
    for node in tree.find_all(exp.Table):
        is_call = isinstance(node.this, exp.Func) or (node.this is None and node.args.get("rows_from"))
        if not is_call and node.arg_key != "indexed":
            yield node


def span_of(*names: exp.Expr) -> tuple[int, int]:
    if not all("start" in name.meta for name in names):
        raise _unchecked()
    return names[0].meta["start"], names[-1].meta["end"] + 1


def edited(sql: str, edits: Iterable[Edit]) -> str:
    untouched = len(sql)
    for start, end, text in sorted(edits, reverse=True):
        if end > untouched:
            raise _unchecked()
        sql, untouched = f"{sql[:start]}{text}{sql[end:]}", start
    return sql


def _unchecked() -> QueryNotAllowed:
    return QueryNotAllowed("Refused: a name is written in a way that cannot be checked here. Write it plainly.")


def _text(sql: str, name: exp.Expr) -> str:
    return sql[slice(*span_of(name))]


def _table_of(node: exp.Table, catalog: Catalog, schema: str) -> Table | None:
    if not isinstance(node.this, exp.Identifier) or (node.catalog and catalog.dialect not in ONE_CATALOG):
        return None
    return catalog.table(node.name, node.db or schema) or catalog.table(node.name, node.db)


def _cte_of(table: exp.Table, dialect: str, is_a_table: bool) -> exp.CTE | None:
    """A CTE sees those before it. It sees itself and later ones if it is recursive, or if no table has the name."""
    if table.db or not isinstance(table.this, exp.Identifier):
        return None
    rules = Dialect.get_or_raise(dialect)

    def spelling(name: exp.Expr) -> str:
        return rules.normalize_identifier(name.copy()).name if dialect == "postgres" else name.name.lower()

    path: list[exp.Expr] = [table]
    while holder := path[-1].parent:
        if clause := holder.args.get("with_"):
            ctes = [cte for cte in clause.expressions if not cte.args.get("scalar")]
            sees_all = clause.args.get("recursive") or dialect == "sqlite" or not is_a_table
            for cte in ctes:
                if not sees_all and any(cte is inner for inner in path):
                    break
                if spelling(cte.args["alias"].this) == spelling(table.this):
                    return cte if isinstance(cte, exp.CTE) else None
        path.append(holder)
    return None


def _replaced(sql: str, node: exp.Table, source: str, alias: str) -> Edit:
    start, end = span_of(*node.parts)
    text = f"{source} {alias}" if alias else source
    if (keyword := KEYWORD_BEFORE.search(sql, max(start - 40, 0), start)) and not _is_in_comment(sql, keyword.start()):
        return keyword.start(), end, f"SELECT * FROM {text}" if keyword[1].lower() == "table" else text
    return start, end, f" {text} "


def _is_in_comment(sql: str, position: int) -> bool:
    return bool(re.search("--|#", sql[sql.rfind("\n", 0, position) + 1 : position]))


def _use_of(sql: str, node: exp.Table, catalog: Catalog) -> tuple[Use, list[Edit]]:
    """With the edits that take out the clauses which a subquery cannot have."""
    dialect = catalog.dialect
    last = node.args["alias"].this if node.alias else node.this
    end = span_of(last)[1]
    sample = SAMPLE.match(sql, end) if dialect == "postgres" else None
    clause = sample or INDEX_HINT.match(sql, end)
    use = Use(
        catalog=f"{quote(node.catalog, dialect)}." if node.catalog else "",
        only=bool(node.args.get("only")),
        sample=sample[0] if sample else "",
        row_ids=_row_ids(node, catalog),
    )
    return use, [(*clause.span(), "")] if clause else []


def _row_ids(node: exp.Table, catalog: Catalog) -> tuple[str, ...]:
    """The engine's own numbers of its rows that the query reads. A real column or an alias may have such a name too."""
    tree, known = node.root(), {"sqlite": ROW_IDS, "duckdb": ROW_IDS[:1]}.get(catalog.dialect, ())
    own = (one for one in tree.find_all(exp.Column) if one.table.lower() in ("", node.alias_or_name.lower()))
    named = {column.name.lower() for column in own}.intersection(known)
    if named:
        tables = filter(None, (catalog.table(one.name, one.db) for one in tables_in(tree)))
        named -= {name.lower() for table in tables for name in table.all_names}
        named -= {alias.alias.lower() for alias in tree.find_all(exp.Alias) if alias.this.name != alias.alias}
        named -= {one.name.lower() for alias in tree.find_all(exp.TableAlias) for one in alias.columns}
    return tuple(sorted(named))


def _without_schemas(tree: exp.Expr, table: Table, alias: str, catalog: Catalog) -> Iterator[Edit]:
    """A subquery is in no schema, so `main.orders.id` becomes `orders.id`, or takes `alias` if there is one."""
    for column in tree.find_all(exp.Column):
        if column.db and catalog.table(column.table, column.db) is table:
            if not alias and any(one.name.lower() == table.name.lower() for one in _aliases_around(column)):
                raise QueryNotAllowed(f"Refused: {table.name} names two things in this query. Give each an alias.")
            start, (name_start, name_end) = span_of(column.parts[0])[0], span_of(column.args["table"])
            yield (start, name_end, alias) if alias else (start, name_start, "")


def _aliases_around(column: exp.Column) -> Iterator[exp.Expr]:
    """Of the sources that the column's own SELECT, and each around it, has given a name."""
    select = column.parent_select
    while select:
        aliases = (one for one in select.find_all(exp.TableAlias) if not isinstance(one.parent, exp.CTE))
        yield from (one for one in aliases if one.parent_select is select)
        select = select.parent_select


def _with_dependent_columns(node: exp.Table, table: Table, alias: str) -> Iterator[Edit]:
    """PostgreSQL allows `SELECT name ... GROUP BY id` of a table, but knows no key of a subquery."""
    select = node.parent_select
    if not (select and table.primary_key and (group := select.args.get("group"))):
        return

    def is_own(item: exp.Expr) -> bool:
        return isinstance(item, exp.Column) and item.table.lower() in ("", node.alias_or_name.lower())

    grouped = {}
    for item in group.expressions:
        meant = item
        if item.is_int and 0 < int(item.name) <= len(select.expressions):
            meant = select.expressions[int(item.name) - 1].unalias()
        elif isinstance(item, exp.Column) and not item.table and not table.column(item.name):
            meant = next((one.unalias() for one in select.expressions if one.alias == item.name), item)
        if is_own(meant):
            grouped[meant.name.lower()] = item
    if not all(name.lower() in grouped for name in table.primary_key):
        return
    clauses = [*select.expressions, *filter(None, map(select.args.get, ("having", "order")))]
    used = [one for clause in clauses for one in clause.walk(prune=_is_aggregate)]
    is_whole = any(
        (isinstance(one, exp.Star) and one.parent is select) or (is_own(one) and one.name in ("*", node.alias_or_name))
        for one in used
    )
    names = {one.name.lower() for one in used if is_own(one)}
    added = [c.name for c in table.columns if (is_whole or c.name.lower() in names) and c.name.lower() not in grouped]
    key = grouped[table.primary_key[0].lower()]
    start = span_of(*(key.parts if isinstance(key, exp.Column) else [key]))[0]
    yield start, start, "".join(f"{alias}.{quote(name, 'postgres')}, " for name in added)


def _is_aggregate(node: exp.Expr) -> bool:
    return isinstance(node, exp.AggFunc) and not isinstance(node.parent, exp.Window)
