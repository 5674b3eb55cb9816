"""A query in DuckDB's SQL, for one source. Only what is known to give the same rows there is translated.

Before: SELECT city, avg(total) FROM dw.orders WHERE day >= current_date - 7 GROUP BY city
After:  SELECT city COLLATE "C", avg(CAST(total AS DOUBLE PRECISION)) FROM orders WHERE day >= DATE '2025-03-01' ...
"""

import datetime as dt
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from sqlglot import ErrorLevel, exp
from sqlglot.errors import SqlglotError

from text2sql.db.several.members import Remote
from text2sql.sql.describe import standard

Columns = dict[str, tuple[str, str]]
"""By name in lower case: its real name, and its kind."""
Scopes = Mapping[str, Columns]

CLAUSES = {"expressions", "from_", "joins", "where", "group", "having", "order", "limit", "offset", "distinct", "with_"}
COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between, exp.In)
COMPARE_BYTES = ("trino", "athena", "snowflake", "bigquery", "clickhouse", "spark", "databricks")
"""Engines that by default compare text as DuckDB does."""
TYPES = {"date": "DATE", "time": "TIMESTAMP", "instant": "TIMESTAMPTZ"}
NULL = "null"
"""The kind that goes with any other."""


class Untranslatable(Exception):
    pass


