"""A slip of syntax that can be undone in one way is undone.

Before: SELECT id FROM customers WHERE name = 'O'Brien'
After:  SELECT id FROM customers WHERE name = 'O''Brien'
"""

import re
from collections.abc import Iterator

from text2sql.sql.probe import Probe

QUOTED = r"""'(?:[^']|'')*'|"[^"]*"|--[^\n]*"""
CLAUSE = re.compile(r"(?i)\b(?:where|having|by|on|limit)\b")
SYNTAX = re.compile(r"(?i)syntax error|does not parse|incomplete input|unrecognized token|parser error")


def punctuation(sql: str, error: str, probe: Probe) -> Iterator[tuple[str, str]]:
    for message, mended in _guesses(sql.rstrip("; \n")) if SYNTAX.search(error) else ():
        if mended != sql.rstrip("; \n") and not SYNTAX.search(probe.rejection(mended) or ""):
            yield message, mended


def _guesses(sql: str) -> Iterator[tuple[str, str]]:
    yield "Typographic quotes became plain ones.", re.sub(r"[‘’]", "'", re.sub(r"[“”]", '"', sql))
    yield "An apostrophe inside text is written twice.", re.sub(r"(?<=[^\W\d])\\?'(?=[^\W\d])", "''", sql)
    yield "A comma before a keyword was dropped.", _outside_text(sql, r",(?=\s*(from|where|order|having|limit)\b)", "")
    yield "A second WHERE became AND.", _second_where(sql)
    code = re.sub(QUOTED, "", sql)
    surplus = code.count(")") - code.count("(")
    last_clause = CLAUSE.split(code)[-1]
    if surplus == 1 and sql.endswith(")") and not _has_precedence(last_clause):
        yield "A closing parenthesis too many was dropped.", sql[:-1]
    # Without a clause after the open subquery's last one, there is one place where it can end.
    if surplus == -1 and not re.search(r"(?is)\b(group|order|limit|and|or)\b|[-+].*[*/]", code[code.rfind("(") :]):
        yield "A closing parenthesis was added.", f"{sql})"


def _has_precedence(clause: str) -> bool:
    """In `a AND b OR c)` an opening parenthesis may be missing, and its place would matter."""
    has_logic = re.search(r"(?i)\bor\b|\bnot\b(?!\s+(null|in|like|between)\b)", clause) and re.search(
        r"(?i)\band\b", clause
    )
    return bool(has_logic or len(re.findall(r"[-+/]|(?<!\()\*", clause)) > 1)


def _outside_text(sql: str, pattern: str, new: str) -> str:
    return re.sub(rf"({QUOTED})|{pattern}", lambda match: match[1] or new, sql, flags=re.IGNORECASE)


def _second_where(sql: str) -> str:
    code = re.sub(QUOTED, lambda match: " " * len(match[0]), sql)
    found = re.search(r"(?is)\bwhere\b(?:(?!\b(?:select|or|group|join)\b).)*?\b(where)\b(?!.*\bor\b)", code)
    return f"{sql[: found.start(1)]}AND{sql[found.end(1) :]}" if found else sql
