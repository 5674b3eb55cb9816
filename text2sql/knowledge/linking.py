"""Chooses what of a schema a question needs, within a token budget."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from text2sql.base.events import Listener
from text2sql.base.tokens import estimate_tokens
from text2sql.db.reader import DataReader
from text2sql.knowledge.inferred import with_inferred_keys
from text2sql.knowledge.linked import MAX_NAMES_LISTED, LinkedSchema, table_text
from text2sql.knowledge.log.log import QueryLog
from text2sql.knowledge.profile.profile import Profile
from text2sql.knowledge.profile.showing import SECONDS_A_QUERY, with_facts
from text2sql.knowledge.values import ValueIndex, value_index
from text2sql.language.words import terms
from text2sql.sql.catalog import Catalog, Table
from text2sql.sql.describe import MAX_COMMENT

MAX_TABLES = 30
MAX_PAST_QUERIES = 3
SECONDS_FOR_PROFILE = 4.0
"""For one question. What it leaves unread, the next goes on with."""
SHARE_WITH_GUIDANCE = 0.27
"""Of the budget, where dbt or the log say which tables matter. Past that, more tables are mostly look-alikes."""
LEAST_WITH_GUIDANCE = 7000


@dataclass(frozen=True)
class Wishes:
    max_tokens: int
    max_tables: int | None
    """For a schema that does not fit whole."""
    max_values: int
    samples: bool
    raw: bool
    profiled: bool
    spare_tokens: int
    """A schema may take so many more, if it then fits whole."""


def link_schema(db: DataReader, log: QueryLog | None, text: str, wishes: Wishes, listener: Listener) -> LinkedSchema:
    """A schema that fits the budget is kept whole."""
    catalog = db.catalog
    is_whole = wishes in db.cached_until_data_changes(catalog, _whole_schemas) or _fits(
        catalog, catalog, wishes.raw, wishes.max_tokens + wishes.spare_tokens
    )
    linked = (_link_whole if is_whole else _link_part)(db, log, text, wishes, listener)
    if not (log and wishes.profiled):
        return linked
    nearest = log.nearest(text, MAX_PAST_QUERIES, {table.full_name for table in linked.tables})
    return linked.replace(past_queries=tuple(log.shown(query) for query, _ in nearest))


def _whole_schemas(catalog: Catalog) -> dict[Wishes, tuple[object, LinkedSchema]]:
    """Each with how much had been read when it was made. Only the values differ from question to question."""
    return {}


def _link_whole(db: DataReader, log: QueryLog | None, text: str, wishes: Wishes, listener: Listener) -> LinkedSchema:
    catalog, progress = db.catalog, 0
    likely_first = _by_name(catalog, text)
    if wishes.profiled:
        profile = Profile.of(db)
        profile.read_tables(db, likely_first, SECONDS_FOR_PROFILE, SECONDS_A_QUERY, listener)
        progress = profile.progress
    index = value_index(db, likely_first) if wishes.max_values or wishes.samples else None
    known, read = db.cached_until_data_changes(catalog, _whole_schemas), (progress, index and index.columns_read)
    if wishes not in known or known[wishes][0] != read:
        known[wishes] = read, _whole(db, index, wishes)
    linked = known[wishes][1]
    if wishes.profiled and not linked.is_profiled:
        linked = _with_facts_where_needed(db, log, linked, text, wishes, listener)
    return linked.replace(values=tuple(index.search(text, wishes.max_values)) if index else ())


def _whole(db: DataReader, index: ValueIndex | None, wishes: Wishes) -> LinkedSchema:
    tables = list(catalog := db.catalog)
    # Keys from dbt or the log cover only some tables, while a database that declares keys has declared them all.
    has_all_keys = any(table.foreign_keys for table in tables) and not _has_guidance(catalog)
    if not wishes.raw and not has_all_keys:
        tables = with_inferred_keys(tables, db)
    if index and wishes.samples:
        with_examples = [_with_examples(table, index) for table in tables]
        if _fits(with_examples, catalog, wishes.raw, wishes.max_tokens + wishes.spare_tokens):
            tables = with_examples
    if wishes.profiled and _fits(
        profiled := with_facts(db, tables, SECONDS_A_QUERY), catalog, False, wishes.max_tokens
    ):
        return LinkedSchema(tables=tuple(profiled), is_profiled=True)
    return LinkedSchema(tables=tuple(tables), raw=wishes.raw)


def _with_facts_where_needed(
    db: DataReader, log: QueryLog | None, linked: LinkedSchema, text: str, wishes: Wishes, listener: Listener
) -> LinkedSchema:
    """For a schema that fits whole, but not with all of its profile. The likeliest tables get theirs."""
    from text2sql.knowledge.schema.choice import choose

    catalog, tables = db.catalog, {table.full_name: table for table in linked.tables}
    room = wishes.max_tokens - _size(linked.tables, catalog, raw=False)
    likely = [tables[one.table.full_name] for one in choose(db, log, text, MAX_TABLES, listener, 0).tables]
    for bare, profiled in zip(likely, with_facts(db, likely, 0), strict=True):
        room -= _size([profiled], catalog, raw=False) - _size([bare], catalog, raw=False)
        if room < 0:
            break
        tables[bare.full_name] = profiled
    return linked.replace(tables=tuple(tables.values()), is_profiled=True)


def _link_part(db: DataReader, log: QueryLog | None, text: str, wishes: Wishes, listener: Listener) -> LinkedSchema:
    # Only a large schema pays for numpy, the embedding model and LanceDB.
    from text2sql.knowledge.schema.choice import choose
    from text2sql.knowledge.schema.columns import narrowed

    catalog, raw, budget = db.catalog, wishes.raw, wishes.max_tokens
    choice = choose(db, log, text, wishes.max_tables or MAX_TABLES, listener, wishes.max_values)
    tables = [one.table for one in choice.tables]
    if wishes.samples:
        tables = [_with_examples(table, value_index(db, ())) for table in tables]
    if not raw:
        tables = with_inferred_keys(tables, db)
    if wishes.profiled:
        Profile.of(db).read_tables(db, tables, SECONDS_FOR_PROFILE, SECONDS_A_QUERY, listener)
        tables = with_facts(db, tables, SECONDS_A_QUERY)
    if _has_guidance(catalog) and not raw:
        budget = min(budget, max(int(budget * SHARE_WITH_GUIDANCE), LEAST_WITH_GUIDANCE))
    chosen: dict[str, Table] = {}
    room = int(budget * 0.9)  # The rest is for the names of the tables left out.
    for table in tables:
        share = min(room, max(room // 2, 150)) if len(tables) > 1 else room
        if not _fits([table], catalog, raw, share):
            table = narrowed(table, _columns_within(table, choice.columns, share))
        size = _size([table], catalog, raw)
        if chosen and size > room:
            break
        chosen[table.full_name] = table
        room -= size
    shown = {name for one in choice.tables if one.table.full_name in chosen for name in one.family}
    likely = [name for name in (*(table.full_name for table in tables), *choice.runners_up) if name not in shown]
    return LinkedSchema(
        tables=tuple(chosen[name] for name in sorted(chosen)),
        values=tuple(value for value in choice.values if value.table in chosen),
        left_out=tuple(likely[:MAX_NAMES_LISTED]),
        left_out_count=len(catalog) - len(shown),
        raw=raw,
        is_profiled=wishes.profiled,
        warnings=choice.warnings,
    )


def _has_guidance(catalog: Catalog) -> bool:
    return any(table.standing for table in catalog)


def _size(tables: Sequence[Table], catalog: Catalog, raw: bool) -> int:
    return sum(estimate_tokens(table_text(table, catalog, raw)) for table in tables)


def _fits(tables: Iterable[Table], catalog: Catalog, raw: bool, room: int) -> bool:
    for table in tables:
        room -= _size([table], catalog, raw)
        if room < 0:
            return False
    return True


def _with_examples(table: Table, index: ValueIndex) -> Table:
    return table.replace(columns=tuple(c.replace(examples=index.examples(table, c)) for c in table.columns))


def _by_name(catalog: Catalog, text: str) -> list[Table]:
    """The tables that the text names come first, in case there is no time to read the values of all."""
    asked = set(terms(text))
    return sorted(catalog, key=lambda table: -len(asked.intersection(terms(table.name))))


def _columns_within(table: Table, scores: Mapping[tuple[str, str], float], room: int) -> set[str]:
    """Keeps the keys and the columns that the table's facts name, then the likeliest."""
    facts = " ".join(fact.text for fact in table.facts)
    keys = {*table.primary_key, *(name for key in table.foreign_keys for name in key.columns)}
    keys |= {column.name for column in table.columns} & set(re.findall(r"\w+", facts))
    kept: set[str] = set()
    room -= 25 + estimate_tokens(table.comment[:MAX_COMMENT] + facts)
    for column in sorted(table.columns, key=lambda c: (c.name not in keys, -scores.get((table.full_name, c.name), 0))):
        remark = f"{column.comment[:MAX_COMMENT]} {column.examples}" + "; ".join(fact.text for fact in column.facts)
        room -= estimate_tokens(f"  {column.name} {column.type}, -- {remark}")
        if room < 0 and len(kept - keys) >= 3:
            break
        kept.add(column.name)
    return kept
