"""On an engine where case matters, a name gets its real case, in quotes.

Before: SELECT UnitPrice FROM Products
After:  SELECT "UnitPrice" FROM "Products"
"""

from functools import partial

from sqlglot import Dialect, exp

from text2sql.sql.describe import CASE_MATTERS
from text2sql.sql.query import Faults, Query, Reading


def name_case(query: Query) -> Faults:
    may_be_the_account = query.dialect == "postgres" and "user" in query.sql.lower()
    if not (query.rejection or may_be_the_account) or query.dialect in ("sqlite", "duckdb"):
        return
    rules = Dialect.get_or_raise(query.dialect)
    meant: list[tuple[object, str]] = []
    for source in query.binding.sources:
        if source.table:
            meant += [(source.node.this, source.table.name), (source.node.args.get("db"), source.table.schema_name)]
    for found in query.binding.references:
        if found.source and found.table and found.column:
            if query.dialect in CASE_MATTERS:
                meant.append((found.node.this, found.column.name))
            if not found.source.node.alias:
                meant.append((found.node.args.get("table"), found.table.name))
    wrong = [
        (node, name)
        for node, name in meant
        if isinstance(node, exp.Identifier) and name and rules.normalize_identifier(node.copy()).name != name
        if query.dialect in CASE_MATTERS or (query.dialect in ("mysql", "clickhouse", "bigquery") and node.name != name)
    ]
    wrong = wrong if query.rejection else []
    if may_be_the_account and not wrong:  # PostgreSQL reads the bare word as `current_user`, and says nothing.
        wrong = [(node, name) for node, name in meant if isinstance(node, exp.Identifier) and _is_bare_user(node)]
    if wrong:
        names = ", ".join(dict.fromkeys(name for _, name in wrong))
        yield [Reading(f"These names must be written exactly: {names}.", partial(_rewrite, wrong))]


def _is_bare_user(node: exp.Identifier) -> bool:
    is_alone = isinstance(node.parent, exp.Column | exp.Table) and len(node.parent.parts) == 1
    return node.name.lower() == "user" and not node.quoted and is_alone


def _rewrite(wrong: list[tuple[exp.Identifier, str]]) -> None:
    for node, name in wrong:
        node.replace(exp.Identifier(this=name, quoted=True))
