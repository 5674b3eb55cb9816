"""The common shapes of a question, each filled in with a table or a relation that suits it."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from text2sql.base.frozen import Frozen
from text2sql.dates.calendar import DateRange
from text2sql.knowledge.worked.roles import Field, Relation, Thing, things_and_relations
from text2sql.language.words import terms
from text2sql.sql.catalog import Table
from text2sql.sql.describe import literal, standard

T = TypeVar("T")

DECLINED = "-- unanswerable: "
ABSENT_COLUMNS = ("blood type", "shoe size", "star sign")
ABSENT_TABLES = ("volcanoes", "comets", "penguins")
"""The first that the schema has no word for is taken."""
A_MONTH = DateRange(text="March 2019", start=dt.date(2019, 3, 1), end=dt.date(2019, 4, 1))
HALF_A_YEAR = DateRange(text="the second half of 2018", start=dt.date(2018, 7, 1), end=dt.date(2019, 1, 1))


class WorkedExample(Frozen):
    question: str
    sql: str
    quotes_values: bool = False
    dates: tuple[DateRange, ...] = ()


class Shapes:
    def __init__(self, tables: Sequence[Table], dialect: str, exact_columns: bool) -> None:
        self._things, self._relations = things_and_relations(tables, dialect)
        self._dialect, self._exact = dialect, exact_columns
        texts = [f"{table.name} {table.comment}" for table in tables]
        texts += [f"{column.name} {column.comment}" for table in tables for column in table.columns]
        self._terms = {term for text in texts for term in terms(text)}
        self._uses: Counter[object] = Counter()

    def examples(self) -> Iterator[WorkedExample]:
        """The last ones weigh most with the model, so the plain ones come last."""
        if not self._things:
            return
        yield from self._with_joins()
        yield from self._over_time()
        others = list(self._of_one_table())
        yield from others[:-4]
        yield from self._declined(
            "What is the {} of each " + self._things[0].one + "?", ABSENT_COLUMNS, "no column holds a {}"
        )
        yield from others[-4:-2]
        yield from self._declined("How many {} were seen?", ABSENT_TABLES, "no table is about {}")
        yield from others[-2:]

    def _declined(self, question: str, subjects: Sequence[str], reason: str) -> Iterator[WorkedExample]:
        """From these it learns to say that the data cannot answer."""
        if subject := next((one for one in subjects if not self._terms & set(terms(one)[:1])), None):
            sql = f"{DECLINED}{reason.replace('{}', subject)}"
            yield WorkedExample(question=question.replace("{}", subject, 1), sql=sql)

    def _pick(self, options: Sequence[T], suits: Callable[[T], object]) -> T | None:
        """The least used one, so that the examples show as much of the schema as they can."""
        chosen = min(filter(suits, options), key=self._uses.__getitem__, default=None)
        self._uses[chosen] += 1
        return chosen

    def _beside(self, number: str) -> str:
        return "" if self._exact else f", {number}"

    def _named(self, number: str, name: str) -> str:
        """People read the names of the columns."""
        return number if self._exact else f"{number} AS {re.sub(r'[^a-z0-9]+', '_', name)}"

    def _count(self, thing: Thing) -> str:
        return self._named("count(*)", f"{thing.one} count")

    def _each(self, relation: Relation, label: Field) -> str:
        """Only SQLite lets a query show a column that it does not group by."""
        key = relation.parent.of(relation.target)
        return key if self._dialect == "sqlite" else f"{key}, {relation.parent.of(label)}"

    def _over_time(self) -> Iterator[WorkedExample]:
        chains = [(one, other) for one in self._relations for other in self._relations if one.parent == other.child]
        if chain := self._pick(chains, lambda c: c[0].child.amount and c[0].parent.day and c[1].parent.kind):
            one, other = chain
            amount, day, kind = one.child.amount, one.parent.day, other.parent.kind
            assert amount and day and kind
            total = self._named(f"sum({one.child.of(amount)})", f"total {amount.words}")
            yield WorkedExample(
                question=f"Total {amount.words} for the {kind.words} {kind.values[0]} in {A_MONTH.text}",
                sql=f"SELECT {total} {_joined(one)} "
                f"JOIN {other.parent.aliased} ON {other.on} "
                f"WHERE {other.parent.of(kind)} = {literal(kind.values[0])} "
                f"AND {A_MONTH.condition(one.parent.of(day))}",
                quotes_values=True,
                dates=(A_MONTH,),
            )
        if (thing := self._pick(self._things, lambda t: t.day)) and thing.day:
            month = _month_of(thing.day.sql, self._dialect)
            yield WorkedExample(
                question=f"How many {thing.many} were there in each month of {HALF_A_YEAR.text}?",
                sql=f"SELECT {month} AS month, {self._count(thing)} FROM {thing.sql} "
                f"WHERE {HALF_A_YEAR.condition(thing.day.sql)} GROUP BY 1 ORDER BY 1",
                dates=(HALF_A_YEAR,),
            )

    def _with_joins(self) -> Iterator[WorkedExample]:
        def has_label(relation: Relation) -> object:
            return relation.parent.label

        if (one := self._pick(self._relations, has_label)) and (label := one.parent.label):
            yield WorkedExample(
                question=f"Which {one.parent.many} have no {one.child.many}? Give their {label.plural}.",
                sql=f"SELECT {label.sql} FROM {one.parent.sql} "
                f"WHERE {one.target.sql} NOT IN (SELECT {one.key.sql} FROM {one.child.sql})",
            )
        if (one := self._pick(self._relations, has_label)) and (label := one.parent.label):
            yield WorkedExample(
                question=f"Show the {label.words} of each {one.parent.one}, and its number of {one.child.many}.",
                sql=f"SELECT {one.parent.of(label)}, {self._count(one.child)} {_joined(one)} "
                f"GROUP BY {self._each(one, label)}",
            )
        one = self._pick(self._relations, lambda relation: relation.parent.label and relation.child.kind)
        if one and (label := one.parent.label) and (kind := one.child.kind):
            yield WorkedExample(
                question=f"Which {one.parent.many} had {one.child.many} with the {kind.words} {kind.values[-1]}?",
                sql=f"SELECT DISTINCT {one.parent.of(label)} {_joined(one)} "
                f"WHERE {one.child.of(kind)} = {literal(kind.values[-1])}",
                quotes_values=True,
            )
        yield from self._across_three_tables()
        one = self._pick(self._relations, lambda relation: relation.parent.label and relation.child.amount)
        if one and (label := one.parent.label) and (amount := one.child.amount):
            average = f"avg({one.child.of(amount)})"
            yield WorkedExample(
                question=f"Which {one.parent.one} has the highest average {amount.words}? "
                f"Give its {label.words} and that average.",
                sql=f"SELECT {one.parent.of(label)}, {self._named(average, f'average {amount.words}')} {_joined(one)} "
                f"GROUP BY {self._each(one, label)} ORDER BY {average} DESC LIMIT 1",
            )
        if (one := self._pick(self._relations, has_label)) and (label := one.parent.label):
            yield WorkedExample(
                question=f"What are the {label.plural} of the {one.parent.many} with at least 2 {one.child.many}?",
                sql=f"SELECT {one.parent.of(label)}{self._beside(self._count(one.child))} {_joined(one)} "
                f"GROUP BY {self._each(one, label)} HAVING count(*) >= 2",
            )
        if (one := self._pick(self._relations, has_label)) and (label := one.parent.label):
            yield WorkedExample(
                question=f"What is the {label.words} of the {one.parent.one} with the most {one.child.many}?",
                sql=f"SELECT {one.parent.of(label)}{self._beside(self._count(one.child))} {_joined(one)} "
                f"GROUP BY {self._each(one, label)} ORDER BY count(*) DESC LIMIT 1",
            )
        if one := self._pick(self._relations, lambda relation: relation.key.words.endswith("id")):
            yield WorkedExample(
                question=f"What is the id of the {one.parent.one} with the least number of {one.child.many}?",
                sql=f"SELECT {one.key.sql}{self._beside(self._count(one.child))} FROM {one.child.sql} "
                f"GROUP BY {one.key.sql} ORDER BY count(*) LIMIT 1",
            )

    def _across_three_tables(self) -> Iterator[WorkedExample]:
        pairs = [
            (one, other)
            for one in self._relations
            for other in self._relations
            if one.child == other.child and one.parent != other.parent and one.parent.label
        ]
        if pair := self._pick(pairs, lambda pair: pair[1].parent.amount):
            (one, other), label, amount = pair, pair[0].parent.label, pair[1].parent.amount
            assert label and amount
            yield WorkedExample(
                question=f"What are the {label.plural} of the {one.parent.many} that have {other.parent.many} "
                f"with {amount.words} above 25?",
                sql=f"SELECT DISTINCT {one.parent.of(label)} {_joined(one)} JOIN {other.parent.aliased} "
                f"ON {other.on} WHERE {other.parent.of(amount)} > 25",
            )

    def _of_one_table(self) -> Iterator[WorkedExample]:
        one: Thing | None
        if (one := self._pick(self._things, lambda t: t.group and t.amount)) and one.group and one.amount:
            kind, amount = one.group, one.amount
            yield WorkedExample(
                question=f"Which {kind.plural} have both {one.many} with {amount.words} below 10 and {one.many} "
                f"with {amount.words} above 50?",
                sql=f"SELECT {kind.sql} FROM {one.sql} WHERE {amount.sql} < 10 "
                f"INTERSECT SELECT {kind.sql} FROM {one.sql} WHERE {amount.sql} > 50",
            )
        if (one := self._pick(self._things, lambda t: t.label and t.amount)) and one.label and one.amount:
            label, amount = one.label, one.amount
            yield WorkedExample(
                question=f"List the {label.plural} of {one.many} whose {amount.words} is above the average.",
                sql=f"SELECT {label.sql}{self._beside(amount.sql)} FROM {one.sql} "
                f"WHERE {amount.sql} > (SELECT avg({amount.sql}) FROM {one.sql})",
            )
        if (one := self._pick(self._things, lambda t: t.group)) and (kind_of := one.group):
            yield WorkedExample(
                question=f"Which {kind_of.plural} have fewer than 4 {one.many}?",
                sql=f"SELECT {kind_of.sql}{self._beside(self._count(one))} FROM {one.sql} "
                f"GROUP BY {kind_of.sql} HAVING count(*) < 4",
            )
        if (one := self._pick(self._things, lambda t: t.group)) and (kind_of := one.group):
            yield WorkedExample(
                question=f"What is the most common {kind_of.words} of {one.many}?",
                sql=f"SELECT {kind_of.sql}{self._beside(self._count(one))} FROM {one.sql} "
                f"GROUP BY {kind_of.sql} ORDER BY count(*) DESC LIMIT 1",
            )
        if (one := self._pick(self._things, lambda t: t.label and t.amount)) and one.label and one.amount:
            label, amount = one.label, one.amount
            yield WorkedExample(
                question=f"Which {one.one} has the lowest {amount.words}?",
                sql=f"SELECT {label.sql}{self._beside(amount.sql)} FROM {one.sql} ORDER BY {amount.sql} LIMIT 1",
            )
        if (one := self._pick(self._things, lambda t: t.kind)) and (kind_of := one.kind):
            yield WorkedExample(
                question=f"How many {one.many} have the {kind_of.words} {kind_of.values[0]}?",
                sql=f"SELECT {self._count(one)} FROM {one.sql} WHERE {kind_of.sql} = {literal(kind_of.values[0])}",
                quotes_values=True,
            )


def _month_of(day: str, dialect: str) -> str:
    if dialect in ("sqlite", "duckdb"):
        return f"strftime('%Y-%m', {day})"
    return standard("date_trunc('month', the_day)", dialect).replace("the_day", day)


def _joined(relation: Relation) -> str:
    return f"FROM {relation.parent.aliased} JOIN {relation.child.aliased} ON {relation.on}"
