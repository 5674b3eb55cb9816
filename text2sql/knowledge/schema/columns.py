"""Scores the columns of a few tables for a question."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from text2sql.knowledge.embeddings import Embedder
from text2sql.knowledge.schema.ranking import Matches, Ranked
from text2sql.knowledge.schema.vocabulary import name_terms
from text2sql.sql.catalog import Column, Table
from text2sql.sql.keys import Keys
from text2sql.sql.spelling import label_of
from text2sql.words import terms

MAX_EMBEDDED = 150

Place = tuple[str, str]


def column_scores(
    ranked: Sequence[Ranked],
    text: str,
    matches: Matches,
    keys: Keys,
    with_values: Collection[Place],
    embedder: Embedder | None,
) -> dict[Place, float]:
    """A key is worth as much as the weaker of the two tables that it joins."""
    tables = [one.family.member_for(text) for one in ranked]
    sure = {word: max(other.get(word, 0) for other in matches.values()) for own in matches.values() for word in own}
    columns = {(table.full_name, column.name): column for table in tables for column in table.columns}
    counts = Counter(
        word for column in columns.values() for word in {*name_terms(column.name), *name_terms(column.comment)}
    )
    rarity = {word: math.log(1 + len(columns) / count) / math.log(1 + len(columns)) for word, count in counts.items()}
    spelt = f" {' '.join(terms(text))} "
    scores = {
        place: _by_words(column, sure, rarity, spelt, text) + (place in with_values)
        for place, column in columns.items()
    }
    if embedder:
        some = sorted(scores, key=lambda place: -scores[place])[:MAX_EMBEDDED]
        phrases = [" ".join([*name_terms(columns[place].name), *columns[place].comment.split()[:12]]) for place in some]
        for place, similarity in zip(some, embedder.similarities(text, phrases), strict=True):
            scores[place] += 1.5 * similarity
    need = {}
    for table, one in zip(tables, ranked, strict=True):
        own = [scores[table.full_name, column.name] for column in table.columns]
        need[table.full_name] = math.exp((one.score - ranked[0].score) / 4) + 0.25 * max(own, default=0)
    for table in tables:
        weight, label = need[table.full_name], label_of(table)
        for position, column in enumerate(table.columns):
            is_leading = column.name == label or column.name in table.primary_key
            scores[table.full_name, column.name] += weight * (0.8 + 0.4 * is_leading + 0.2 / (1 + position))
    for table in tables:
        for link in keys.links(table):
            worth = 0.3 + 2 * min(need[table.full_name], need.get(link.end.full_name, 0))
            for key in filter(None, (table.column(name) for name, _ in link.pairs if link.end is not table)):
                scores[table.full_name, key.name] = max(scores[table.full_name, key.name], worth)
    return scores


def narrowed(table: Table, kept: Collection[str]) -> Table:
    columns = tuple(column for column in table.columns if column.name in kept)
    return table.replace(columns=columns, columns_left_out=len(table.columns) - len(columns))


def _by_words(column: Column, sure: Mapping[str, float], rarity: Mapping[str, float], spelt: str, text: str) -> float:
    name, described = name_terms(column.name), name_terms(column.comment)
    share = sum(sure.get(word, 0) * rarity[word] for word in name) / max(sum(rarity[word] for word in name), 1e-6)
    best = max((sure.get(word, 0) * rarity[word] for word in name), default=0)
    in_comment = sorted((sure.get(word, 0) * rarity[word] for word in described if word not in name), reverse=True)
    is_spelt = f" {' '.join(terms(column.name))} " in spelt
    # As a hint names it: `unit_price`, or `price > 5`.
    is_quoted = is_spelt and (len(name) > 1 or bool(re.search(rf"{re.escape(column.name)}\W*[=<>]", text)))
    return 0.9 * share + 0.5 * best + 0.4 * sum(in_comment[:3]) + 0.3 * is_spelt + 0.5 * is_quoted
