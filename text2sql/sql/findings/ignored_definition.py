"""A column or a value that the evidence, a note or a formula of the log calls for, and that the query lacks.

With the evidence "a big order has total > 100":

Before: SELECT count(*) FROM orders
After:  SELECT count(*) FROM orders WHERE total > 100
"""

import re
from collections.abc import Iterable, Iterator

from sqlglot import exp, parse_one

from text2sql.language.english.definitions import CALLS_FOR_A_FILTER, OPERATIONS
from text2sql.language.words import terms
from text2sql.sql.catalog import Table
from text2sql.sql.probe import loosely
from text2sql.sql.query import Finding, Query

MAX_CLAUSE = 400
MAX_CLAUSES = 30
COMPARED = r"""\s*[`"]?\s*(?:[=<>]|!=|(?i:like|in|is|between)\s+(?i:[('"\d]|not|null))"""
VALUE = re.compile(r"""(?:[=<>]|(?i:like))\s*(?:'(?P<text>[^']+)'|(?P<number>\d+(?:\.\d+)?)(?![\w/-]))""")


def ignored_definition(query: Query) -> Iterator[Finding]:
    read = list(query.tables.values())
    near = [*read, *(link.end for table in read for link in query.keys.links(table))]
    clauses = [one.strip() for one in re.split(r"[;\n]", query.asked.evidence) if len(one) <= MAX_CLAUSE]
    for clause in clauses if len(clauses) <= MAX_CLAUSES else ():  # A whole document is about much else.
        lacking = _lacking_columns(query, clause, near, any_word=False)
        if lacking := [*lacking, *_lacking_values(query, clause), *_lacking_operations(query, clause)]:
            yield _doubt(f'The evidence says "{clause}"', lacking)
    for rule in query.catalog.rules:
        if CALLS_FOR_A_FILTER.search(rule) and (lacking := _lacking_columns(query, rule, read, any_word=True)):
            yield _doubt(f'A note says "{" ".join(rule.split())}"', lacking)
    asked = f" {' '.join(terms(query.asked.question))} "
    for fact in (fact for table in read if table.shows_facts for fact in table.facts if fact.name):
        if f" {' '.join(terms(fact.name))} " in asked:
            columns = parse_one(fact.sql, dialect=query.dialect).find_all(exp.Column)
            if lacking := [column.name for column in columns if column.name.lower() not in query.names]:
                yield _doubt(f"Past queries have a formula for {fact.name}", lacking)


def _doubt(definition: str, lacking: Iterable[str]) -> Finding:
    message = f"{definition}, but the query does not use {', '.join(dict.fromkeys(lacking))}."
    return Finding(rule="ignored_definition", message=message)


def _lacking_columns(query: Query, text: str, tables: Iterable[Table], any_word: bool) -> list[str]:
    """Without `any_word`, a plain word counts as a column's name only if it is quoted or compared with something."""
    lacking, folded = [], text.lower()
    names = {column.name for table in tables for column in table.columns if column.name.lower() in folded}
    keys = {name for table in tables for link in query.keys.links(table) for name, _ in link.pairs}
    for name in sorted(names, key=lambda name: (-len(name), name)):
        word = rf"(?<!\w)(?i:{re.escape(name)})(?!\w)"
        is_code = any_word or re.search(r"[_\d(]|[a-z][A-Z]", name)
        if re.search(word if is_code else rf"`{word}`|{word}{COMPARED}", text):
            text = re.sub(word, "\0", text)  # A shorter name may be a part of it.
            is_being_defined = folded.lstrip("` ").startswith(name.lower()) and re.search(r"[/*+]", text)
            if name.lower() not in query.names and name not in keys and not (_has_star(query) or is_being_defined):
                lacking.append(name)
    return lacking


def _has_star(query: Query) -> bool:
    return isinstance(query.tree, exp.Select) and query.tree.is_star and not query.tree.args.get("where")


def _lacking_values(query: Query, clause: str) -> Iterator[str]:
    used = [loosely(one).strip("%") for one in query.literals]
    for found in VALUE.finditer(clause):
        value = loosely(found["text"] or found["number"]).strip("%")
        is_used = any(value == one or (len(one) > 3 and (one in value or value in one)) for one in used)
        if not is_used and value not in loosely(" ".join(query.names)) and not _is_a_truth(query, value):
            yield found[0].lstrip("=<> ")


def _lacking_operations(query: Query, clause: str) -> list[str]:
    """An ordering may stand for an extreme, and an average for a division."""
    tree = query.tree
    descending = {bool(one.args.get("desc")) for one in tree.find_all(exp.Ordered)}
    is_used = {
        "a maximum": tree.find(exp.Max) or True in descending,
        "a minimum": tree.find(exp.Min) or False in descending,
        "an average": tree.find(exp.Avg, exp.Div),
        "a division": tree.find(exp.Div, exp.Avg),
        "a subtraction": tree.find(exp.Sub, exp.Neg, exp.DateDiff) or tree.find(exp.Case),
        "the factor 100": any(one.startswith("100") for one in query.literals),
    }
    return [name for name, sign in OPERATIONS.items() if sign.search(clause) and not is_used[name]]


def _is_a_truth(query: Query, value: str) -> bool:
    return value in ("0", "1") and query.tree.find(exp.Boolean) is not None
