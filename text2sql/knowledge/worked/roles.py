"""What the columns of a table are good for in a question: a name, an amount, a kind or a day."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from text2sql.language.english.common import plural
from text2sql.language.english.names import AMOUNT, KEY_WORDS, NAME
from text2sql.language.words import spoken, words
from text2sql.sql.catalog import Column, Table
from text2sql.sql.describe import quote, quote_table
from text2sql.sql.explanation.names import thing

ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class Field:
    sql: str
    words: str
    values: tuple[str, ...] = ()

    @property
    def plural(self) -> str:
        return plural(self.words)


@dataclass(frozen=True)
class Thing:
    """A table. A role is None where no column fits it."""

    sql: str
    one: str
    many: str
    label: Field | None
    amount: Field | None
    kind: Field | None
    """It has a few values, which are known."""
    group: Field | None
    """Its kind, or else some other text."""
    day: Field | None


@dataclass(frozen=True)
class Relation:
    child: Thing
    parent: Thing
    key: Field
    target: Field

    def on(self, child: str, parent: str) -> str:
        return f"{child}.{self.key.sql} = {parent}.{self.target.sql}"


def things_and_relations(tables: Sequence[Table], dialect: str) -> tuple[list[Thing], list[Relation]]:
    things = {table.full_name: _thing(table, dialect) for table in tables}
    relations = [
        Relation(
            things[table.full_name],
            things[key.table],
            _field(key.columns[0], dialect),
            _field(key.references[0], dialect),
        )
        for table in tables
        for key in table.foreign_keys
        if len(key.columns) == 1 and key.table in things and key.table != table.full_name
    ]
    return list(things.values()), relations


def _field(name: str, dialect: str, values: tuple[str, ...] = ()) -> Field:
    return Field(quote(name, dialect), spoken(name), values)


def _thing(table: Table, dialect: str) -> Thing:
    def first(*choices: Sequence[Column]) -> Field | None:
        found = next((column for columns in choices for column in columns), None)
        return _field(found.name, dialect, found.examples) if found else None

    foreign = {name for key in table.foreign_keys for name in key.columns}
    days = [column for column in table.columns if _holds_days(column)]
    own = [column for column in table.columns if column not in days and column.name not in foreign]
    texts = [column for column in own if column.is_text]
    numbers = [
        column for column in own if column.is_number and column.name not in table.primary_key and not _is_a_key(column)
    ]
    names = [column for column in texts if NAME.search(column.name)]
    kinds = [column for column in texts if len(column.examples) > 1 and column not in names]
    return Thing(
        sql=quote_table(table, dialect),
        one=thing(table),
        many=plural(thing(table)),
        label=first(names, [column for column in texts if not column.examples and not _is_a_key(column)]),
        amount=first([column for column in numbers if AMOUNT.search(column.name)], numbers),
        kind=first(kinds),
        group=first(kinds, [column for column in texts if names and column not in names and not _is_a_key(column)]),
        day=first(days),
    )


def _is_a_key(column: Column) -> bool:
    return column.name.lower().endswith("id") or any(word in KEY_WORDS for word in words(spoken(column.name))[-1:])


def _holds_days(column: Column) -> bool:
    if column.examples:
        return bool(ISO_DAY.match(column.examples[0]))
    return column.type.lower().startswith(("date", "timestamp"))
