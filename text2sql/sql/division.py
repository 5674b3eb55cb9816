from sqlglot import Dialect, exp, parse_one
from sqlglot.errors import SqlglotError


def drops_remainders(dialect: str) -> bool:
    return Dialect.get_or_raise(dialect).TYPED_DIVISION


def exact_division(sql: str, dialect: str) -> str:
    """Some engines drop the remainder when they divide two integers. A metric must not depend on that."""
    if "/" not in sql or not drops_remainders(dialect):
        return sql
    try:
        tree = parse_one(sql, dialect)
    except SqlglotError:
        return sql
    for division in list(tree.find_all(exp.Div)):
        division.set("this", exp.cast(division.this, "DOUBLE", copy=False))
    return tree.sql(dialect)
