from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError


def exact_division(sql: str, dialect: str) -> str:
    """SQLite drops the remainder when it divides two integers. A metric must not depend on that."""
    if "/" not in sql or dialect != "sqlite":
        return sql
    try:
        tree = parse_one(sql, dialect)
    except SqlglotError:
        return sql
    for division in list(tree.find_all(exp.Div)):
        division.set("this", exp.cast(division.this, "DOUBLE", copy=False))
    return tree.sql(dialect)
