"""A query as the audit trail keeps it: with its tables, and with no literal."""

from sqlglot.tokenizer_core import Token, TokenType

from text2sql.errors import QueryError
from text2sql.run.attempt import Attempt
from text2sql.sql.access.rewriting import tables_in
from text2sql.sql.catalog import Catalog
from text2sql.sql.outline import outline_query
from text2sql.sql.parse import split
from text2sql.store.team import AuditedQuery

LONGEST = 10_000


def audited(attempt: Attempt, catalog: Catalog) -> AuditedQuery:
    tree = outline_query(attempt.sql, catalog.dialect)
    found = (catalog.table(node.name, node.db) for node in (tables_in(tree) if tree else ()))
    tables = {table.full_name: table for table in found if table}
    names = {name.lower() for table in tables.values() for name in table.all_names}
    return AuditedQuery(
        sql=_masked(attempt.sql, catalog.dialect, names)[:LONGEST],
        tables=tuple(sorted(tables)),
        outcome="refused" if attempt.refused else "failed" if attempt.error else "ran",
        rows=len(attempt.result.rows) if attempt.result else None,
    )


def _masked(sql: str, dialect: str, names: set[str]) -> str:
    """A quoted name may be text too: to SQLite, or as an alias that a model made of a value."""

    def shown(token: Token) -> str:
        kind = token.token_type
        is_value = kind == TokenType.NUMBER or kind.name.endswith("STRING") or kind == TokenType.HINT
        is_odd_name = kind == TokenType.IDENTIFIER and token.text.lower() not in names
        return "?" if is_value or is_odd_name else sql[token.start : token.end + 1]

    try:
        statements = split(sql, dialect)
    except QueryError:
        return "?"
    return "; ".join(
        "".join(
            (" " if position and token.start > tokens[position - 1].end + 1 else "") + shown(token)
            for position, token in enumerate(tokens)
        )
        for tokens in statements
    )
