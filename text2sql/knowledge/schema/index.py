"""A catalog's index, made on first need and kept while the catalog stays the same."""

import threading
from contextlib import nullcontext
from dataclasses import dataclass

from text2sql.base.events import Listener
from text2sql.db.reader import DataReader
from text2sql.errors import ModelError
from text2sql.knowledge.embeddings import Embedder, load_embedder
from text2sql.knowledge.schema.building import Learnt, learn
from text2sql.knowledge.schema.families import families
from text2sql.knowledge.schema.ranking import Matches, Ranked, Ranking
from text2sql.knowledge.schema.store import Store
from text2sql.sql.catalog import Catalog
from text2sql.sql.keys import Keys

MIN_STORED = 100
"""Fewer tables are indexed faster than LanceDB is imported."""
SECONDS_FOR_VALUES = 10.0


@dataclass
class SchemaIndex:
    ranking: Ranking
    learnt: Learnt
    embedder: Embedder | None
    warnings: tuple[str, ...] = ()

    def search(self, text: str, top: int) -> tuple[list[Ranked], Matches]:
        matches = self.ranking.vocabulary.matches(text, self.embedder)
        return self.ranking.rank(text, matches, self.embedder, top), matches


_building = threading.Lock()


def schema_index(db: DataReader, listener: Listener, by_meaning: bool = True) -> SchemaIndex:
    catalog = db.catalog
    with _building:
        known = db.cached(catalog, _indexes)
        if by_meaning not in known:
            known[by_meaning] = build_index(catalog, db, listener, SECONDS_FOR_VALUES, by_meaning)
        return known[by_meaning]


def _indexes(catalog: Catalog) -> dict[bool, SchemaIndex]:
    """With and without the search by meaning."""
    return {}


def build_index(
    catalog: Catalog, db: DataReader | None, listener: Listener, seconds: float = 0, by_meaning: bool = True
) -> SchemaIndex:
    """Without `db`, no values are read and nothing is stored."""
    embedder = None
    warnings: tuple[str, ...] = ()
    try:
        embedder = load_embedder(listener) if by_meaning else None
    except ModelError as error:
        warnings = (str(error),)
    found = families(catalog)
    store = Store(db.identity) if db and len(found) >= MIN_STORED else None
    with store.lock if store else nullcontext():
        learnt = learn([family.head for family in found], db, embedder, store, seconds, listener)
    keys = db.cached(catalog, Keys) if db else Keys(catalog)
    return SchemaIndex(Ranking(keys, found, learnt), learnt, embedder, warnings)
