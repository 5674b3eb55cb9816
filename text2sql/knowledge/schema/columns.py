"""Scores the columns of a few tables for a question."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from text2sql.knowledge.embeddings import Embedder
from text2sql.knowledge.schema.ranking import Matches, Ranked
from text2sql.knowledge.schema.vocabulary import name_terms
from text2sql.language.english.names import COLUMNS_FOR_VALUES
from text2sql.language.words import terms
from text2sql.sql.catalog import Column, Table
from text2sql.sql.keys import Keys
from text2sql.sql.spelling import label_of

MAX_EMBEDDED = 150
WIDE = 30
STORED_VALUE = 3.0

# Fitted on every second of BIRD's questions, by `python -m text2sql.benchmarks.linking fit-columns`.
WEIGHTS = {
    "share": -3.77,
    "best": 1.99,
    "in_comment": 0.68,
    "spelt": 2.61,
    "tested": 0.87,
    "meaning": 1.45,
    "need": 2.06,
    "evidence": 0.41,
    "label": 0.3,
    "primary": -0.37,
    "early": 1.63,
    "key": -0.97,
    "joins": 5.59,
    "bridges": -0.5,
    "width": -0.23,
    "shared": -0.43,
    "shortened": 2.63,
    "person": 2.35,
    "proper": 1.16,
    "year": 1.18,
    "matched": 3.67,
}

Place = tuple[str, str]
Features = dict[str, float]


def column_scores(features: Mapping[Place, Features], with_values: Collection[Place] = ()) -> dict[Place, float]:
    return {
        place: sum(WEIGHTS[name] * value for name, value in own.items()) + (STORED_VALUE if place in with_values else 0)
        for place, own in features.items()
    }


def column_features(
    ranked: Sequence[Ranked], text: str, matches: Matches, keys: Keys, embedder: Embedder | None
) -> dict[Place, Features]:
    tables = [one.family.member_for(text) for one in ranked]
    columns = {(table.full_name, column.name): column for table in tables for column in table.columns}
    found = _by_words(columns, text, matches)
    # Embedding takes longer than all the rest. It is left out among many narrow tables, which are shown whole.
    if embedder and (len(columns) <= MAX_EMBEDDED or any(len(table.columns) > WIDE for table in tables)):
        some = sorted(found, key=lambda place: -sum(found[place].values()))[:MAX_EMBEDDED]
        phrases = [" ".join([*name_terms(columns[place].name), *columns[place].comment.split()[:12]]) for place in some]
        for place, similarity in zip(some, embedder.similarities(text, phrases), strict=True):
            found[place]["meaning"] = similarity
    evidence, need = {}, {}
    for table, one in zip(tables, ranked, strict=True):
        own = [found[table.full_name, column.name] for column in table.columns]
        evidence[table.full_name] = max(((c["share"] + c["tested"]) * (1 - c["shared"]) for c in own), default=0)
        need[table.full_name] = math.exp((one.score - ranked[0].score) / 3)
    wanted = {name: min(need[name] + evidence[name] / 2, 1) for name in need}
    signs = {
        name: re.compile(column, re.I) for name, (asked, column) in COLUMNS_FOR_VALUES.items() if re.search(asked, text)
    }
    for table in tables:
        name, label = table.full_name, label_of(table)
        for position, column in enumerate(table.columns):
            found[name, column.name] |= {
                "need": need[name],
                "evidence": evidence[name],
                "label": wanted[name] if column.name == label else 0.0,
                "primary": wanted[name] if column.name in table.primary_key else 0.0,
                "early": 1 / (1 + position / 3),
                "width": math.log(len(table.columns)),
                "matched": wanted[name] * found[name, column.name]["share"],
                **{sign: 0.5 + wanted[name] / 2 for sign, pattern in signs.items() if pattern.search(column.name)},
            }
        _by_keys(table, keys, wanted, found)
    return found


def narrowed(table: Table, kept: Collection[str]) -> Table:
    columns = tuple(column for column in table.columns if column.name in kept)
    return table.replace(columns=columns, columns_left_out=len(table.columns) - len(columns))


def _by_words(columns: Mapping[Place, Column], text: str, matches: Matches) -> dict[Place, Features]:
    sure: dict[str, float] = {}
    for word, sureness in (item for own in matches.values() for item in own.items()):
        sure[word] = max(sure.get(word, 0), sureness)
    counts = Counter(word for one in columns.values() for word in {*name_terms(one.name), *name_terms(one.comment)})
    rarity = {word: math.log(1 + len(columns) / count) / math.log(1 + len(columns)) for word, count in counts.items()}
    namesakes, spelt = Counter(column.name.lower() for column in columns.values()), f" {' '.join(terms(text))} "
    found = {}
    short = {word for word in counts if word not in sure and _is_short_for(word, matches)}
    for place, column in columns.items():
        name = name_terms(column.name)
        hits = [sure.get(word, 0) * rarity[word] for word in name]
        described = sorted(sure.get(word, 0) * rarity[word] for word in name_terms(column.comment) if word not in name)
        is_spelt = (any(hits) or not column.name.isalpha()) and f" {' '.join(terms(column.name))} " in spelt
        found[place] = {
            "share": sum(hits) / max(sum(rarity[word] for word in name), 1e-6),
            "shortened": sum(word in short for word in name) / max(len(name), 1),
            "best": max(hits, default=0),
            "in_comment": sum(described[-3:]),
            "spelt": is_spelt,
            # As a hint names it, in `price > 5` or `MAX(price)`.
            "tested": is_spelt and bool(re.search(rf"(?i)\b{re.escape(column.name)}\W?\s*([=<>)]|like\b|is\b)", text)),
            "shared": 1 - 1 / namesakes[column.name.lower()],
        }
    return found


def _is_short_for(word: str, asked: Collection[str]) -> bool:
    """As `tst` for test."""
    alike = (iter(one) for one in asked if one[0] == word[0] and 3 <= len(word) < len(one) <= 2 * len(word) + 1)
    return any(all(letter in letters for letter in word) for letters in alike)


def _by_keys(table: Table, keys: Keys, wanted: Mapping[str, float], found: Mapping[Place, Features]) -> None:
    """A key is worth as much as the weaker of the tables that it joins, directly or as a bridge."""
    links = [link for link in keys.links(table) if link.end is not table and link.end.full_name in wanted]
    for link in links:
        own, other = wanted[table.full_name], wanted[link.end.full_name]
        before = max((wanted[one.end.full_name] for one in links if one.end is not link.end), default=0)
        beyond = max(
            (wanted.get(one.end.full_name, 0) for one in keys.links(link.end) if one.end is not table), default=0
        )
        worth = {"key": 1.0, "joins": min(own, other), "bridges": max(min(before, other), min(own, beyond))}
        for column in filter(None, (table.column(name) for name, _ in link.pairs)):
            features = found[table.full_name, column.name]
            features |= {name: max(value, features.get(name, 0)) for name, value in worth.items()}
