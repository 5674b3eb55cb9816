"""The tables for a question, with the bridges between them, and why each was chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Any

from text2sql.base.events import Listener
from text2sql.db.reader import DataReader
from text2sql.errors import ConfigError
from text2sql.knowledge.log.log import QueryLog
from text2sql.knowledge.schema.columns import Place, column_features, column_scores
from text2sql.knowledge.schema.families import Family
from text2sql.knowledge.schema.guidance import with_guidance
from text2sql.knowledge.schema.index import schema_index
from text2sql.knowledge.schema.ranking import Ranked
from text2sql.knowledge.values import StoredValue, value_index
from text2sql.sql.catalog import Table
from text2sql.sql.keys import Keys

FORMAT_VERSION = 1
RUNNERS_UP = 40
RECONSIDERED = 500
SMALL = 30
"""A schema of so few columns is ranked by words alone."""
LEADERS = 3
TABLES_WITH_VALUES = 10
COLUMNS_SHOWN = 30


@dataclass(frozen=True)
class Chosen:
    table: Table
    family: tuple[str, ...]
    score: float
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class Choice:
    tables: Sequence[Chosen]
    columns: Mapping[Place, float]
    values: Sequence[StoredValue]
    runners_up: Sequence[str]
    warnings: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        best = sorted(self.columns, key=lambda place: -self.columns[place])[:COLUMNS_SHOWN]
        return {
            "format_version": FORMAT_VERSION,
            "tables": [one.table.full_name for one in self.tables],
            "columns": [".".join(place) for place in best],
            "values": [value.model_dump() for value in self.values],
            "reasons": {one.table.full_name: list(one.reasons) for one in self.tables},
            "families": {one.table.full_name: list(one.family) for one in self.tables if len(one.family) > 1},
            "warnings": list(self.warnings),
        }


def choose(
    db: DataReader, log: QueryLog | None, text: str, top: int, listener: Listener, max_values: int = 10
) -> Choice:
    if top < 1:
        raise ConfigError("`top` must be at least 1.")
    catalog = db.catalog
    is_small = sum(len(table.columns) for table in islice(catalog, SMALL + 1)) <= SMALL
    index, keys = schema_index(db, listener, by_meaning=not is_small), db.cached(catalog, Keys)
    is_guided = any(table.standing for table in catalog)
    ranked, matches = index.search(text, top + (RECONSIDERED if is_guided else RUNNERS_UP))
    if is_guided:
        ranked = with_guidance(ranked, log, text)[: top + RUNNERS_UP]
    best, bridges = _with_bridges(ranked, top, keys)
    tables = [one.family.shown(text) for one in best]
    values = []
    if max_values:
        names = {table.full_name for table in tables}
        stored = (index.learnt.value_words.get(one.family.head.full_name) for one in best[:TABLES_WITH_VALUES])
        may_match = [words is None or not matches.keys().isdisjoint(words.split()) for words in stored]
        worth_reading = [t for at, t in enumerate(tables[:TABLES_WITH_VALUES]) if at < LEADERS or may_match[at]]
        values = value_index(db, worth_reading).search(text, max_values, among=names)
    features = column_features(best, text, matches, keys, index.embedder)
    columns = column_scores(features, {(value.table, value.column) for value in values})
    chosen = []
    for one, table in zip(best, tables, strict=True):
        reasons = [*bridges.get(one.family.head.full_name, ()), *index.ranking.reasons(one.family, matches)]
        near = [
            link.end.full_name for link in keys.links(table) if any(link.end.full_name == t.full_name for t in tables)
        ]
        reasons = reasons or ([f"joins {near[0]}"] if near else [])
        chosen.append(
            Chosen(table, tuple(member.full_name for member in one.family.members), one.score, tuple(reasons))
        )
    others = [one.family.head.full_name for one in ranked if one not in best]
    return Choice(chosen, columns, values, others, index.warnings)


def _with_bridges(ranked: list[Ranked], top: int, keys: Keys) -> tuple[list[Ranked], dict[str, list[str]]]:
    """A table that alone joins two of the leading ones comes right after them, however it ranks."""
    leaders = [one.family.head for one in ranked[: min(LEADERS, top - 1)]]
    near = {table.full_name: {link.end.full_name: link.end for link in keys.links(table)} for table in leaders}
    rank = {one.family.head.full_name: position for position, one in enumerate(ranked)}
    bridges: dict[str, Ranked] = {}
    reasons = {}
    for first, second in combinations(near, 2):
        between = near[first].keys() & near[second].keys()
        if between and second not in near[first] and not between & near.keys():
            name = min(between, key=lambda one: (rank.get(one, len(ranked)), one))
            bridges[name] = (
                ranked[rank[name]] if name in rank else Ranked(Family((near[first][name],)), ranked[-1].score)
            )
            reasons[name] = [f"joins {first} and {second}"]
    rest = [one for one in ranked[len(leaders) :] if one.family.head.full_name not in bridges]
    return [*ranked[: len(leaders)], *bridges.values(), *rest][:top], reasons
