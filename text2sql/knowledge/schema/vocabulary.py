"""The words of a schema, and which of them a question's words may stand for."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from text2sql.knowledge.embeddings import Embedder
from text2sql.language.english.common import STOPWORDS_IN_NAMES
from text2sql.language.words import search_terms, terms

MIN_SIMILARITY = 0.55
MAX_SIMILAR = 8
PART_OF_A_WORD = 0.75


@lru_cache(2**18)
def name_terms(name: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(terms(re.sub(r"(?<=\d)(?=[^\W\d])|(?<=[^\W\d])(?=\d)", " ", name))))


def asked_terms(text: str) -> list[str]:
    kept = {*search_terms(text), *STOPWORDS_IN_NAMES}
    return [term for term in dict.fromkeys(terms(text)) if term in kept]


class Vocabulary:
    def __init__(self, words: Iterable[str], vectors: Mapping[str, Any]) -> None:
        self._words = set(words)
        self._text = f" {' '.join(sorted(self._words))} "
        self._embedded = sorted(self._words & vectors.keys())
        self._matrix = np.array([vectors[word] for word in self._embedded], np.float32)

    def matches(self, text: str, embedder: Embedder | None) -> dict[str, dict[str, float]]:
        """For each term of `text`, the schema's words with how surely they are meant, from 0 to 1."""
        found = {term: self._by_spelling(term) for term in asked_terms(text)}
        for first, second in pairwise(terms(text)):
            for part in (first, second) if first + second in self._words else ():
                found.setdefault(part, {})[first + second] = 1.0
        plain = [term for term in found if term.isalpha() and len(term) > 2]
        if embedder and plain and self._embedded:
            for term, row in zip(plain, embedder.embed(plain) @ self._matrix.T, strict=True):
                for at in np.argsort(-row)[:MAX_SIMILAR]:
                    if row[at] > MIN_SIMILARITY:
                        word = self._embedded[at]
                        found[term][word] = max(found[term].get(word, 0), 0.9 * float(row[at]) ** 1.5)
        return found

    def _by_spelling(self, term: str) -> dict[str, float]:
        """Itself, the compounds that start or end with it, and its abbreviations."""
        found = {}
        if len(term) > 3 and term.isalpha():
            for place in [*re.finditer(f" {term}(?=\\w)", self._text), *re.finditer(f"{term} ", self._text)][:40]:
                start = self._text.rfind(" ", 0, place.start() + 1) + 1
                found[self._text[start : self._text.find(" ", start)]] = PART_OF_A_WORD
            for size in range(3, len(term)):
                if term[:size] in self._words:
                    found[term[:size]] = PART_OF_A_WORD * min(1, (size + 2) / len(term))
        return found | ({term: 1.0} if term in self._words else {})
