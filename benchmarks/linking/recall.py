"""How often linking keeps everything that the gold query needs."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from text2sql.base.events import ignore
from text2sql.knowledge.schema import columns
from text2sql.knowledge.schema.families import Family
from text2sql.knowledge.schema.index import build_index
from text2sql.knowledge.schema.ranking import WEIGHTS
from text2sql.language.words import search_terms
from text2sql.sql.catalog import Catalog
from text2sql.sql.keys import Keys

from .schemas import Case

TOP_TABLES = 10
TOP_COLUMNS = 30
STEPS = 200

Sets = Iterable[tuple[Catalog, list[Case]]]


def table_recall(sets: Sets) -> dict[str, int]:
    """A family of tables counts as one, for BM25 too."""
    counts: Counter[str] = Counter()
    for catalog, cases in (one for one in sets if one[1]):
        indexes = {
            "linking": build_index(catalog, None, ignore),
            "keywords alone": build_index(catalog, None, ignore, by_meaning=False),
        }
        baseline = _BM25(indexes["linking"].ranking.families)
        for case in cases:
            found = {
                name: [one.family for one in index.search(case.text, TOP_TABLES)[0]] for name, index in indexes.items()
            }
            for name, families in (found | {"BM25": baseline.top(case.text)}).items():
                counts[name] += case.tables <= {table.full_name for family in families for table in family.members}
        counts["questions"] += len(cases)
    return dict(counts)


def column_recall(sets: Sets) -> dict[str, int]:
    """The weights were fitted on the even questions."""
    counts: Counter[str] = Counter()
    for position, (case, features) in enumerate(_with_columns(sets)):
        scores = columns.column_scores(features)
        is_whole = case.columns <= set(sorted(scores, key=lambda place: -scores[place])[:TOP_COLUMNS])
        counts.update(
            {
                "questions": 1,
                "linking": int(is_whole),
                "odd": position % 2,
                "odd, linking": position % 2 if is_whole else 0,
            }
        )
    return dict(counts)


def fit_columns(sets: Sets) -> dict[str, float]:
    cases = list(_with_columns(sets))[::2]
    values = np.zeros((len(cases), max(len(found) for _, found in cases), len(columns.WEIGHTS)), np.float32)
    is_gold, is_real = np.zeros((2, *values.shape[:2]), bool)
    for row, (case, found) in enumerate(cases):
        values[row, : len(found)] = [[own.get(name, 0) for name in columns.WEIGHTS] for own in found.values()]
        is_gold[row, : len(found)], is_real[row, : len(found)] = [place in case.columns for place in found], True
    return dict(zip(columns.WEIGHTS, _descend(values, is_gold, is_real), strict=True))


def _with_columns(sets: Sets) -> Iterator[tuple[Case, dict[columns.Place, columns.Features]]]:
    for catalog, cases in (one for one in sets if one[1]):
        index, keys = build_index(catalog, None, ignore), Keys(catalog)
        for case in cases:
            ranked, matches = index.search(case.text, TOP_TABLES)
            yield case, columns.column_features(ranked, case.text, matches, keys, index.embedder)


def fit(catalog: Catalog, cases: Sequence[Case]) -> dict[str, float]:
    """The weights under which each gold table is likeliest against the wrong ones."""
    index = build_index(catalog, None, ignore)
    ranking, rows, labels = index.ranking, [], []
    for case in cases:
        features = ranking.features(case.text, ranking.vocabulary.matches(case.text, index.embedder), index.embedder)
        rows.append(np.stack([features[name] for name in WEIGHTS], axis=1))
        labels.append([any(table.full_name in case.tables for table in one.members) for one in ranking.families])
    return dict(zip(WEIGHTS, _descend(np.array(rows, np.float32), np.array(labels), True), strict=True))


def _descend(values: Any, is_gold: Any, is_real: Any) -> list[float]:
    weights, speed, spread = (np.zeros(values.shape[2], np.float32) for _ in range(3))
    for _ in range(STEPS):
        scores = values @ weights
        odds = is_real * np.exp(scores - scores.max(axis=1, keepdims=True))
        wrong = (odds * ~is_gold).sum(axis=1, keepdims=True) + 1e-20
        missed = is_gold * wrong / (odds + wrong)
        pull = missed - ~is_gold * odds / wrong * missed.sum(axis=1, keepdims=True)
        slope = pull.reshape(-1) @ values.reshape(-1, len(weights)) / len(values) - 0.002 * weights
        speed, spread = 0.9 * speed + 0.1 * slope, 0.99 * spread + 0.01 * slope**2
        weights += 0.15 * speed / (np.sqrt(spread) + 1e-6)
    return [round(float(weight), 2) for weight in weights]


class _BM25:
    def __init__(self, families: Sequence[Family]) -> None:
        self._families = families
        heads = (family.head for family in families)
        self._texts = [
            Counter(search_terms(" ".join([t.full_name, *(f"{c.name} {c.comment}" for c in t.columns)]))) for t in heads
        ]
        self._counts = Counter(word for text in self._texts for word in text)
        mean = sum(text.total() for text in self._texts) / len(families)
        self._lengths = [1.2 * (0.25 + 0.75 * text.total() / mean) for text in self._texts]

    def top(self, question: str) -> list[Family]:
        size = len(self._texts)
        rarity = {
            w: math.log(1 + (size - self._counts[w] + 0.5) / (self._counts[w] + 0.5)) for w in search_terms(question)
        }
        scores = [
            sum(rarity[word] * text[word] / (text[word] + length) for word in rarity if word in text)
            for text, length in zip(self._texts, self._lengths, strict=True)
        ]
        return [self._families[at] for at in sorted(range(size), key=lambda at: -scores[at])[:TOP_TABLES]]
