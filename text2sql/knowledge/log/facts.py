"""A log's conventions, as facts and keys on the tables that they are about."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from text2sql.knowledge.log.summary import Convention, LogSummary
from text2sql.sql.catalog import Catalog, Fact, ForeignKey, Table

MAX_A_KIND = 8
ENOUGH_TO_JUDGE = 50
"""Of a log with fewer queries, that it lacks a table says nothing."""
UNUSED = -0.3


def with_log(catalog: Catalog, summary: LogSummary) -> Catalog:
    by_table = defaultdict(list)
    for one in summary.conventions:
        by_table[one.table].append(one)
    most = max(summary.usage.values(), default=1)
    tables = []
    for table in catalog:
        own, usage = by_table[table.full_name], summary.usage.get(table.full_name, 0)
        standing = 0.5 * math.log1p(usage) / math.log1p(most)
        if not usage and summary.counts.get("used", 0) >= ENOUGH_TO_JUDGE:
            standing = UNUSED
        table = table.replace(foreign_keys=(*table.foreign_keys, *_keys(table, own, catalog)))
        facts = (*table.facts, *_facts(table, own))
        names = tuple(one.name for one in own if one.name)
        tables.append(table.replace(facts=facts, synonyms=names, standing=min(max(table.standing + standing, -1), 1)))
    return catalog.with_tables(tables, () if summary.usage else ["The query log has no query on these tables."])


def companions(summary: LogSummary, table: str) -> list[str]:
    """The other tables that nearly every query on this one filters by."""
    filters = (one for one in summary.conventions if one.kind == "filter" and one.table == table)
    return [other for one in filters for other in one.tables if other != table]


def _facts(table: Table, conventions: Sequence[Convention]) -> Iterator[Fact]:
    keys = {(key.columns[0], key.table, key.references[0]) for key in table.foreign_keys}
    for kind in ("filter", "name", "join"):
        for one in [one for one in conventions if one.kind == kind][:MAX_A_KIND]:
            sql = one.sql
            if one.tables == (table.full_name,):
                sql = re.sub(rf"('[^']*')|\b{re.escape(table.name)}\.", lambda found: found[1] or "", sql)
            if kind == "filter":
                text = f"{one.share:.0%} of past queries on it filter by {sql}"
            elif kind == "name":
                text = f"past queries define {one.name} as {sql}"
            elif one.columns and _key_of(table, one) in keys:
                continue
            else:
                text = f"past queries join on {sql}"
            yield Fact(
                source="log",
                text=text,
                quotes_values=one.has_literals,
                sql="" if kind == "join" else one.sql,
                name=one.name,
            )


def _keys(table: Table, conventions: Sequence[Convention], catalog: Catalog) -> Iterator[ForeignKey]:
    """A join is a key only if the other side is known to identify its rows."""
    taken = {name for key in table.foreign_keys for name in key.columns}
    for one in conventions:
        if one.kind == "join" and one.columns:
            own, other_table, other = _key_of(table, one)
            parent = catalog.table(other_table)
            if parent and parent.primary_key == (other,) and own not in taken and table.primary_key != (own,):
                taken.add(own)
                yield ForeignKey(columns=(own,), table=other_table, references=(other,), is_inferred=True)


def _key_of(table: Table, join: Convention) -> tuple[str, str, str]:
    """This table's column, the other table, and its column."""
    own, other = sorted(join.columns, key=lambda place: place[0] != table.full_name)
    return own[1], *other
