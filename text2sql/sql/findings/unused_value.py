"""A number, a stored value, a column or a period that the question names, and that the query never uses.

For "How many orders came from Lyon in 2024?":

Before: SELECT count(*) FROM orders WHERE city = 'Lyon'
After:  SELECT count(*) FROM orders WHERE city = 'Lyon' AND placed_at >= '2024-01-01' AND placed_at < '2025-01-01'
"""

import datetime as dt
import re
from collections.abc import Iterator

from sqlglot import exp

from text2sql.language.english.definitions import COUNTS, MAY_BE_NO_DAY
from text2sql.language.english.names import LABELS
from text2sql.language.words import search_terms, terms, words
from text2sql.sql.asked import NamedPeriod
from text2sql.sql.describe import literal
from text2sql.sql.query import Finding, Query

NUMBER = re.compile(r"(?<![\w.-])\d+(?:,\d{3})*(?:\.\d+)?(?![\w-])")
SCALES = (1, 100, 0.01, 1000, 10**6, 10**9, 60, 3600, 24, 7, 12)
"""Percent, cents, thousands and units of time."""
READS_THE_CLOCK = re.compile(r"(?i)\b(current_date|current_timestamp|now|today|curdate|getdate|sysdate)\b")
EPOCH = re.compile(r"\b\d{10,}\b")


def unused_value(query: Query) -> Iterator[Finding]:
    question = query.asked.question
    lacking = [f'the period "{one.text}"' for one in query.asked.periods if not _uses_period(query, one)]
    for period in query.asked.periods:
        question = question.replace(period.text, " ")
    lacking += [f"the number {text}" for text in NUMBER.findall(question) if not _uses_number(query, text)]
    lacking += [f'"{word}"' for word in words(question) if word in COUNTS and not _uses_count(query, word)]
    lacking += [*_unused_texts(query), *_unused_columns(query)]
    if lacking:
        named = ", and ".join(dict.fromkeys(lacking))
        yield Finding(rule="unused_value", message=f"The question names {named}, which the query does not use.")


def _uses_period(query: Query, period: NamedPeriod) -> bool:
    days = [day for day in (period.start, period.end, period.end and period.end - dt.timedelta(days=1)) if day]
    marks = [*(str(day.year) for day in days), *re.findall(r"\d+", period.text)]
    is_now = period.start == query.asked.today and period.end == days[0] + dt.timedelta(days=1)  # "Today's customers".
    is_explained = is_now or period.text.lower() in query.asked.evidence.lower()
    return (
        is_explained
        or bool(MAY_BE_NO_DAY.fullmatch(period.text))
        or any(mark in query.sql for mark in marks)
        or bool(EPOCH.search(query.sql))
        or bool(READS_THE_CLOCK.search(query.sql) and not re.search(r"\d{4}", period.text))
    )


def _uses_number(query: Query, text: str) -> bool:
    number = float(text.replace(",", ""))
    remarks = " ".join(one.column.comment for one in query.binding.references if one.column)
    if number <= 2 or any(text.replace(",", "") in place for place in (query.sql, query.asked.evidence, remarks)):
        return True
    used = [float(one) for one in re.findall(r"\d+(?:\.\d+)?", " ".join(query.literals))]
    return any(abs(one - number) <= 1 or any(abs(one - number * k) < 1e-9 for k in SCALES) for one in used)


def _uses_count(query: Query, word: str) -> bool:
    is_a_name = any(word in words(text) for text in (query.sql, query.asked.evidence))
    return is_a_name or _uses_number(query, str(COUNTS[word])) or len(query.result or ()) == COUNTS[word]


def _unused_columns(query: Query) -> Iterator[str]:
    """Those of its tables and their neighbours whose whole name the question has, in two words or more."""
    asked, used = f" {' '.join(terms(query.asked.question))} ", set(terms(" ".join([query.sql, *_real_names(query)])))
    near = {link.end.full_name: link.end for table in query.tables.values() for link in query.keys.links(table)}
    for table in () if isinstance(query.tree, exp.Select) and query.tree.is_star else (near | query.tables).values():
        for column in table.columns:
            own = terms(column.name)
            is_named = len(own) > 1 and own[-1] not in LABELS and f" {' '.join(own)} " in asked
            if is_named and not used.issuperset(own) and column.name.lower() not in query.asked.evidence.lower():
                yield f"the column {table.name}.{column.name}"


def _real_names(query: Query) -> list[str]:
    """A query may write `SurfaceArea` as one word."""
    return [one.column.name for one in query.binding.references if one.column]


def _is_a_category(query: Query, table_name: str, column: str) -> bool:
    table = query.tables.get(table_name)
    profile = query.probe.profile(table) if table else None
    return bool(profile and column in profile.columns and profile.columns[column].is_complete)


def _unused_texts(query: Query) -> Iterator[str]:
    asked = f" {' '.join(words(query.asked.question))} "
    remarks = (one.column.comment for one in query.binding.references if one.column)
    explained = set(
        terms(" ".join([query.sql, query.sql.lower(), query.asked.evidence, *_real_names(query), *remarks]))
    )
    for table, column, value in query.asked.values:
        own = search_terms(value.lower())
        if not own or f" {' '.join(words(value))} " not in asked or explained.intersection(own):
            continue
        # Some surname is spelt like nearly any word, so a name must be spelt as stored.
        is_a_name = not value.islower() and value in query.asked.question[1:]
        if is_a_name or len(own) > 1 or _is_a_category(query, table, column):
            explained.update(own)
            yield f"{literal(value)}, a value of {table}.{column}"
