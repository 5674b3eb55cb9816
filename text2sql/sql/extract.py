"""Finds the SQL in a model's reply."""

import json
import re
from collections.abc import Iterator
from typing import Any

from sqlglot import exp

from text2sql.sql.bind import binds
from text2sql.sql.catalog import Catalog
from text2sql.sql.outline import outline_query
from text2sql.sql.parse import parse_query
from text2sql.sql.thoughts import without_thoughts
from text2sql.sql.variants import LEADING_COMMENTS, announces_answer, by_preference

__all__ = ["extract_sql", "json_objects", "unanswerable_reason", "without_thoughts"]

FENCE = re.compile(
    r"""```+[ \t]*(?:(?!select\b|with\b|from\b|(?:un)?pivot\b)[\w+-]*[ \t]*\r?\n|(?:sql|sqlite|duckdb|json)[ \t])?
    (?P<body>(?:'[^'\n]*'|.)*?)(?:```+|\Z)""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
TAGS = re.compile(r"</?(?:sql|answer|query)>(?!['%])", re.IGNORECASE)

NAME = r"""(?:[\w.\\]+|"[^"\n]+"|`[^`\n]+`|\[[^\]\n]+\])"""
READ = rf"""(?:\(\s*){{0,3}}SELECT\b
    |WITH\s+(?:RECURSIVE\s+)?{NAME}\s*(?:\([^()]*\))?\s*AS\s*(?:(?:NOT\s+)?MATERIALIZED\s*)?\(
    |(?:\(\s*){{0,3}}(?:UN)?PIVOT(?:_WIDER|_LONGER)?\s+(?:\(\s*(?:SELECT|FROM|WITH|VALUES)\b
      |{NAME}\s+(?:\w+\s+){{0,3}}?(?:ON|USING|JOIN|GROUP)\b)"""
INSPECTION = r"(?:EXPLAIN|DESCRIBE|SUMMARIZE|SHOW)[ \t]+[\w(\"']"
WRITE = rf"""(?:INSERT|REPLACE|MERGE)\s+(?:OR\s+\w+\s+)?INTO\b|DELETE\s+FROM\b
    |UPDATE\s+{NAME}\s+(?:(?:AS\s+)?\w+\s+)?SET\b
    |(?:DROP|ALTER|TRUNCATE|CREATE)\s+(?:\w+\s+){{0,3}}(?:TABLE|VIEW|INDEX|TRIGGER|SCHEMA|DATABASE)\b
    |ATTACH\s+(?:DATABASE\s+)?['"]|VACUUM\s*(?:;|$|INTO\b)|PRAGMA\s+\w+|COPY\s+(?:\(|{NAME}\s+(?:TO|FROM)\s+')"""
START = re.compile(
    rf"(?<![\w(])(?:(?P<read>{READ})|(?P<write>{WRITE})|(?P<from>FROM\s+[\w(\"'])|(?P<inspection>{INSPECTION}))",
    re.IGNORECASE | re.VERBOSE,
)

# The sqlglot tokenizer stops at the apostrophe in closing prose, so the end is found with this one.
PIECE = re.compile(r"""'[^']*'|"[^"]*"|`[^`\n]*`|--[^\n]*|/\*.*?\*/|\.(?=\s|$)|[;()`\n]""", re.DOTALL)
CLAUSE = re.compile(
    r"""(?:SELECT|FROM|WHERE|GROUP\s+BY|ORDER\s+BY|HAVING|LIMIT|OFFSET|JOIN|LEFT|RIGHT|INNER|FULL|CROSS|NATURAL|ON
    |USING|AND|OR|UNION|EXCEPT|INTERSECT|WINDOW|QUALIFY|CASE|WHEN|THEN|ELSE|END|AS|ASC|DESC|INTO)\b""",
    re.IGNORECASE | re.VERBOSE,
)
PROSE = re.compile(r"\*\*|#|[^\x00-\x7f]|(?:[A-Z][a-z']+|I)(?:[ ,:!.]|$)|[a-z]+ [a-z]+ [a-z]+.*[.!]$")

UNANSWERABLE = re.compile(
    r"^[\s*#`-]*(?:sql\s+--\s*)?unanswerable\b[\s*]*:[\s*]*(?P<reason>[^\n`]*)", re.IGNORECASE | re.MULTILINE
)

# In a string, `\_` is a LIKE pattern's own escape. In MySQL a backslash also escapes a quote, and "text" is a string.
STRINGS = r"""\bE'(?:[^'\\]|\\.)*'|'[^']*'|\$(?P<tag>\w*)\$.*?\$(?P=tag)\$|LIKE\s*"[^"]*\""""
MYSQL_STRINGS = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
BACKSLASH_DIALECTS = ("mysql", "starrocks", "doris", "bigquery", "databricks", "spark", "hive")
ESCAPE = r"\\(?P<sign>[_*<>()\[\]|#+=!.~-])"

MAX_CANDIDATES = 20


def extract_sql(reply: str, catalog: Catalog) -> str | None:
    """The last statement that fits the catalog, else the last that parses, else the last. Extras do not count."""
    text, dialect = without_thoughts(reply), catalog.dialect
    candidates = [_unescaped(sql, dialect) for sql in by_preference(_candidates(text, dialect), text)[:MAX_CANDIDATES]]
    if len(candidates) > 1:
        for sql in candidates:
            if _fits(sql, catalog):
                return sql
        for sql in candidates:
            if outline_query(sql, dialect):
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


def _fits(sql: str, catalog: Catalog) -> bool:
    """Where the columns cannot be traced, as in a PIVOT, the tables decide."""
    tree = outline_query(sql, catalog.dialect)
    if tree is None or (parse_query(sql, catalog.dialect) and not tree.find(exp.Pivot)):
        return binds(sql, catalog)
    ctes = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    tables = [table for table in tree.find_all(exp.Table) if isinstance(table.this, exp.Identifier)]
    return all(table.name.lower() in ctes or catalog.table(table.name, table.db) for table in tables)


def _unescaped(sql: str, dialect: str) -> str:
    """Without Markdown's escapes, outside strings and comments."""
    if "\\" not in sql:
        return sql

    def plain(found: re.Match[str]) -> str:
        if found["name"]:
            return found["name"].replace("\\_", "_")
        return found["sign"] or found[0]

    strings = MYSQL_STRINGS if dialect in BACKSLASH_DIALECTS else STRINGS
    return re.sub(rf"""(?is){strings}|--[^\n]*|/\*.*?\*/|(?P<name>"[^"]*"|`[^`]*`)|{ESCAPE}""", plain, sql)


def _is_query(sql: str, dialect: str) -> bool:
    return outline_query(_unescaped(sql, dialect), dialect) is not None


def _candidates(text: str, dialect: str) -> list[str]:
    # JSON has no escape `\_`, so its backslash is doubled to get through.
    as_json = re.sub(r"\\\\|\\(?=[_*])", r"\\\\", text)
    if in_json := [sql for found in json_objects(as_json) for sql in _sql_fields(found)]:
        blocks = [block for sql in in_json for block in _fenced(sql) or [sql]]
        return [sql for block in blocks for sql in _from_block(block, dialect)]
    marked = TAGS.sub("```", text)
    found = [sql for block in _fenced(marked) for sql in _from_block(block, dialect)]
    if not found:
        return list(_bare(text, dialect))
    # A correction may follow the last fence without one of its own.
    tail = marked[max(fence.end() for fence in FENCE.finditer(marked)) :]
    return found + [sql for sql in _bare(tail, dialect) if _is_correction(sql, tail, dialect)]


def _is_correction(sql: str, text: str, dialect: str) -> bool:
    """A piece of SQL that a sentence only mentions is none."""
    lead = text[: text.index(sql)]
    stands_alone = lead.rstrip(" \t*`")[-1:] in ("\n", ":")
    has_source = re.search(r"(?i)\b(?:from|(?:un)?pivot)\b", sql)
    return stands_alone and bool(has_source) and announces_answer(lead) and _is_query(sql, dialect)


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
    code = LEADING_COMMENTS.sub("", sql)
    if _is_query(sql, dialect):
        return [sql]
    start = START.match(code)
    if start and not ((start["from"] or start["inspection"]) and _is_heading(code, 0)):
        return [code[: _end(code, 0, dialect, fenced=True)].strip()]
    return list(_bare(sql, dialect))


def _bare(text: str, dialect: str) -> Iterator[str]:
    position = passed_over = 0
    is_first = True
    for _ in range(MAX_CANDIDATES * 10):
        start = START.search(text, position)
        if not start:
            return
        position = start.end() - 1
        before = text[: start.start()].rstrip(" \t*>")[-1:]
        leads = before in ("", "\n", ":", "`")
        # Elsewhere such a word is prose, a clause that prose quotes, or the rest of a broken query.
        may_open = leads and (before != "`" or is_first) and start.start() >= passed_over
        if (start["from"] or start["inspection"]) and (not may_open or _is_heading(text, start.start())):
            continue
        end = _end(text, start.start(), dialect, fenced=False)
        sql = text[start.start() : end].strip()
        if _is_statement(sql, start.lastgroup, leads, dialect):
            yield sql
            position, is_first = end, False
        elif start["from"] or (leads and start["read"] and start["read"].islower()):
            passed_over = end


def _is_heading(text: str, start: int) -> bool:
    """As in "From the orders table" or "SHOW ALL ORDERS:"."""
    line = text[start : start + 500].partition("\n")[0].rstrip()
    return line.split()[0].istitle() or line.endswith(":")


def _is_statement(sql: str, kind: str | None, leads: bool, dialect: str) -> bool:
    """Whether it is SQL, and not prose. `kind` is the group of START. It `leads` if no sentence runs into it."""
    word = sql.lstrip("( \n").split(maxsplit=1)[0]
    if kind == "write":
        return word.isupper() or (leads and word.islower())
    if kind == "inspection":
        return word.isupper()
    if kind == "from":
        # Only DuckDB runs these, but on any engine the SELECT alone would be a different query.
        has_select = bool(re.search(r"(?i)\bselect\b", sql))
        return (has_select or dialect == "duckdb") and _is_query(sql, dialect)
    if _is_query(sql, dialect):
        return word.isupper() or (leads and bool(word.islower() or re.search(r"(?i)\bfrom\b", sql)))
    return word.isupper() and leads  # Broken SQL is still the model's answer, and the error will go back to it.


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
            if before.rstrip(" \t\r").endswith("\n") or _is_query(before, dialect):
                return piece.start()
    return len(text)


def _is_prose(line: str) -> bool:
    return bool(PROSE.match(line)) and (not CLAUSE.match(line) or line.endswith((".", "!", ":")))
