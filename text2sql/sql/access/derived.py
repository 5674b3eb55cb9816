"""Which views and generated columns draw on something hidden. In doubt, they do."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from text2sql.errors import QueryError
from text2sql.sql.catalog import Table
from text2sql.sql.parse import DEPTH_CHANGE, parse_query, split

UNNAMED_READS = (exp.Columns, exp.PositionalColumn, exp.Pivot, exp.Summarize, exp.Describe)


def is_derived(table: Table) -> bool:
    """One of SQLite's virtual tables, such as a full-text index, may show another table's cells."""
    return table.is_view or table.ddl.upper().startswith("CREATE VIRTUAL")


def may_read(view: Table, table: Table, visible: Table | None, functions: Collection[str], dialect: str) -> bool:
    """`functions` are the database's own, in lower case. Any of them may read the table."""
    text = view.definition or view.ddl
    if not text or any(name.lower() in functions for name in re.findall(r"""([\w$]+)["`]?\s*\(""", text)):
        return True
    if table.full_name in view.reads_indirectly:
        return True
    if not (has_name(text, table.name) or has_name(text, table.short_name)):
        return False
    if not view.is_view:  # An index by `fts5(name, content='staff')` reads the columns that it names.
        return visible is None or any(table.column(c.name) and not visible.column(c.name) for c in view.columns)
    if visible is None:
        return True
    hidden = (column.name for column in table.columns if not visible.column(column.name))
    return any(has_name(text, name) for name in hidden) or _reads_unnamed(text, table, dialect)


def computed_from(table: Table, hidden: set[str], dialect: str) -> set[str]:
    formulas = {one.name.lower(): one.formula for one in table.columns if one.formula}
    with suppress(QueryError):
        formulas |= _declared_formulas(table.ddl, dialect) if table.ddl and not table.is_view else ()
    found: set[str] = set()
    while hidden := {
        one.name
        for one in table.columns
        if one.name not in found and any(has_name(formulas.get(one.name.lower(), ""), name) for name in hidden)
    }:
        found |= hidden
    return found


def body_of(definition: str, dialect: str) -> str:
    """The query of a view, without `CREATE VIEW ... AS` and what follows its last token. Empty if there is none."""
    with suppress(QueryError, IndexError):
        tokens, depth = split(definition, dialect)[0], 0
        if tokens[0].token_type != TokenType.CREATE:
            return definition[tokens[0].start : tokens[-1].end + 1]
        for position, token in enumerate(tokens):
            depth += DEPTH_CHANGE.get(token.token_type, 0)
            if token.token_type == TokenType.ALIAS and not depth:
                return definition[tokens[position + 1].start : tokens[-1].end + 1]
    return ""


def has_name(text: str, name: str) -> bool:
    return bool(re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", text))


def _reads_unnamed(text: str, table: Table, dialect: str) -> bool:
    """By `*`, as a whole row, by a pattern, by position, or by a name of its own."""
    tree = parse_query(body_of(text, dialect), dialect)
    if tree is None or tree.find(*UNNAMED_READS) or any(join.method for join in tree.find_all(exp.Join)):
        return True
    if any(not isinstance(star.parent, exp.Count) for star in tree.find_all(exp.Star)):
        return True
    uses = [one for one in tree.find_all(exp.Table) if one.name.lower() == table.name.lower()]
    rows = {one.alias_or_name.lower() for one in uses if not table.column(one.alias_or_name)}
    is_whole = any(column.name.lower() in rows for column in tree.find_all(exp.Column))
    return not uses or is_whole or any(one.alias_column_names for one in uses)


def _declared_formulas(ddl: str, dialect: str) -> Iterator[tuple[str, str]]:
    """By tokens, since a parser knows fewer of SQLite's types and constraints than SQLite does."""
    depth, name, start = 0, "", None
    for token in split(ddl, dialect)[0]:
        kind = token.token_type
        if depth == 1 and kind in (TokenType.COMMA, TokenType.R_PAREN):
            if start is not None:
                yield name, ddl[start : token.start]
            name, start = "", None
        elif depth == 1 and not name:
            name = token.text.lower()
        elif depth == 1 and kind == TokenType.ALIAS:
            start = token.end + 1
        depth += DEPTH_CHANGE.get(kind, 0)
