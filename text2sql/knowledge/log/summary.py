"""What a log comes to: how often each table is used, the conventions, and the queries that are worth showing."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from sqlglot import exp

from text2sql.base.events import Event, Listener
from text2sql.base.frozen import Frozen
from text2sql.knowledge.log.parts import OTHER_LITERALS, Part, Parts, is_usable, parts_of
from text2sql.sql.bind import Binding, bind
from text2sql.sql.catalog import Catalog
from text2sql.sql.parse import one_line

MAX_PARSED = 6000
MAX_A_SHAPE = 5
MAX_LENGTH = 20_000
MAX_SHOWN_LENGTH = 900
MIN_QUERIES = 3
"""Fewer different queries make no convention, however often they were run."""
MIN_SHARE = 0.7
READS = re.compile(r"(?i)[(\s]*(select|with|from)\b")
WRITES = re.compile(
    r"(?i)(insert|update|delete|merge|replace|create|drop|alter|truncate|grant|revoke|copy|call|vacuum)\b"
    r"|with\b.*\b(insert into|delete from|update \S+ set)\b"
)
LITERALS = re.compile(r"'[^']*'|\b\d+(\.\d+)?\b")


class Convention(Frozen):
    kind: Literal["filter", "join", "name"]
    table: str
    """The one that it is shown with."""
    sql: str
    tables: tuple[str, ...]
    """Those that `sql` reads."""
    share: float
    """Of the different queries on `table`."""
    has_literals: bool
    name: str = ""
    columns: tuple[tuple[str, str], ...] = ()
    """For a join of two plain columns: each with its table."""


class PastQuery(Frozen):
    sql: str
    masked: str
    """Without its literals."""
    tables: tuple[str, ...]

    def without_values(self) -> "PastQuery":
        return self.replace(sql=self.masked)


class LogSummary(Frozen):
    counts: dict[str, int]
    """Of its statements: `used`, `repeats`, `writes`, `junk`, `other tables` and `not parsed`."""
    usage: dict[str, float]
    """How many different queries read each table."""
    conventions: tuple[Convention, ...]
    queries: tuple[PastQuery, ...]


@dataclass(frozen=True)
class _Parsed:
    parts: Parts
    weight: float
    """How many different queries of its shape it stands for."""
    shape: str
    query: PastQuery


def summarize(statements: Iterable[str], catalog: Catalog, listener: Listener) -> LogSummary:
    counts: Counter[str] = Counter()
    shapes = _by_shape(statements, counts)
    sample = _sample(shapes)
    counts["not parsed"] = sum(map(len, shapes.values())) - len(sample)
    taken = Counter(shape for shape, _ in sample)
    parsed = []
    for number, (shape, sql) in enumerate(sample):
        if number % 200 == 0:
            listener(Event("progress", "Reading the query log", number, len(sample)))
        binding = bind(sql, catalog)
        if binding is None or binding.tree.find(exp.Into):
            counts["junk" if binding is None else "writes"] += 1
        elif not is_usable(binding):
            counts["other tables"] += 1
        else:
            try:
                parts = parts_of(binding)
                query = PastQuery(sql=sql, masked=_masked(binding), tables=tuple(sorted(parts.tables)))
            except Exception:  # sqlglot cannot write all that it can read, and raises many kinds.
                counts["junk"] += 1
                continue
            counts["used"] += 1
            parsed.append(_Parsed(parts, len(shapes[shape]) / taken[shape], shape, query))
    by_table = defaultdict(list)
    for one in parsed:
        for table in one.parts.tables:
            by_table[table].append(one)
    conventions = [found for table in sorted(by_table) for found in _conventions(table, by_table[table])]
    return LogSummary(
        counts=dict(+counts),
        usage={table: round(_weight(by_table[table]), 1) for table in sorted(by_table)},
        conventions=(*conventions, *_names(parsed)),
        queries=tuple(_worth_showing(parsed, conventions)),
    )


def _by_shape(statements: Iterable[str], counts: Counter[str]) -> dict[str, dict[str, None]]:
    """The different queries that read, grouped by what is left of them without their literals."""
    shapes: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for statement, times in Counter(statements).items():
        sql = one_line(statement).rstrip("; ") if len(statement) <= MAX_LENGTH else ""
        if WRITES.match(sql):
            counts["writes"] += times
        elif not READS.match(sql):
            counts["junk"] += times
        else:
            alike = shapes[LITERALS.sub("?", sql).lower()]
            counts["repeats"] += times if sql in alike else times - 1
            alike[sql] = None
    return shapes


def _sample(shapes: dict[str, dict[str, None]]) -> list[tuple[str, str]]:
    """One query of each shape, the commonest shapes first, then a second of each, and so on."""
    ordered = sorted(shapes, key=lambda shape: (-min(len(shapes[shape]), MAX_A_SHAPE), _hash(shape)))[:MAX_PARSED]
    members = {shape: sorted(shapes[shape], key=_hash)[:MAX_A_SHAPE] for shape in ordered}
    turns = range(MAX_A_SHAPE)
    return [(shape, own[turn]) for turn in turns for shape, own in members.items() if turn < len(own)][:MAX_PARSED]


def _conventions(table: str, queries: Sequence[_Parsed]) -> Iterable[Convention]:
    """A filter may be on another table, which nearly every query on this one then joins."""
    total = _weight(queries)
    for part, having in _grouped((part, one) for one in queries for part in one.parts.filters).items():
        if len(having) >= MIN_QUERIES and _weight(having) >= MIN_SHARE * total:
            yield _convention("filter", table, part, _weight(having) / total)
    joins = _grouped((part, one) for one in queries for part in one.parts.joins if table in part.tables)
    for part, having in joins.items():
        rivals = max(_weight(others) for other, others in joins.items() if other.tables == part.tables)
        if len(having) >= MIN_QUERIES - 1 and 4 * _weight(having) >= rivals:
            yield _convention("join", table, part, _weight(having) / total)


def _names(parsed: Sequence[_Parsed]) -> Iterable[Convention]:
    """An alias that people give to one and the same formula."""
    uses: defaultdict[tuple[str, tuple[str, ...]], list[_Parsed]] = defaultdict(list)
    for one in parsed:
        for name, part in one.parts.named.items():
            uses[name, part.tables].append(one)
    for (name, tables), queries in sorted(uses.items()):
        formulas = _grouped((one.parts.named[name], one) for one in queries)
        part = max(formulas, key=lambda formula: _weight(formulas[formula]))
        share = _weight(formulas[part]) / _weight(queries)
        if len(name) > 2 and len(formulas[part]) >= MIN_QUERIES and share > 0.5:
            yield _convention("name", tables[0], part, share).replace(name=name)


def _worth_showing(parsed: Sequence[_Parsed], conventions: Sequence[Convention]) -> Iterable[PastQuery]:
    """One of each shape. A query that lacks a table's usual filter would teach the exception."""
    usual = defaultdict(set)
    for one in conventions:
        if one.kind == "filter" and one.tables == (one.table,):
            usual[one.table].add(one.sql)
    seen = set()
    for query in parsed:
        own = {part.sql for part in query.parts.filters}
        is_usual = all(usual[table] <= own for table in query.parts.tables)
        if is_usual and query.shape not in seen and len(query.query.sql) <= MAX_SHOWN_LENGTH:
            seen.add(query.shape)
            yield query.query


def _convention(kind: Literal["filter", "join", "name"], table: str, part: Part, share: float) -> Convention:
    return Convention(
        kind=kind,
        table=table,
        sql=part.sql,
        tables=part.tables,
        share=round(share, 3),
        has_literals=part.has_literals,
        columns=part.columns,
    )


def _grouped(pairs: Iterable[tuple[Part, _Parsed]]) -> dict[Part, list[_Parsed]]:
    found = defaultdict(list)
    for part, query in pairs:
        found[part].append(query)
    return dict(sorted(found.items(), key=lambda item: (-_weight(item[1]), item[0].sql)))


def _weight(queries: Iterable[_Parsed]) -> float:
    return sum(one.weight for one in queries)


def _masked(binding: Binding) -> str:
    """It changes the tree."""
    for node in list(binding.tree.find_all(exp.Literal, *OTHER_LITERALS, exp.JSONPath)):
        if node.root() is binding.tree:
            node.replace(exp.var("?"))
    for one in binding.references:
        if not one.known:  # SQLite reads an unknown "word" as text.
            one.node.replace(exp.var("?"))
    return binding.tree.sql(binding.catalog.dialect, comments=False)


def _hash(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
