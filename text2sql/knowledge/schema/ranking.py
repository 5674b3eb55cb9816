"""Scores every table for a question: by its own words, and by how well it completes its neighbours."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from text2sql.knowledge.embeddings import Embedder
from text2sql.knowledge.schema.building import Learnt
from text2sql.knowledge.schema.families import Family
from text2sql.knowledge.schema.store import DIMENSIONS
from text2sql.knowledge.schema.vocabulary import Vocabulary, name_terms
from text2sql.sql.keys import Keys

PLACES = {"name": 1.0, "column": 0.7, "schema": 0.5, "value": 0.6, "comment": 0.4}
MAX_TERMS = 120
MAX_REASONS = 5

# Fitted on Spider's training questions, by `python -m text2sql.benchmarks.linking fit`.
WEIGHTS = {
    "own": 3.35,
    "name": 1.96,
    "best_in_group": 1.59,
    "one_hop": 4.09,
    "two_hops": 3.86,
    "group": 4.56,
    "group_size": -1.07,
    "neighbour_name": 1.04,
    "bridge": 0.59,
    "group_name": 0.41,
    "meaning": 0.27,
    "column_meaning": 3.36,
    "neighbour_meaning": 1.4,
    "group_meaning": 1.46,
    "group_column_meaning": 2.96,
}

Matches = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class Ranked:
    family: Family
    score: float


class Ranking:
    def __init__(self, keys: Keys, found: Sequence[Family], learnt: Learnt) -> None:
        self.families = found
        self._size = len(found)
        postings: dict[str, dict[int, float]] = defaultdict(dict)
        names: dict[str, list[int]] = defaultdict(list)
        self._value_words = learnt.value_words
        for at, family in enumerate(found):
            for place, words in sorted(self._words_of(family).items(), key=lambda item: PLACES[item[0]]):
                for word in words:
                    postings[word][at] = PLACES[place]
            for word in _name_words(family):
                names[word].append(at)
        self._postings = {
            w: (np.fromiter(p, np.int32), np.fromiter(p.values(), np.float32)) for w, p in postings.items()
        }
        self._names = {word: np.array(tables) for word, tables in names.items()}
        self._name_sizes = np.array([max(len(_name_words(family)), 1) for family in found], np.float32)
        self.vocabulary = Vocabulary(postings, learnt.word_vectors)
        self._read_graph(keys)
        self._vectors = self._meanings(learnt)

    def rank(self, text: str, matches: Matches, embedder: Embedder | None, top: int) -> list[Ranked]:
        scores: Any = sum(WEIGHTS[name] * values for name, values in self.features(text, matches, embedder).items())
        return [Ranked(self.families[at], float(scores[at])) for at in np.argsort(-scores, kind="stable")[:top]]

    def features(self, text: str, matches: Matches, embedder: Embedder | None) -> dict[str, Any]:
        """Each has a number for every family."""
        hits = np.zeros((max(min(len(matches), MAX_TERMS), 1), self._size), np.float32)
        rarity = np.zeros(len(hits), np.float32)
        sure: dict[str, float] = {}
        for row, (_, words) in zip(range(MAX_TERMS), matches.items(), strict=False):
            for word, sureness in words.items():
                tables, places = self._postings[word]
                hits[row, tables] = np.maximum(hits[row, tables], sureness * places)
                sure[word] = max(sure.get(word, 0), sureness)
            rarity[row] = np.log(1 + self._size / (1 + np.square(hits[row]).sum())) if words else 0
        rarity /= max(rarity.sum(), 1)
        name = np.zeros(self._size, np.float32)
        for word in sure.keys() & self._names.keys():
            name[self._names[word]] += sure[word]
        name = np.square(name / self._name_sizes)
        near, in_group = self._near(hits), self._in_group(hits)
        one_hop = np.maximum(hits, near)
        features = {
            "own": rarity @ hits,
            "name": name,
            "best_in_group": rarity @ (hits * (hits >= in_group)),
            "one_hop": rarity @ one_hop,
            "two_hops": rarity @ np.maximum(one_hop, self._near(one_hop)),
            "group": rarity @ in_group,
            "group_size": self._group_sizes,
            "neighbour_name": self._near(name[None])[0],
            "bridge": self._bridging(name),
            "group_name": self._in_group(name[None])[0],
        }
        if embedder and self._vectors is not None:
            meaning = self._vectors @ embedder.embed([text])[0]
            features |= dict(zip(("meaning", "column_meaning"), meaning, strict=True))
            features |= dict(zip(("group_meaning", "group_column_meaning"), self._in_group(meaning), strict=True))
            features["neighbour_meaning"] = np.maximum(self._near(meaning[:1])[0], meaning[0])
        return features

    def reasons(self, family: Family, matches: Matches) -> list[str]:
        places = {
            w: place for place, ws in sorted(self._words_of(family).items(), key=lambda i: PLACES[i[0]]) for w in ws
        }
        found = []
        for term, words in matches.items():
            if own := [(sureness * PLACES[places[word]], word) for word, sureness in words.items() if word in places]:
                strength, word = max(own)
                matched = term if word == term else f"{term} ~ {word}"
                found.append((strength, f"{matched} in a {places[word]}"))
        return [reason for _, reason in sorted(found, key=lambda one: -one[0])[:MAX_REASONS]]

    def _words_of(self, family: Family) -> dict[str, set[str]]:
        table = family.head
        comments = (table.comment, *(column.comment for column in table.columns), *table.synonyms)
        return {
            "name": {word for member in family.members for word in name_terms(member.short_name)},
            "column": {word for column in table.columns for word in name_terms(column.name)},
            "schema": set(name_terms(table.group)),
            "value": set(self._value_words.get(table.full_name, "").split()),
            "comment": {word for comment in comments if comment for word in name_terms(comment)},
        }

    def _read_graph(self, keys: Keys) -> None:
        """A group is the tables that share a schema or a prefix, or else those that keys connect."""
        position = {table.full_name: at for at, family in enumerate(self.families) for table in family.members}
        pairs = {
            (at, position[link.end.full_name]) for at, one in enumerate(self.families) for link in keys.links(one.head)
        }
        edges = np.array(sorted(pair for pair in pairs if pair[0] != pair[1]), np.int64).reshape(-1, 2)
        self._linked, self._starts = np.unique(edges[:, 0], return_index=True)
        self._edges = edges
        labels = np.arange(self._size, dtype=np.float32)[None]
        while not np.array_equal(spread := np.maximum(labels, self._near(labels)), labels):
            labels = spread[:, spread[0].astype(int)]
        has_groups = len({family.head.group for family in self.families}) > 1
        names = [
            (has_groups and family.head.group) or str(label)
            for family, label in zip(self.families, labels[0], strict=True)
        ]
        _, self._groups, sizes = np.unique(names, return_inverse=True, return_counts=True)
        self._by_group = np.argsort(self._groups, kind="stable")
        self._group_starts = np.cumsum(sizes) - sizes
        self._group_sizes = np.log(np.minimum(sizes, 30))[self._groups].astype(np.float32)

    def _near(self, values: Any) -> Any:
        """The greatest among each table's neighbours."""
        found = np.zeros_like(values)
        if len(self._edges):
            found[:, self._linked] = np.maximum.reduceat(values[:, self._edges[:, 1]], self._starts, axis=1)
        return found

    def _in_group(self, values: Any) -> Any:
        return np.maximum.reduceat(values[:, self._by_group], self._group_starts, axis=1)[:, self._groups]

    def _bridging(self, name: Any) -> Any:
        """What a table's neighbours have beyond the best of them."""
        total = np.bincount(self._edges[:, 0], name[self._edges[:, 1]], self._size)
        return np.minimum(total - self._near(name[None])[0], 1)

    def _meanings(self, learnt: Learnt) -> Any:
        """Two vectors a table: that of its name, and the mean of its words', in which rare words count for more."""
        if not learnt.word_vectors:
            return None
        vectors = np.zeros((2, self._size, DIMENSIONS), np.float32)
        for word in sorted(learnt.word_vectors.keys() & self._postings.keys()):
            (tables, places), vector = self._postings[word], learnt.word_vectors[word]
            vectors[0, self._names.get(word, [])] += vector
            vectors[1, tables] += (places * np.log(1 + self._size / len(tables)))[:, None] * vector
        for at, family in enumerate(self.families):
            vectors[0, at] = learnt.table_vectors.get(family.head.full_name, vectors[0, at])
        return vectors / np.maximum(np.linalg.norm(vectors, axis=2, keepdims=True), 1e-6)


def _name_words(family: Family) -> list[str]:
    return [word for word in name_terms(family.head.short_name) if not word.isdigit()]
