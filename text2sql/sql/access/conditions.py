"""A row rule as a condition that can stand inside anyone's query.

    region = :region        t2s_row.region = 'West'
    team IN :teams          t2s_row.team IN (3, 7)

Each value is written as a literal of the dialect. Each column is tied to its table, or else a query around the rule
could supply a column of that name.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from text2sql.errors import ConfigError, QueryError
from text2sql.sql.access.grants import Attribute, Scalar
from text2sql.sql.access.rewriting import ROW, Edit, edited, span_of
from text2sql.sql.bind import bind
from text2sql.sql.catalog import Catalog, Table
from text2sql.sql.describe import quote_table
from text2sql.sql.parse import split

FOR_A_LIST = {TokenType.EQ: "IN", TokenType.NEQ: "NOT IN"}
NAME = re.compile(r"[^\W\d]\w*")


def attributes_in(rule: str, dialect: str) -> set[str]:
    """Raises ConfigError."""
    return {name.text for _, _, name in _placeholders(_tokens(rule, dialect), rule)}


def condition_on(table: Table, rule: str, attributes: Mapping[str, Attribute], whole: Catalog) -> str:
    """Raises ConfigError. No message quotes the rule, since it may reach a user whom the rule restricts."""
    dialect = whole.dialect
    before = f"SELECT 1 FROM {quote_table(table, dialect)} WHERE "
    sql = f"{before}({_with_values(rule, attributes, dialect)})"
    binding = bind(sql, whole)
    if binding is None or not isinstance(binding.tree, exp.Select):
        raise ConfigError(f"The row rule for {table.full_name} is not an SQL condition, such as region = :region.")
    unknown = [one.name for one in binding.unknown_tables] + [r.node.name for r in binding.references if not r.known]
    if unknown:
        raise ConfigError(f"The row rule for {table.full_name} names {unknown[0]}, which is no table or column there.")
    edits: list[Edit] = []
    for reference in binding.references:
        if reference.source and reference.source.node is binding.tree.args["from_"].this:
            start, name = span_of(*reference.node.parts)[0], span_of(reference.node.this)[0]
            edits.append((start, name, f"{ROW}."))
        if reference.column and reference.column.is_text:
            edits += _numbers_as_text(reference.node)
    return edited(sql, edits).removeprefix(before)


def _numbers_as_text(column: exp.Column) -> Iterator[Edit]:
    """With `store = 7` an engine would read each text as a number, and take '007' too, or fail on another's row."""
    if isinstance(column.parent, exp.EQ | exp.NEQ | exp.In):
        for operand in column.parent.iter_expressions():
            if isinstance(operand, exp.Literal) and operand.is_number:
                yield *span_of(operand), f"'{operand.name}'"


def _with_values(rule: str, attributes: Mapping[str, Attribute], dialect: str) -> str:
    tokens = _tokens(rule, dialect)
    edits: list[Edit] = [(0, tokens[0].start, ""), (tokens[-1].end + 1, len(rule), "")]
    for before, colon, name in _placeholders(tokens, rule):
        value, start = attributes[name.text], colon.start
        values = value if isinstance(value, tuple) else (value,)
        text = ", ".join(_literal(one, dialect) for one in values)
        if before and before.token_type == TokenType.IN:
            text = f" ({text})"
        elif before and before.token_type in FOR_A_LIST and len(values) > 1:
            start, text = before.start, f" {FOR_A_LIST[before.token_type]} ({text})"
        edits.append((start, name.end + 1, text))
    return edited(rule, edits)


def _literal(value: Scalar, dialect: str) -> str:
    text = exp.convert(value).sql(dialect)
    return f"({text})" if text.startswith("-") else text  # After another minus, it would begin a comment.


def _tokens(rule: str, dialect: str) -> list[Token]:
    try:
        (tokens,) = split(rule, dialect)
    except (QueryError, ValueError):
        raise ConfigError("A row rule must be one SQL condition, such as region = :region.") from None
    return tokens


def _placeholders(tokens: list[Token], rule: str) -> Iterator[tuple[Token | None, Token, Token]]:
    """Each as the token before it, its colon and its name."""
    for position, (colon, name) in enumerate(pairwise(tokens)):
        if colon.token_type == TokenType.COLON and NAME.fullmatch(rule, colon.end + 1, name.end + 1):
            yield tokens[position - 1] if position else None, colon, name
