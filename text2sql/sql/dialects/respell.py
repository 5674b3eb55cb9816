"""Quotes and row limits, which mean the same everywhere and are only spelt differently."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from text2sql.sql.catalog import Catalog
from text2sql.sql.dialects.engines import DUCKDB, ENGINES, MYSQL, POSTGRES, SQLITE, TSQL, Untranslatable
from text2sql.sql.dialects.neutral import tokenize
from text2sql.sql.parse import DEPTH_CHANGE

TOP = re.compile(r"(?i)top\s*(?:(\d+)|\(\s*(\d+)\s*\))\s*(?![\s\d.]|percent\b|with\b)")
LIMIT_WITH_COMMA = re.compile(r"(?i)limit\s+(\d+)\s*,\s*(\d+)")
FETCH = re.compile(r"(?i)(?:offset\s+(\d+)\s+(?:rows?\s+)?)?fetch\s+(?:first|next)\s+(?:(\d+)\s+)?rows?\s+only")
SET_OPERATORS = (TokenType.UNION, TokenType.INTERSECT, TokenType.EXCEPT)


@dataclass
class Respelt:
    sql: str
    homes: set[str] = field(default_factory=lambda: set(ENGINES))
    """The engines that have the spellings which the author used."""


def respell(sql: str, catalog: Catalog) -> Respelt:
    result, tokens = Respelt(sql), tokenize(sql)
    edits = [*_quotes(result, tokens, catalog), *_limits(result, tokens, catalog.dialect)]
    for start, end, text in sorted(edits, reverse=True):
        result.sql = result.sql[:start] + text + result.sql[end:]
    return result


def _quotes(result: Respelt, tokens: list[Token], catalog: Catalog) -> Iterator[tuple[int, int, str]]:
    quoted = [token for token in tokens if token.token_type == TokenType.IDENTIFIER]
    if len({result.sql[token.start] for token in quoted}) > 1:
        raise Untranslatable("Beside backticks, double quotes may be meant for text.")
    names = _names(tokens, catalog) if quoted else set()
    for token in quoted:
        is_name = token.text.lower() in names
        if result.sql[token.start] == "`":
            result.homes &= {MYSQL, SQLITE}
        elif is_name:
            result.homes -= {MYSQL}
        elif catalog.dialect == MYSQL:
            raise Untranslatable("The quotes may hold text, or a wrong name.")
        if catalog.dialect != SQLITE:
            yield token.start, token.end + 1, exp.to_identifier(token.text, quoted=True).sql(catalog.dialect)


def _names(tokens: list[Token], catalog: Catalog) -> set[str]:
    """The aliases in the query, and the tables that it names with their columns."""
    words = {token.text.lower() for token in tokens}
    tables = [table for table in catalog if table.name.lower() in words]
    names = {name.lower() for table in tables for name in (table.name, table.schema_name)}
    names |= {column.name.lower() for table in tables for column in table.columns}
    for index, token in enumerate(tokens):
        before, after = tokens[index - 1], tokens[(index + 1) % len(tokens)]
        if before.token_type == TokenType.ALIAS or after.token_type == TokenType.DOT:
            names.add(token.text.lower())
    return names


def _limits(result: Respelt, tokens: list[Token], target: str) -> Iterator[tuple[int, int, str]]:
    done = 0
    for index, token in enumerate(tokens):
        if token.start < done:
            continue
        follows_select = tokens[index - 1].token_type in (TokenType.SELECT, TokenType.DISTINCT)
        if follows_select and (found := TOP.match(result.sql, token.start)):
            result.homes &= {TSQL}
            end = _end_of_select(tokens, index)
            yield token.start, found.end(), ""
            yield end, end, f" LIMIT {found[1] or found[2]}"
        elif found := LIMIT_WITH_COMMA.match(result.sql, token.start):
            result.homes &= {MYSQL, SQLITE}
            if target in (POSTGRES, DUCKDB):
                yield token.start, found.end(), f"LIMIT {found[2]} OFFSET {found[1]}"
        elif found := FETCH.match(result.sql, token.start):
            result.homes -= {SQLITE}
            done = found.end()
            if target in (SQLITE, MYSQL):
                offset = f" OFFSET {found[1]}" if found[1] else ""
                yield token.start, found.end(), f"LIMIT {found[2] or 1}{offset}"
        elif token.token_type == TokenType.LIMIT:
            result.homes -= {TSQL}


def _end_of_select(tokens: list[Token], index: int) -> int:
    """The place in the text after the SELECT that holds this token."""
    own = [tokens[index]]
    for side, sign in ((tokens[:index][::-1], -1), (tokens[index:], 1)):
        depth = 0
        for token in side:
            depth += sign * DEPTH_CHANGE.get(token.token_type, 0)
            if depth < 0:
                break
            if depth == 0 and token.token_type in SET_OPERATORS:
                raise Untranslatable("TOP limits one operand, and LIMIT would limit them all.")
            own.append(token)
    return max(token.end for token in own) + 1