class Translator:
    """The query's tables have their schemas, and its columns their tables. `evaluate` gives a constant's value."""

    def __init__(self, remotes: Mapping[str, Remote], evaluate: Callable[[exp.Expr], Any]) -> None:
        self._remotes, self._evaluate = remotes, evaluate
        self._dialect = ""

    def remote(self, table: exp.Expr) -> Remote | None:
        return self._remotes.get(f"{table.db}.{table.name}".lower()) if isinstance(table, exp.Table) else None

    def translated(self, query: exp.Expr) -> tuple[str, str] | None:
        """The one source that it reads, and its SQL there."""
        tables = [table for table in query.find_all(exp.Table) if isinstance(table.this, exp.Identifier)]
        ctes = {cte.alias for cte in query.find_all(exp.CTE)}
        remotes = [self.remote(table) for table in tables if table.db or table.name not in ctes]
        if len({one and one.source for one in remotes}) != 1 or not (first := remotes[0]):
            return None
        self._dialect, holder = first.dialect, exp.Paren(this=query.copy())
        try:
            if self._dialect != "duckdb":
                self._query(holder.this, {})
            for table in list(holder.find_all(exp.Table)):
                if (remote := self.remote(table)) and not remote.is_read_as_stored:
                    reading = exp.var(standard(remote.reading, self._dialect))
                    table.replace(exp.Subquery(this=reading, alias=table.args.get("alias")))
                elif remote:
                    table.set("this", exp.to_identifier(remote.table.name, quoted=True))
                    table.set("db", exp.to_identifier(remote.table.schema_name or None, quoted=True))
            return first.source, holder.this.sql(self._dialect, unsupported_level=ErrorLevel.RAISE, comments=False)
        except (Untranslatable, SqlglotError):
            return None

    def _query(self, query: exp.Expr, outer: Scopes) -> Columns:
        scopes = dict(outer)
        if ctes := query.args.get("with_"):
            _require(not ctes.args.get("recursive"))
            for cte in ctes.expressions:
                _require(not cte.alias_column_names and cte.args.get("materialized") is None)
                scopes[f"cte {cte.alias}"] = self._query(cte.this, scopes)
        if isinstance(query, exp.Subquery):
            _require(_parts(query) <= {"this", "alias"} and not query.alias_column_names)
            return self._query(query.this, scopes)
        if isinstance(query, exp.Union):
            _require(_parts(query) <= {"this", "expression", "distinct", "with_"})
            left, right = self._query(query.this, scopes), self._query(query.expression, scopes)
            _require([kind for _, kind in left.values()] == [kind for _, kind in right.values()])
            _require(not query.args.get("distinct") or all(kind for _, kind in left.values()))
            return left
        _require(isinstance(query, exp.Select) and _parts(query) <= CLAUSES and query.args.get("from_"))
        return self._select(query, scopes)

    def _select(self, select: exp.Expr, scopes: dict[str, Columns]) -> Columns:
        joins = select.args.get("joins") or []
        for source in [select.args["from_"].this, *(join.this for join in joins)]:
            scopes[source.alias_or_name] = self._source(source, scopes)
        for join in joins:
            _require(_parts(join) <= {"this", "on", "side", "kind"} and join.side in ("", "LEFT"))
            _require(join.kind in ("", "INNER", "OUTER", "CROSS"))
        for test in [
            *(join.args.get("on") for join in joins),
            *(_inside(select, name) for name in ("where", "having")),
        ]:
            _require(test is None or self._kind(test, scopes) == "truth")
        columns = {item.alias: (item.alias, self._kind(item.this, scopes)) for item in list(select.expressions)}
        _require(len(columns) == len(select.expressions) and "" not in columns)
        if distinct := select.args.get("distinct"):
            _require(not _parts(distinct) and all(kind for _, kind in columns.values()))
        if group := select.args.get("group"):
            _require(_parts(group) == {"expressions"} and all(key.find(exp.Column) for key in group.expressions))
            _require(all(self._kind(key, scopes) for key in list(group.expressions)))
        for ordered in select.args["order"].expressions if select.args.get("order") else ():
            key = ordered.this
            is_output = isinstance(key, exp.Column) and not key.table
            _require(
                columns.get(key.name, ("", ""))[1]
                if is_output
                else key.find(exp.Column, exp.Star) and self._kind(key, scopes)
            )
        for name in ("limit", "offset"):
            bound = select.args.get(name)
            _require(bound is None or (_parts(bound) == {"expression"} and bound.expression.is_int))
        return columns

    def _source(self, source: exp.Expr, scopes: Scopes) -> Columns:
        if isinstance(source, exp.Subquery):
            return self._query(source, {name: one for name, one in scopes.items() if name.startswith("cte ")})
        _require(isinstance(source, exp.Table) and _parts(source) <= {"this", "db", "alias"})
        _require(not source.alias_column_names)
        if remote := self.remote(source):
            return {one.name.lower(): (one.name, remote.kinds[one.name.lower()]) for one in remote.table.columns}
        _require(f"cte {source.name}" in scopes)
        return scopes[f"cte {source.name}"]

    def _kind(self, node: exp.Expr, scopes: Scopes, beside: str = "") -> str:
        """It also rewrites the node. A constant is read as the kind that it is `beside`."""
        if not node.find(exp.Column, exp.Star, exp.Query, exp.AggFunc, exp.Window, exp.Rand, exp.Uuid):
            return self._constant(node, beside)
        if isinstance(node, exp.Column):
            return self._column(node, scopes)
        if isinstance(node, exp.Paren):
            return self._kind(node.this, scopes)
        if isinstance(node, exp.AggFunc):
            return self._aggregate(node, scopes)
        if isinstance(node, exp.Subquery):  # Of several rows, SQLite would take the first.
            _require(node.this.find(exp.AggFunc) and not node.this.args.get("group") and self._dialect != "clickhouse")
            return self._only_kind(node, scopes)
        if isinstance(node, exp.Cast) and not isinstance(node, exp.TryCast):
            return self._cast(node, scopes)
        if isinstance(node, exp.Add | exp.Sub | exp.Mul | exp.Neg | exp.Abs | exp.Div):
            if isinstance(node, exp.Div):  # DuckDB alone gives infinity for a division by zero.
                _require(node.expression.is_number and node.expression.to_py())
                node.set("this", exp.cast(node.this, "DOUBLE"))
                _require(self._kind(node.this.this, scopes) == "number")
                return "number"
            _require(self._shared_kind(list(node.iter_expressions()), scopes) == "number")
            return "number"
        if isinstance(node, exp.Coalesce):
            return self._shared_kind(list(node.iter_expressions()), scopes)
        if isinstance(node, exp.Case) and not node.this:
            _require(all(self._kind(one.this, scopes) == "truth" for one in node.args["ifs"]))
            results = [*(one.args["true"] for one in node.args["ifs"]), node.args.get("default")]
            return self._shared_kind([one for one in results if one is not None], scopes)
        self._condition(node, scopes)
        return "truth"

    def _condition(self, node: exp.Expr, scopes: Scopes) -> None:
        if isinstance(node, exp.And | exp.Or | exp.Not):
            _require(self._shared_kind(list(node.iter_expressions()), scopes) == "truth")
        elif isinstance(node, exp.Is):
            _require(isinstance(node.expression, exp.Null))
            self._kind(node.this, scopes)
        elif isinstance(node, exp.Exists):
            _require(self._dialect != "clickhouse")
            self._query(node.this, scopes)
        elif isinstance(node, exp.In) and (listed := node.args.get("query")):
            _require(self._dialect != "clickhouse")  # There, IN is never NULL.
            _require(self._kind(node.this, scopes) == self._only_kind(listed, scopes) != "")
        elif isinstance(node, exp.Like):  # SQLite's ignores case, and the others have an escape sign.
            _require(self._dialect != "sqlite" and node.expression.is_string and "\\" not in node.expression.name)
            _require(self._dialect != "mysql" or "_" not in node.expression.name)
            _require(self._shared_kind([node.this, node.expression], scopes) == "text")
        else:
            _require(
                isinstance(node, COMPARISONS) and _parts(node) <= {"this", "expression", "expressions", "low", "high"}
            )
            self._shared_kind(list(node.iter_expressions()), scopes)

    def _shared_kind(self, nodes: list[exp.Expr], scopes: Scopes) -> str:
        kinds: list[str] = []
        for node in sorted(nodes, key=lambda one: one.find(exp.Column) is None):
            kinds.append(self._kind(node, scopes, beside=kinds[0] if kinds else ""))
        _require(len(found := set(kinds) - {NULL}) == 1 and "" not in found)
        return found.pop()

    def _only_kind(self, query: exp.Expr, scopes: Scopes) -> str:
        (_, kind), *others = self._query(query, scopes).values()
        _require(not others)
        return kind

    def _column(self, node: exp.Column, scopes: Scopes) -> str:
        _require(not node.db and node.name in scopes.get(node.table, {}))
        name, kind = scopes[node.table][node.name]
        node.set("this", exp.to_identifier(name, quoted=True))
        return kind if kind != "text" else self._as_bytes(node)

    def _as_bytes(self, node: exp.Expr) -> str:
        """DuckDB compares text byte by byte. PostgreSQL does for equality, where an index can then help."""
        clause = node.find_ancestor(exp.Where, exp.Join, exp.Select)
        is_matched = isinstance(node.parent, exp.EQ | exp.NEQ | exp.In) and not isinstance(clause, exp.Select)
        if self._dialect == "mysql":
            node.replace(exp.var(f"CAST(CONVERT({node.sql('mysql')} USING utf8mb4) AS BINARY)"))
        elif self._dialect == "sqlite" or (self._dialect == "postgres" and not is_matched):
            collation = "BINARY" if self._dialect == "sqlite" else '"C"'
            node.replace(exp.paren(exp.Collate(this=node.copy(), expression=exp.var(collation))))
        elif self._dialect not in (*COMPARE_BYTES, "postgres"):
            return ""
        return "text"

    def _aggregate(self, node: exp.Expr, scopes: Scopes) -> str:
        _require(isinstance(node, exp.Count | exp.Sum | exp.Avg | exp.Min | exp.Max) and not node.expressions)
        inner = node.this
        if isinstance(node, exp.Count):
            counted = (
                inner.expressions
                if isinstance(inner, exp.Distinct)
                else []
                if isinstance(inner, exp.Star | None)
                else [inner]
            )
            _require(len(counted) < 2 and all(self._kind(one, scopes) or one is inner for one in list(counted)))
            return "number"
        select = node.parent_select
        _require(self._dialect != "clickhouse" or (select and select.args.get("group")))  # Of no rows it gives 0.
        kind = self._kind(inner, scopes)
        _require(kind == "number" if isinstance(node, exp.Sum | exp.Avg) else kind not in ("", "truth"))
        if isinstance(node, exp.Avg):
            node.set("this", exp.cast(node.this, "DOUBLE"))
        return kind

    def _cast(self, node: exp.Cast, scopes: Scopes) -> str:
        kind = self._kind(node.this, scopes)
        if (kind == "text" and node.to.is_type("text") and not node.to.expressions) or (
            kind == "date" and node.to.is_type("date")
        ):
            node.replace(node.this)
            return kind
        _require(kind in ("time", "instant") and node.to.is_type("date"))
        if kind == "instant":
            zone = self._evaluate(exp.func("current_setting", exp.Literal.string("TimeZone")))
            node.set("this", exp.AtTimeZone(this=node.this, zone=exp.Literal.string(zone)))
        return "date"

    def _constant(self, node: exp.Expr, beside: str) -> str:
        is_retyped = beside in ("time", "instant") or (beside == "date" and node.is_string)
        value = self._evaluate(exp.cast(node.copy(), TYPES[beside]) if is_retyped else node)
        if isinstance(value, dt.datetime) and beside == "date" and not value.tzinfo and value.time() == dt.time():
            value = value.date()
        if value is None or isinstance(value, bool):
            node.replace(exp.convert(value))
            return NULL if value is None else "truth"
        if isinstance(value, int | float | Decimal):
            _require(math.isfinite(value))
            node.replace(exp.paren(exp.Literal.number(str(value))) if value < 0 else exp.Literal.number(str(value)))
            return "number"
        _require(isinstance(value, str | dt.date) and "\0" not in str(value))
        text = exp.Literal.string(str(value))
        if isinstance(value, str):
            node.replace(text)
            return self._as_bytes(text) if self._dialect == "mysql" else "text"
        kind = "date" if not isinstance(value, dt.datetime) else "instant" if value.tzinfo else "time"
        node.replace(text if self._dialect == "sqlite" else exp.cast(text, TYPES[kind], dialect="duckdb"))
        return kind


def _require(condition: object) -> None:
    if not condition:
        raise Untranslatable


def _parts(node: exp.Expr) -> set[str]:
    return {name for name, part in node.args.items() if part}


def _inside(select: exp.Expr, clause: str) -> exp.Expr | None:
    return select.args[clause].this if select.args.get(clause) else None
