"""Chooses what of a schema a question needs, within a token budget."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from text2sql.db.database import Database
from text2sql.frozen import Frozen
from text2sql.knowledge.values import StoredValue, ValueIndex, value_index
from text2sql.sql.catalog import Catalog, Column, Table
from text2sql.sql.describe import describe
from text2sql.tokens import estimate_tokens
from text2sql.words import STOPWORDS, terms

MAX_NAMES_LISTED = 40


class LinkedSchema(Frozen):
    tables: tuple[Table, ...]
    """In the catalog's order, not the question's, so that a model can reuse the prompt's prefix."""
    values: tuple[StoredValue, ...] = ()
    left_out: tuple[str, ...] = ()
    """The other tables' names, likeliest first."""
    raw: bool = False
    """Show the database's own CREATE statements."""

    @property
    def is_whole(self) -> bool:
        return not self.left_out and not any(table.columns_left_out for table in self.tables)

    def text(self, catalog: Catalog) -> str:
        parts = [_text(table, catalog, self.raw) for table in self.tables]
        if self.left_out:
            listed = self.left_out[: min(MAX_NAMES_LISTED, 4 * len(self.tables))]
            more = ", ..." if len(listed) < len(self.left_out) else ""
            parts.append(f"-- {len(self.left_out)} more tables are not shown: {', '.join(listed)}{more}")
        return "\n".join(parts)

    def union(self, other: "LinkedSchema") -> "LinkedSchema":
        tables = {table.full_name: table for table in self.tables}
        for table in other.tables:
            own = tables.get(table.full_name, table)
            added = [column for column in table.columns if not own.column(column.name)]
            tables[table.full_name] = own.replace(
                columns=(*own.columns, *added), columns_left_out=max(own.columns_left_out - len(added), 0)
            )
        return self.replace(
            tables=tuple(tables.values()),
            values=tuple(dict.fromkeys(self.values + other.values)),
            left_out=tuple(name for name in self.left_out if name not in tables),
        )


def link_schema(
    db: Database,
    text: str,
    max_tokens: int,
    max_tables: int | None = None,
    max_values: int = 10,
    examples: bool = True,
    raw: bool = False,
) -> LinkedSchema:
    """A schema that fits `max_tokens` is kept whole. `max_tables` bounds one that does not."""
    catalog = db.catalog
    asked = {term for term in terms(text) if term not in STOPWORDS} or set(terms(text))
    weights = _weights(catalog, asked)
    tables, values = list(catalog), []
    if max_values or examples:
        index = value_index(db, _ranked(catalog, weights, []))
        values = index.search(text, max_values)
        if examples:
            with_examples = [_with_examples(table, index) for table in tables]
            if _fits(with_examples, catalog, raw, max_tokens) or not _fits(tables, catalog, raw, max_tokens):
                tables = with_examples
    if _fits(tables, catalog, raw, max_tokens):
        return LinkedSchema(tables=tuple(tables), values=tuple(values), raw=raw)

    by_name = {table.full_name: table for table in tables}
    ranking = [by_name[table.full_name] for table in _ranked(catalog, weights, values)]
    chosen: dict[str, Table] = {}
    room = int(max_tokens * 0.9)  # The rest is for the names of the tables left out.
    for table in ranking[:max_tables]:
        share = min(room, max(room // 2, 150)) if len(ranking) > 1 else room
        cut = _narrowed(table, weights, values, catalog, share, raw)
        size = estimate_tokens(_text(cut, catalog, raw))
        if chosen and size > room:
            break
        chosen[table.full_name] = cut
        room -= size
    return LinkedSchema(
        tables=tuple(chosen[name] for name in by_name if name in chosen),
        values=tuple(value for value in values if value.table in chosen),
        left_out=tuple(table.full_name for table in ranking if table.full_name not in chosen),
        raw=raw,
    )


def _text(table: Table, catalog: Catalog, raw: bool) -> str:
    return f"{table.ddl};" if raw and not table.columns_left_out else describe(table, catalog)


def _fits(tables: Iterable[Table], catalog: Catalog, raw: bool, room: int) -> bool:
    for table in tables:
        room -= estimate_tokens(_text(table, catalog, raw))
        if room < 0:
            return False
    return True


def _with_examples(table: Table, index: ValueIndex) -> Table:
    return table.replace(columns=tuple(c.replace(examples=index.examples(table, c)) for c in table.columns))


def _weights(catalog: Catalog, asked: set[str]) -> dict[str, float]:
    """A word of the question counts for more, the fewer columns have it."""
    counts: Counter[str] = Counter()
    for table in catalog:
        for item in (table, *table.columns):
            counts.update(asked.intersection(terms(f"{item.name} {item.comment}")))  # type: ignore[attr-defined]
    size = sum(len(table.columns) + 1 for table in catalog)
    return {term: math.log(1 + size / count) for term, count in counts.items()}


def _score(item: Table | Column, weights: Mapping[str, float]) -> float:
    name = set(terms(item.name))
    hits = name & weights.keys()
    in_name = sum(weights[term] for term in sorted(hits)) * (0.5 + 0.5 * len(hits) / max(len(name), 1))
    return in_name + 0.4 * sum(weights.get(term, 0) for term in sorted(set(terms(item.comment)) - hits))


def _ranked(catalog: Catalog, weights: Mapping[str, float], values: list[StoredValue]) -> list[Table]:
    """Best first. A table gains from its two best neighbours, which brings in the bridge between them."""
    own = {}
    neighbours = defaultdict(set)
    for table in catalog:
        best_columns = sorted((_score(column, weights) for column in table.columns), reverse=True)[:3]
        has_value = any(value.table == table.full_name for value in values)
        own[table.full_name] = 2 * _score(table, weights) + sum(best_columns) + 5 * has_value
        for key in table.foreign_keys:
            neighbours[table.full_name].add(key.table)
            neighbours[key.table].add(table.full_name)

    def score(table: Table) -> float:
        near = sorted((own.get(name, 0) for name in neighbours[table.full_name] - {table.full_name}), reverse=True)
        return own[table.full_name] + sum(share * value for share, value in zip((0.2, 0.5), near, strict=False))

    return sorted(catalog, key=score, reverse=True)


def _narrowed(
    table: Table,
    weights: Mapping[str, float],
    values: list[StoredValue],
    catalog: Catalog,
    room: int,
    raw: bool,
) -> Table:
    """Keeps the keys, then the likeliest columns."""
    if _fits([table], catalog, raw, room):
        return table
    keys = {*table.primary_key, *(name for key in table.foreign_keys for name in key.columns)}
    keys |= {value.column for value in values if value.table == table.full_name}
    kept: set[str] = set()
    room -= 25
    for column in sorted(table.columns, key=lambda c: (c.name in keys, _score(c, weights)), reverse=True):
        room -= estimate_tokens(f"  {column.name} {column.type}, -- {column.comment} {column.examples}")
        if room < 0 and len(kept - keys) >= 3:
            break
        kept.add(column.name)
    columns = tuple(column for column in table.columns if column.name in kept)
    return table.replace(columns=columns, columns_left_out=len(table.columns) - len(columns))
