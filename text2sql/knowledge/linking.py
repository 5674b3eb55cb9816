"""Chooses what of a schema a question needs, within a token budget."""

from collections.abc import Iterable, Mapping

from text2sql.base.events import Listener, ignore
from text2sql.base.frozen import Frozen
from text2sql.base.tokens import estimate_tokens
from text2sql.db.reader import DataReader
from text2sql.knowledge.inferred import with_inferred_keys
from text2sql.knowledge.values import StoredValue, ValueIndex, value_index
from text2sql.language.words import terms
from text2sql.sql.catalog import Catalog, Table
from text2sql.sql.describe import MAX_COMMENT, describe

MAX_NAMES_LISTED = 40
MAX_TABLES = 30


class LinkedSchema(Frozen):
    tables: tuple[Table, ...]
    """In a fixed order, not the question's, so that a model can reuse the prompt's prefix."""
    values: tuple[StoredValue, ...] = ()
    left_out: tuple[str, ...] = ()
    """The names of the likeliest other tables."""
    left_out_count: int = 0
    warnings: tuple[str, ...] = ()
    raw: bool = False
    """Show the database's own CREATE statements."""

    @property
    def is_whole(self) -> bool:
        return not self.left_out and not any(table.columns_left_out for table in self.tables)

    def text(self, catalog: Catalog) -> str:
        parts = [_text(table, catalog, self.raw) for table in self.tables]
        if self.left_out:
            listed = self.left_out[: min(MAX_NAMES_LISTED, 4 * len(self.tables))]
            more = ", ..." if len(listed) < self.left_out_count else ""
            parts.append(f"-- {self.left_out_count} more tables are not shown: {', '.join(listed)}{more}")
        return "\n".join([*parts, *(f"-- Always: {' '.join(rule.split())}" for rule in catalog.rules)])

    def without_values(self) -> "LinkedSchema":
        if not self.values and not any(column.examples for table in self.tables for column in table.columns):
            return self
        tables = (
            table.replace(columns=tuple(column.replace(examples=()) for column in table.columns))
            for table in self.tables
        )
        return self.replace(tables=tuple(tables), values=())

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
            left_out_count=max(self.left_out_count - len(tables) + len(self.tables), 0),
        )


def link_schema(
    db: DataReader,
    text: str,
    max_tokens: int,
    max_tables: int | None = None,
    max_values: int = 10,
    examples: bool = True,
    raw: bool = False,
    listener: Listener = ignore,
) -> LinkedSchema:
    """A schema that fits `max_tokens` is kept whole. `max_tables` bounds one that does not."""
    catalog = db.catalog
    known, key = db.cached(catalog, _whole_schemas), (max_tokens, raw, examples)
    if key not in known and not _fits(catalog, catalog, raw, max_tokens):
        return _link_part(db, text, max_tokens, max_tables, max_values, examples, raw, listener)
    index = value_index(db, _by_name(catalog, text)) if max_values or examples else None
    progress = index.columns_read if index else 0
    if key not in known or known[key][0] != progress:
        known[key] = progress, _whole(db, index if examples else None, raw, max_tokens)
    return known[key][1].replace(values=tuple(index.search(text, max_values)) if index else ())


def _whole_schemas(catalog: Catalog) -> dict[tuple[int, bool, bool], tuple[int, LinkedSchema]]:
    """For a schema that fits whole, only the values differ from question to question."""
    return {}


def _whole(db: DataReader, index: ValueIndex | None, raw: bool, max_tokens: int) -> LinkedSchema:
    tables = list(catalog := db.catalog)
    if not raw and not any(table.foreign_keys for table in tables):
        tables = with_inferred_keys(tables, db)
    if index and _fits(with_examples := [_with_examples(table, index) for table in tables], catalog, raw, max_tokens):
        tables = with_examples
    return LinkedSchema(tables=tuple(tables), raw=raw)


def _link_part(
    db: DataReader,
    text: str,
    max_tokens: int,
    max_tables: int | None,
    max_values: int,
    examples: bool,
    raw: bool,
    listener: Listener,
) -> LinkedSchema:
    # Only a large schema pays for numpy, the embedding model and LanceDB.
    from text2sql.knowledge.schema.choice import choose
    from text2sql.knowledge.schema.columns import narrowed

    catalog = db.catalog
    choice = choose(db, text, max_tables or MAX_TABLES, listener, max_values)
    tables = [one.table for one in choice.tables]
    if examples:
        tables = [_with_examples(table, value_index(db, ())) for table in tables]
    chosen: dict[str, Table] = {}
    room = int(max_tokens * 0.9)  # The rest is for the names of the tables left out.
    for table in tables if raw else with_inferred_keys(tables, db):
        share = min(room, max(room // 2, 150)) if len(tables) > 1 else room
        if not _fits([table], catalog, raw, share):
            table = narrowed(table, _columns_within(table, choice.columns, share))
        size = estimate_tokens(_text(table, catalog, raw))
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
        warnings=choice.warnings,
    )


def _text(table: Table, catalog: Catalog, raw: bool) -> str:
    return f"{table.ddl};" if raw and table.ddl and not table.columns_left_out else describe(table, catalog)


def _fits(tables: Iterable[Table], catalog: Catalog, raw: bool, room: int) -> bool:
    for table in tables:
        room -= estimate_tokens(_text(table, catalog, raw))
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
    """Keeps the keys, then the likeliest columns."""
    keys = {*table.primary_key, *(name for key in table.foreign_keys for name in key.columns)}
    kept: set[str] = set()
    room -= 25 + estimate_tokens(table.comment[:MAX_COMMENT])
    for column in sorted(table.columns, key=lambda c: (c.name not in keys, -scores.get((table.full_name, c.name), 0))):
        room -= estimate_tokens(f"  {column.name} {column.type}, -- {column.comment[:MAX_COMMENT]} {column.examples}")
        if room < 0 and len(kept - keys) >= 3:
            break
        kept.add(column.name)
    return kept
