"""Finds the SQL in a model's reply."""

import json
import re
from collections.abc import Iterator
from typing import Any

from text2sql.sql.bind import binds
from text2sql.sql.catalog import Catalog
from text2sql.sql.parse import parse_query

# A tag that a quote or a wildcard follows is part of a string in the query.
THINK_END = re.compile(r"</think(?:ing)?>(?!['%])")
THINK_START = re.compile(r"<think(?:ing)?>(?!['%])")

FENCE = re.compile(
    r"""```+[ \t]*(?:(?!select\b|with\b)[\w+-]*[ \t]*\r?\n|(?:sql|sqlite|duckdb|json)[ \t])?
    (?P<body>(?:'[^'\n]*'|.)*?)(?:```+|\Z)""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
TAGS = re.compile(r"</?(?:sql|answer|query)>(?!['%])", re.IGNORECASE)

NAME = r"""(?:[\w.]+|"[^"\n]+"|`[^`\n]+`|\[[^\]\n]+\])"""
READ = rf"""(?:\(\s*){{0,3}}SELECT\b
    |WITH\s+(?:RECURSIVE\s+)?{NAME}\s*(?:\([^()]*\))?\s*AS\s*(?:(?:NOT\s+)?MATERIALIZED\s*)?\("""
WRITE = rf"""(?:INSERT|REPLACE|MERGE)\s+(?:OR\s+\w+\s+)?INTO\b|DELETE\s+FROM\b
    |UPDATE\s+{NAME}\s+(?:(?:AS\s+)?\w+\s+)?SET\b
    |(?:DROP|ALTER|TRUNCATE|CREATE)\s+(?:\w+\s+){{0,3}}(?:TABLE|VIEW|INDEX|TRIGGER|SCHEMA|DATABASE)\b
    |ATTACH\s+(?:DATABASE\s+)?['"]|VACUUM\s*(?:;|$|INTO\b)|PRAGMA\s+\w+|COPY\s+(?:\(|{NAME}\s+(?:TO|FROM)\s+')"""
START = re.compile(rf"(?<![\w(])(?:(?P<read>{READ})|(?P<write>{WRITE}))", re.IGNORECASE | re.VERBOSE)

# The sqlglot tokenizer stops at the apostrophe in closing prose, so the end is found with this one.
PIECE = re.compile(r"""'[^']*'|"[^"]*"|`[^`\n]*`|--[^\n]*|/\*.*?\*/|\.(?=\s|$)|[;()`\n]""", re.DOTALL)
CLAUSE = re.compile(
    r"""(?:SELECT|FROM|WHERE|GROUP\s+BY|ORDER\s+BY|HAVING|LIMIT|OFFSET|JOIN|LEFT|RIGHT|INNER|FULL|CROSS|NATURAL|ON
    |USING|AND|OR|UNION|EXCEPT|INTERSECT|WINDOW|QUALIFY|CASE|WHEN|THEN|ELSE|END|AS|ASC|DESC)\b""",
    re.IGNORECASE | re.VERBOSE,
)
PROSE = re.compile(r"\*\*|#|[^\x00-\x7f]|(?:[A-Z][a-z']+|I)(?:[ ,:!.]|$)|[a-z]+ [a-z]+ [a-z]+.*[.!]$")

UNANSWERABLE = re.compile(
    r"^[\s*#`-]*(?:sql\s+--\s*)?unanswerable\b[\s*]*:[\s*]*(?P<reason>[^\n`]*)", re.IGNORECASE | re.MULTILINE
)

MAX_CANDIDATES = 20


def without_thoughts(reply: str) -> str:
    """What follows the model's thoughts. Thoughts that never end leave nothing."""
    text = THINK_END.split(reply)[-1]
    return "" if THINK_START.search(text) else text.strip()


def extract_sql(reply: str, catalog: Catalog) -> str | None:
    """The last statement that binds to the catalog, else the last that parses, else the last."""
    candidates = _candidates(without_thoughts(reply), catalog.dialect)[::-1][:MAX_CANDIDATES]
    if len(candidates) > 1:
        for sql in candidates:
            if binds(sql, catalog):
                return sql
        for sql in candidates:
            if parse_query(sql, catalog.dialect):
                return sql
    return candidates[0] if candidates else None


def unanswerable_reason(reply: str) -> str | None:
    """Why the model holds that the data cannot answer the question, if it says so."""
    found = UNANSWERABLE.search(without_thoughts(reply))
    return (found["reason"].strip() or "The database does not hold what was asked.") if found else None


def json_objects(text: str) -> Iterator[dict[str, Any]]:
    """The outermost JSON objects in a text, whatever surrounds them."""
    decoder = json.JSONDecoder(strict=False)
    end = 0
    for tries, opening in enumerate(re.finditer(r'\{\s*"', text)):
        if opening.start() >= end and tries < 200:
            try:
                found, end = decoder.raw_decode(text, opening.start())
            except (ValueError, RecursionError):
                continue
            yield found


def _candidates(text: str, dialect: str) -> list[str]:
    in_json = [sql for found in json_objects(text) for sql in _sql_fields(found)]
    blocks = [block for sql in in_json for block in _fenced(sql) or [sql]] or _fenced(TAGS.sub("```", text))
    found = [sql for block in blocks for sql in _from_block(block, dialect)]
    return found or ([] if in_json else list(_bare(text, dialect)))


def _sql_fields(found: dict[str, Any]) -> Iterator[str]:
    for key, value in found.items():
        if isinstance(value, dict):
            yield from _sql_fields(value)
        elif isinstance(value, str) and key.lower() in ("sql", "query", "sql_query"):
            yield value


def _fenced(text: str) -> list[str]:
    return [match["body"] for match in FENCE.finditer(text)]


def _from_block(block: str, dialect: str) -> list[str]:
    sql = block.strip().rstrip("; \t\r\n")
    code = re.sub(r"\A(?:\s*(?:--[^\n]*|/\*.*?\*/))*\s*", "", sql, flags=re.DOTALL)
    if parse_query(sql, dialect):
        return [sql]
    if START.match(code):
        return [code[: _end(code, 0, dialect, fenced=True)].strip()]
    return list(_bare(sql, dialect))


def _bare(text: str, dialect: str) -> Iterator[str]:
    position = 0
    for _ in range(MAX_CANDIDATES * 5):
        start = START.search(text, position)
        if not start:
            return
        end = _end(text, start.start(), dialect, fenced=False)
        sql = text[start.start() : end].strip()
        word = sql.lstrip("( \n").split(maxsplit=1)[0]
        leads = text[: start.start()].rstrip(" \t*>")[-1:] in ("", "\n", ":", "`")
        if start["write"]:
            is_sql = word.isupper() or (leads and word.islower())
        elif parse_query(sql, dialect):
            is_sql = word.isupper() or (leads and bool(word.islower() or re.search(r"(?i)\bfrom\b", sql)))
        else:  # Broken SQL is still the model's answer, and the error will go back to it.
            is_sql = word.isupper() and leads
        if is_sql:
            yield sql
        position = end if is_sql else start.end()


def _end(text: str, start: int, dialect: str, fenced: bool) -> int:
    """Where the statement ends. It is never cut back to the part that parses, which would drop a filter."""
    depth = 0
    for piece in PIECE.finditer(text, start):
        mark, rest = piece[0], text[piece.end() : piece.end() + 500]
        depth += {"(": 1, ")": -1}.get(mark, 0)
        if mark == ";":
            follower = START.match(re.sub(r"\A(?:\s*--[^\n]*)*\s*", "", rest))
            if not (follower and (fenced or follower["write"])):  # Stacked statements go to the guard whole.
                return piece.start()
        elif fenced or depth > 0:
            continue
        elif mark in ("`", ".") or (mark[0] == "`" and text[start - 1 : start] == "`"):
            return piece.start()
        elif mark == "\n" and _is_prose(rest.lstrip(" \t").partition("\n")[0].strip()):
            before = text[start : piece.start()]
            if before.rstrip(" \t\r").endswith("\n") or parse_query(before, dialect):
                return piece.start()
    return len(text)


def _is_prose(line: str) -> bool:
    return bool(PROSE.match(line)) and (not CLAUSE.match(line) or line.endswith((".", "!", ":")))
