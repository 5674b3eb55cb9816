"""Statements from text, by tokens, so that a semicolon in a string or a comment splits nothing."""

import logging
import re

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from text2sql.errors import QueryError

MAX_LENGTH = 1_000_000
DEPTH_CHANGE = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}
MAX_DEPTH = 100

# sqlglot logs each statement that it keeps as an opaque command. We refuse those, with our own message.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())


def split(sql: str, dialect: str) -> list[list[Token]]:
    if len(sql) > MAX_LENGTH:
        raise QueryError(f"The query has {len(sql):,} characters; the limit is {MAX_LENGTH:,}.")
    try:
        sql.encode()
        tokens = Dialect.get_or_raise(dialect).tokenize(sql)
    except UnicodeEncodeError as error:
        raise QueryError("The query holds bytes that are not valid text.") from error
    except SqlglotError as error:
        raise QueryError("The query does not parse: a quote or a comment is not closed.") from error
    statements: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += DEPTH_CHANGE.get(token.token_type, 0)
        if depth > MAX_DEPTH:
            raise QueryError(f"The query nests more than {MAX_DEPTH} parentheses deep.")
        if token.token_type == TokenType.SEMICOLON:
            statements.append([])
        else:
            statements[-1].append(token)
    return [statement for statement in statements if statement]


def parse_statement(tokens: list[Token], sql: str, dialect: str) -> exp.Expr:
    try:
        tree = Dialect.get_or_raise(dialect).parser().parse(tokens, sql)[0]
    except ParseError as error:
        first = error.errors[0] if error.errors else {}
        where = f" near '{first['highlight']}' (line {first['line']})" if first.get("highlight") else ""
        raise QueryError(f"The query does not parse: syntax error{where}.") from error
    except RecursionError as error:
        raise QueryError("The query nests too deeply to be checked.") from error
    except Exception as error:  # Some malformed calls raise a plain error in sqlglot's builders.
        raise QueryError(f"The query does not parse: {error}.") from error
    if tree is None:
        raise QueryError("The query does not parse.")
    return tree


def parse_query(sql: str, dialect: str) -> exp.Expr | None:
    """The tree of `sql` if it is a single query that can be analysed, else None. See also `outline_query`."""
    try:
        statements = split(sql, dialect)
        tree = parse_statement(statements[0], sql, dialect) if len(statements) == 1 else None
    except QueryError:
        return None
    # sqlglot's scopes fail on DuckDB's PIVOT statement, whose columns depend on the data.
    if tree is None or (dialect == "duckdb" and any(pivot.this for pivot in tree.find_all(exp.Pivot))):
        return None
    return tree if isinstance(tree, exp.Query | exp.Values) else None


def fingerprint(sql: str, dialect: str) -> str:
    """The same for two queries that differ only in spacing, comments and the case of names and keywords."""
    try:
        tokens = [token for statement in split(sql, dialect) for token in statement]
    except QueryError:
        return " ".join(sql.split())
    quoted = (TokenType.STRING, TokenType.IDENTIFIER)
    return " ".join(repr(token.text) if token.token_type in quoted else token.text.lower() for token in tokens)


def is_ordered(sql: str, dialect: str) -> bool:
    """Whether the query orders its own result. An ORDER BY in a subquery or a window does not."""
    tree = parse_query(sql, dialect)
    while isinstance(tree, exp.Subquery) and not tree.args.get("order"):
        tree = tree.this
    return bool(tree and tree.args.get("order"))


def one_line(sql: str) -> str:
    """Without comments, which would swallow the rest of the line."""
    pieces = re.sub(r"""('[^']*'|"[^"]*")|(?:\s|--[^\n]*|/\*.*?\*/)+""", lambda m: m[1] or " ", sql, flags=re.DOTALL)
    return re.sub(r"[\r\n\t]", " ", pieces).strip()
