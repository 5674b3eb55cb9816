"""Questions that fit a schema, for an empty page."""

import re
from collections.abc import Iterator
from itertools import islice

from text2sql.language.english.common import plural
from text2sql.language.english.names import AMOUNT, KIND, NAME
from text2sql.language.words import spoken
from text2sql.sql.catalog import Catalog, Column, Table

MAX_TABLES = 200


def suggestions(catalog: Catalog, count: int = 4) -> list[str]:
    """Of different kinds, and about different tables where there are enough. The best connected tables come first."""
    tables = list(islice(catalog, MAX_TABLES))
    pointed_at = [key.table for table in tables for key in table.foreign_keys]
    tables.sort(key=lambda table: -2 * pointed_at.count(table.full_name) - len(table.foreign_keys))
    found: dict[int, tuple[str, str]] = {}
    for may_repeat in (False, True):
        for table in tables:
            for kind, question in _about(table):
                if kind not in found and (may_repeat or all(table.name != used for used, _ in found.values())):
                    found[kind] = table.name, question
    return [found[kind][1] for kind in sorted(found)][:count]


def _about(table: Table) -> Iterator[tuple[int, str]]:
    things = plural(spoken(table.short_name))
    amount = next((one for one in table.columns if one.is_number and AMOUNT.search(one.name)), None)
    if any(map(_is_date, table.columns)) and not any(NAME.search(one.name) for one in table.columns):
        yield 1, f"How many {things} were there each month?"
    if amount and any(NAME.search(one.name) for one in table.columns):
        yield 2, f"Which five {things} have the highest {spoken(amount.name)}?"
    if kind := next((one for one in table.columns if one.is_text and KIND.search(one.name)), None):
        yield 0, f"How many {things} are there in each {spoken(kind.name)}?"
    if amount:
        yield 3, f"What is the average {spoken(amount.name)} of {things}?"
    yield 4, f"How many {things} are there?"


def _is_date(column: Column) -> bool:
    return bool(re.search("(?i)date|timestamp", column.type))
