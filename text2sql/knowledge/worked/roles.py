"""What the columns of a table are good for in a question: a name, an amount, a kind or a day."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from text2sql.language.english.common import plural
from text2sql.language.english.names import AMOUNT, KEY_WORDS, NAME
from text2sql.language.words import spoken, words
from text2sql.sql.catalog import Column, Table
from text2sql.sql.describe import RESERVED, quote, quote_table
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
    alias: str
    one: str
    many: str
    label: Field | None
    amount: Field | None
    kind: Field | None
    """It has a few values, which are known."""
    group: Field | None
    """Its kind, or else some other text."""
    day: Field | None

    @property
    def aliased(self) -> str:
        return f"{self.sql} {self.alias}"

    def of(self, field: Field) -> str:
        return f"{self.alias}.{field.sql}"


@dataclass(frozen=True)
class Relation:
    child: Thing
    parent: Thing
    key: Field
    target: Field

    @property
    def on(self) -> str:
        return f"{self.child.of(self.key)} = {self.parent.of(self.target)}"


def things_and_relations(tables: Sequence[Table], dialect: str) -> tuple[list[Thing], list[Relation]]:
    things: dict[str, Thing] = {}
    for table in tables:
        things[table.full_name] = _thing(table, _alias(table, {one.alias for one in things.values()}), dialect)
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


def _alias(table: Table, taken: set[str]) -> str:
    """Its initials. With T1 and T2, a small model forgets which is which."""
    said = re.findall("[a-z]+", spoken(table.short_name)) or ["t"]
    initials = "".join(word[0] for word in said)
    options = [initials, *(said[0][:length] for length in range(2, 6)), f"t{len(taken)}"]
    return next(one for one in options if one not in taken and one not in RESERVED)


def _thing(table: Table, alias: str, dialect: str) -> Thing:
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
        alias=alias,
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
    return column.is_date
