"""Answers about the data itself: what is there, and what a term means. Each statement has its source."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from text2sql.db.reader import DataReader
from text2sql.db.result import Result
from text2sql.knowledge.glossary import definitions_in
from text2sql.knowledge.notes import NOTES
from text2sql.knowledge.passages import document_files, read_passages
from text2sql.knowledge.profile.profile import Profile
from text2sql.knowledge.profile.showing import SECONDS_A_QUERY, with_facts
from text2sql.language import chinese
from text2sql.language.english import questions as english
from text2sql.language.english.common import counted
from text2sql.language.words import terms
from text2sql.metrics.terms import Metric
from text2sql.sql.catalog import Column, Table
from text2sql.sql.explanation.names import SYNONYMS, listed

EVERYTHING = "*"
MAX_TABLES, MAX_NAMED, MAX_COLUMNS, MAX_MEANINGS, MAX_IN_PROSE = 1000, 12, 30, 20, 6
SECONDS_FOR_PROFILE = 2.0
FACT_SOURCES = {"profile": "the data", "dbt": "the dbt project", "log": "the query log"}


class Meaning(NamedTuple):
    term: str
    meaning: str
    source: str


@dataclass(frozen=True)
class LookedUp:
    text: str
    tables: Mapping[str, Result]
    """By title. There are none if nothing is known."""


def terms_asked_about(question: str) -> list[str]:
    """Empty unless the whole question is one such as "What does `status` mean?" or "What data is there?"."""
    text = " ".join(question.split()).rstrip("?.!？。 ")
    if re.fullmatch(f"{english.OVERVIEW}|{chinese.OVERVIEW}", text, re.IGNORECASE):
        return [EVERYTHING]
    found = (re.fullmatch(pattern, text, re.IGNORECASE) for pattern in (*english.MEANING, *chinese.MEANING))
    return [one["term"] for one in found if one][:1]


class Lookup:
    def __init__(self, db: DataReader, metrics: Mapping[str, Metric], documents: Path | None) -> None:
        self._db, self._metrics, self._documents = db, metrics, documents

    def answer(self, wanted: Sequence[str]) -> LookedUp:
        if EVERYTHING in wanted:
            return self._overview()
        lines, tables = [], {}
        for term in (english.AROUND_A_TERM.sub("", one).strip("`'\"“”‘’「」 ") for one in wanted):
            found = list(dict.fromkeys(self._meanings(term)))[:MAX_MEANINGS]
            lines += [f"{one.term}: {one.meaning.rstrip('.')}. (From {one.source}.)" for one in found[:MAX_IN_PROSE]]
            if found:
                tables[term] = Result(columns=Meaning._fields, rows=tuple(map(tuple, found)))
            else:
                lines.append(f'No table, column, metric, note or document defines "{term}".')
        return LookedUp("\n".join(lines), tables)

    def _overview(self) -> LookedUp:
        tables = sorted(self._db.catalog, key=lambda table: (-table.standing, table.full_name))
        rows = tuple((one.full_name, one.comment, _columns(one)) for one in tables[:MAX_TABLES])
        columns = ("table", "description", "columns")
        found = {"Tables": Result(columns=columns, rows=rows, truncated=len(tables) > MAX_TABLES)}
        lines = [
            f"There {_are(len(tables), 'table')}: {_some([one.full_name for one in tables])}. (From the database.)"
        ]
        if metrics := list(self._metrics.values()):
            found["Metrics"] = Result(
                columns=("metric", "description"), rows=tuple((m.name, m.description) for m in metrics)
            )
            lines.append(
                f"There {_are(len(metrics), 'metric')}: {_some(list(self._metrics))}. (From their definitions.)"
            )
        return LookedUp("\n".join(lines), found)

    def _meanings(self, term: str) -> Iterator[Meaning]:
        """What the team wrote comes first, and what the data shows last."""
        key, catalog = terms(term), self._db.catalog
        if not key:
            return
        for metric in self._metrics.values():
            if key in map(terms, metric.phrases):
                yield Meaning(metric.name, f"{metric.description} {metric.formula}".strip(), "the metric's definition")
        if self._documents:
            entries = [one for one in definitions_in(self._documents) if terms(one.term) == key]
            yield from (Meaning(one.term, one.meaning, one.passage.source) for one in entries)
            files = [] if entries else document_files(self._documents)
            for passage in (passage for file in files for passage in read_passages(file, file.name)):
                if terms(passage.title) == key:
                    yield Meaning(passage.title, passage.text, passage.source)
        for rule in catalog.rules:
            if f" {' '.join(key)} " in f" {' '.join(terms(rule))} ":
                yield Meaning(term, rule, NOTES)
        for table in catalog:
            yield from (
                Meaning(one.name, one.text, FACT_SOURCES[one.source]) for one in table.facts if terms(one.name) == key
            )
        yield from self._of_schema(key)

    def _of_schema(self, key: list[str]) -> Iterator[Meaning]:
        def is_meant(item: Table | Column, table: Table) -> bool:
            own = [table.full_name, table.short_name] if item is table else [item.name, f"{table.name} {item.name}"]
            synonyms = SYNONYMS.match(item.comment)
            return key in map(
                terms, [*own, f"{table.full_name} {item.name}", *(synonyms["all"].split(",") if synonyms else ())]
            )

        tables = [t for t in self._db.catalog if is_meant(t, t) or any(is_meant(one, t) for one in t.columns)]
        tables = sorted(tables, key=lambda table: -table.standing)[:MAX_NAMED]
        Profile.of(self._db).read_tables(self._db, tables, SECONDS_FOR_PROFILE, SECONDS_A_QUERY)
        for table in with_facts(self._db, tables, 0):
            if is_meant(table, table):
                yield from _described(table.full_name, table, f"A table with the columns {_columns(table)}")
            for column in table.columns:
                if is_meant(column, table):
                    kind = f" of the type {column.type}" if column.type else ""
                    yield from _described(
                        f"{table.full_name}.{column.name}", column, f"A column{kind}, with no description"
                    )


def _described(name: str, item: Table | Column, otherwise: str) -> Iterator[Meaning]:
    yield Meaning(name, item.comment or otherwise, item.described_in or "the database")
    for source, title in FACT_SOURCES.items():
        if facts := [fact.text for fact in item.facts if fact.source == source and item.shows_facts]:
            yield Meaning(name, "; ".join(facts), title)


def _columns(table: Table) -> str:
    return _some([column.name for column in table.columns], MAX_COLUMNS)


def _some(names: list[str], most: int = MAX_NAMED) -> str:
    return listed(names if len(names) <= most else [*names[:most], f"{len(names) - most:,} more"])


def _are(count: int, noun: str) -> str:
    return f"{'is' if count == 1 else 'are'} {counted(count, noun)}"
