"""Reads a query without taking it for any one dialect, and prints it as it was written.

Each of sqlglot's parsers turns calls, types and intervals into nodes of its own, and loses how they were spelt. A
translation depends on that spelling, so these are hidden from the parser: a call stays an `Anonymous` node, and a type
or a constant such as `INTERVAL '1 day'` stays one word.
"""

import re
from collections.abc import Container, Iterator

from sqlglot import Dialect, exp
from sqlglot.tokenizer_core import Token, TokenType
from sqlglot.tokens import Tokenizer as BaseTokenizer

from text2sql.sql.dialects.engines import Untranslatable
from text2sql.sql.parse import parse_statement, split
from text2sql.sql.render import render

TYPE_NAME = r"(?:double\s+precision|signed\s+integer|\w+)(?:\s*\(\s*\d+\s*(?:,\s*\d+\s*)?\))?"
TYPE_AFTER_COLONS = re.compile(rf"(?i){TYPE_NAME}(?!\s+(?:with|without|varying)\b)\b|{TYPE_NAME}(?<=\))")
TYPE_IN_CAST = re.compile(rf"(?i){TYPE_NAME}(?=\s*\))")
UNIT = r"(?:year|quarter|month|week|day|hour|minute|second)s?"
CONSTANT = re.compile(
    rf"(?i)(?:date|timestamp|separator)\s*'[^']*'|interval\s*(?:(?:'[^']*'|-?\d+)\s*{UNIT}\b|'[^']*'(?!\s*\w+_))"
)
CALL_MARK = "()"
"""With this after its name, a function is one that sqlglot does not know."""


class Neutral(Dialect):
    NULL_ORDERING = "nulls_are_small"

    class Tokenizer(BaseTokenizer):
        IDENTIFIERS = ['"', "`"]  # noqa: RUF012
        HEX_STRINGS = [("0x", ""), ("x'", "'"), ("X'", "'")]  # noqa: RUF012
        KEYWORDS = BaseTokenizer.KEYWORDS | {"//": TokenType.DIV}


class NeutralReversed(Neutral):
    """A key that this dialect and `Neutral` sort alike has an explicit NULLS FIRST or NULLS LAST."""

    NULL_ORDERING = "nulls_are_large"


def tokenize(sql: str) -> list[Token]:
    statements = split(sql, "neutral")
    if len(statements) != 1:
        raise Untranslatable("It is not one statement.")
    return statements[0]


def read(sql: str, functions: Container[str]) -> exp.Expr:
    """The calls of `functions` become `Anonymous` nodes. Raises QueryError."""
    tokens = list(_masked(sql, functions))
    tree, other = (parse_statement(tokens, sql, dialect) for dialect in ("neutral", "neutralreversed"))
    for key, other_key in zip(tree.find_all(exp.Ordered), other.find_all(exp.Ordered), strict=True):
        if key.args["nulls_first"] == other_key.args["nulls_first"]:
            key.meta["nulls"] = "FIRST" if key.args["nulls_first"] else "LAST"
    for call in tree.find_all(exp.Anonymous):
        call.set("this", call.name.removesuffix(CALL_MARK))
    for name in tree.find_all(exp.Identifier):
        name.set("this", name.name.removesuffix(CALL_MARK))  # As in `WITH total(n) AS`.
        if name.quoted and "start" in name.meta:
            name.meta["written"] = sql[name.meta["start"] : name.meta["end"] + 1]
    operators = {token.text.upper() for token in tokens if token.token_type == TokenType.DIV}
    if len(operators) > 1:
        raise Untranslatable("No engine has both `//` and DIV.")
    for division in tree.find_all(exp.IntDiv):
        division.meta["operator"] = min(operators)
    for test in tree.find_all(exp.NullSafeEQ):
        test.meta["operator"] = "<=>" if "<=>" in sql else "IS NOT DISTINCT FROM"
    return tree


def _masked(sql: str, functions: Container[str]) -> Iterator[Token]:
    tokens, done = tokenize(sql), 0
    openers: list[str] = []  # The word before each parenthesis that is open.
    for index, token in enumerate(tokens):
        if token.start < done:
            continue
        before = tokens[index - 1]
        is_call = index + 1 < len(tokens) and tokens[index + 1].token_type == TokenType.L_PAREN
        text, found = "", None
        if token.token_type == TokenType.L_PAREN:
            openers.append(before.text.lower())
        elif token.token_type == TokenType.R_PAREN:
            openers = openers[:-1]
        elif before.token_type == TokenType.DCOLON and (found := TYPE_AFTER_COLONS.match(sql, token.start)):
            text = f"::{found[0]}"
        elif before.token_type == TokenType.ALIAS and openers[-1:] == ["cast"]:
            found = TYPE_IN_CAST.match(sql, token.start)
            text = f"AS {found[0]}" if found else ""
        elif found := CONSTANT.match(sql, token.start):
            text = found[0]
        elif is_call and token.token_type != TokenType.STRING and token.text.lower() in functions:
            text = token.text + CALL_MARK
        if text.lower().startswith("separator"):
            yield Token(TokenType.COMMA, ",")
        done = found.end() if found else token.end + 1
        yield Token(TokenType.VAR, text, token.line, token.col, token.start, done - 1) if text else token


def constant(node: exp.Expr | None, keyword: str) -> str | None:
    """What follows the keyword, if the node is a constant such as `DATE '2024-01-31'`."""
    if isinstance(node, exp.Column) and not node.this.args.get("quoted") and CONSTANT.fullmatch(node.name):
        return node.name[len(keyword) :].strip() if node.name.lower().startswith(keyword) else None
    return None


def written_type(cast: exp.Cast) -> str:
    """Such as `::numeric(10, 2)` or `AS date`. Empty for a type of a form that is not known here."""
    return cast.to.text("kind")


def show(node: exp.Expr) -> str:
    holder = exp.Paren(this=node.copy())
    for part in reversed(list(holder.this.dfs())):  # Inner nodes first.
        if text := _as_written(part):
            part.replace(exp.Var(this=text))
    return _plain(holder.this)


def _plain(node: exp.Expr) -> str:
    return render(node, "neutral", comments=False)


def _as_written(node: exp.Expr) -> str | None:
    if isinstance(node, exp.Identifier):
        return str(node.meta.get("written", ""))
    if isinstance(node, exp.Cast) and (name := written_type(node)):
        return f"{_plain(node.this)}{name}" if name.startswith("::") else f"CAST({_plain(node.this)} {name})"
    if isinstance(node, exp.Ordered):
        direction = {True: " DESC", False: " ASC", None: ""}[node.args.get("desc")]
        nulls = f" NULLS {node.meta['nulls']}" if "nulls" in node.meta else ""
        return f"{_plain(node.this)}{direction}{nulls}"
    if isinstance(node, exp.IntDiv | exp.NullSafeEQ):
        return f"{_plain(node.this)} {node.meta['operator']} {_plain(node.expression)}"
    if isinstance(node, exp.StrPosition):
        return f"POSITION({_plain(node.args['substr'])} IN {_plain(node.this)})"
    return None
