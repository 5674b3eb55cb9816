"""What a query may not do once anything is kept from its caller, because it would read around the rewritten tables."""

import re
from collections.abc import Callable, Collection

from sqlglot import exp

from text2sql.errors import QueryError, QueryRefused
from text2sql.sql.functions import function_name, is_source, only_makes_rows
from text2sql.sql.outline import CALLS_WITH_CLAUSES, operators_in

SEES_MORE = {
    "duckdb": re.compile(r"stats|current_query|json_serialize_plan|pg_get_\w+"),
    "postgres": re.compile(r"current_query"),
    "clickhouse": re.compile(r"(dict|joinget)\w*|(global)?(not)?(null)?in(ignoreset)?|hascolumnintable"),
}
"""They show a whole column's range, the rewritten query, a view's text, or a table that they take by name."""
PLAIN = (
    *(exp.Where, exp.Having, exp.Column, exp.Identifier, exp.And, exp.Or, exp.Not, exp.Paren),
    *(exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.In, exp.Between, exp.Is),
)


def refuse_ways_around(tree: exp.Expr, dialect: str, functions: Collection[str], is_cut: Callable[[str], bool]) -> None:
    """`functions` are the database's own. `is_cut` says whether a table of that name has hidden columns."""
    for operator in operators_in(tree):
        if operator in functions:
            raise _refusal(f"the operator {operator}")
    for node in tree.walk():
        # In PostgreSQL a table is also a type, and `NULL::payroll` has the names of all its columns.
        if dialect == "postgres" and (kind := _type_name(node)) and is_cut(kind):
            raise QueryError(f'type "{kind}" does not exist')
        if isinstance(node, exp.Func):
            name = function_name(node)
            sees_more = dialect in SEES_MORE and SEES_MORE[dialect].fullmatch(name)
            if name in functions or sees_more or (is_source(node) and not only_makes_rows(node, dialect)):
                raise _refusal(f"{name}()")
        elif isinstance(node, exp.Column | exp.Dot) and len(node.parts) > 1 and node.name.lower() in functions:
            raise _refusal(f"{node.name}()")
        elif isinstance(node, exp.In) and _may_name_a_table(node, dialect):
            raise QueryRefused("Refused: IN needs a list or a subquery here.")
        elif isinstance(node, exp.Lateral) and not node.find(exp.Func, exp.Query, exp.Values):
            raise QueryRefused("Refused: LATERAL needs a subquery or a function here.")
        elif isinstance(node, exp.Describe | exp.Summarize | exp.Show):
            raise QueryRefused(f"Refused: {node.key.upper()} might show what this namespace hides.")


def only_compares(tree: exp.Expr, dialect: str) -> bool:
    """Whether no condition of a query can fail on a row, so that the engine may try them first and use an index.

    `WHERE id = 7` cannot. `WHERE CAST(name AS INT) = 7` can, and on DuckDB `WHERE name = 7` does just that.
    """
    if dialect not in ("sqlite", "postgres") or not isinstance(tree, exp.Select):
        return False
    if any(node is not tree for node in tree.find_all(exp.Query, exp.Lateral, exp.Unnest)):
        return False
    if any(map(is_source, tree.find_all(exp.Func))):
        return False
    conditions = [*map(tree.args.get, ("where", "having")), *(join.args.get("on") for join in tree.find_all(exp.Join))]
    return all(
        isinstance(node, PLAIN) or _is_settled(node)
        for condition in filter(None, conditions)
        for node in condition.walk(prune=_is_settled)
    )


def _is_settled(node: exp.Expr) -> bool:
    """A constant needs no row, and an aggregate sees only those that have passed."""
    is_constant = not node.find(exp.Column, exp.Star) and not isinstance(node, exp.Identifier)
    return is_constant or isinstance(node, exp.Count | exp.Sum | exp.Avg | exp.Min | exp.Max)


def _refusal(what: str) -> QueryRefused:
    return QueryRefused(f"Refused: {what} might read what this namespace hides.")


def _may_name_a_table(test: exp.In, dialect: str) -> bool:
    if dialect == "clickhouse" and len(test.expressions) == 1:
        return isinstance(test.expressions[0].unnest(), exp.Column)
    return bool(test.args.get("field")) and dialect in ("sqlite", "clickhouse")


def _type_name(node: exp.Expr) -> str | None:
    """In the outline of a call such as JSON_TABLE, any bare name may be a type's."""
    if isinstance(node, exp.DataType) and (kind := node.args.get("kind")):
        return str(kind.name if isinstance(kind, exp.Expr) else kind)
    if isinstance(node, exp.Column) and isinstance(node.parent, exp.Anonymous):
        return node.name if function_name(node.parent) in (*CALLS_WITH_CLAUSES, "columns") else None
    return None
