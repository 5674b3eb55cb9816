"""Brings the stored index up to date with a catalog, making only what has changed."""

import hashlib
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from text2sql.base.events import Event, Listener
from text2sql.db.reader import DataReader
from text2sql.errors import QueryError
from text2sql.knowledge.embeddings import Embedder
from text2sql.knowledge.profile.profile import Profile
from text2sql.knowledge.schema.store import Item, Store
from text2sql.knowledge.schema.vocabulary import name_terms
from text2sql.language.words import search_terms
from text2sql.sql.catalog import Table
from text2sql.sql.describe import exact, standard

BATCH = 2000
MAX_WORDS = 15_000
MAX_PHRASES = 2000
"""Of more tables, a name's vector is the mean of its words'."""
ROWS_SAMPLED = 500
WORDS_A_TABLE = 400
MAX_VALUE = 60
SECONDS_A_TABLE = 1.0


@dataclass
class Learnt:
    word_vectors: dict[str, Any] = field(default_factory=dict)
    table_vectors: dict[str, Any] = field(default_factory=dict)
    value_words: dict[str, str] = field(default_factory=dict)
    made: Counter[str] = field(default_factory=Counter)
    """How many of each kind were not stored yet."""
    unread: int = 0
    """Tables whose values there was no time for."""


def learn(
    tables: Sequence[Table],
    db: DataReader | None,
    embedder: Embedder | None,
    store: Store | None,
    seconds: float,
    listener: Listener,
) -> Learnt:
    """Values are read for at most `seconds`. A later call goes on with the rest."""
    learnt, known = Learnt(), store.read() if store else {}
    wanted: set[str] = set()

    def keep(kind: str, digests: Mapping[str, str], make: Callable[[list[str]], Iterator[Item]]) -> dict[str, Item]:
        keys = {name: f"{kind}:{name}" for name in digests}
        wanted.update(keys.values())
        found = {name: known[key] for name, key in keys.items() if key in known and known[key].digest == digests[name]}
        todo = [name for name in digests if name not in found]
        for start in range(0, len(todo), BATCH):
            listener(Event("progress", f"Indexing {kind}", start, len(todo)))
            made = list(make(todo[start : start + BATCH]))
            if store and made:
                store.write([item._replace(key=keys[item.key], digest=digests[item.key]) for item in made])
            found |= {item.key: item for item in made}
            learnt.made[kind] += len(made)
        return found

    by_name = {table.full_name: table for table in tables}
    if embedder:
        texts = {name: _phrase(table) for name, table in by_name.items() if len(tables) <= MAX_PHRASES}
        words = keep("words", dict.fromkeys(_words(tables), ""), lambda some: _embedded(embedder, some, some))
        own = keep("tables", texts, lambda some: _embedded(embedder, some, [texts[name] for name in some]))
        learnt.word_vectors, learnt.table_vectors = (
            {name: one.vector for name, one in found.items()} for found in (words, own)
        )
    if db and db.shares_values and db.may_scan:
        deadline = time.monotonic() + seconds
        is_learnt = Profile.of(db).was_learnt  # The words then come from the profile, which knows more.
        digests = {
            name: _digest(table) + ("+" if is_learnt else "") for name, table in by_name.items() if _text_columns(table)
        }
        values = keep("values", digests, lambda some: _sampled(db, [by_name[name] for name in some], deadline))
        learnt.value_words, learnt.unread = (
            {name: one.words for name, one in values.items()},
            len(digests) - len(values),
        )
    if store:
        store.drop([key for key in known if key not in wanted and (embedder or key.startswith("values:"))])
    return learnt


def _phrase(table: Table) -> str:
    words = [*name_terms(table.short_name), *table.comment.split()[:20]]
    return " ".join(word for word in words if not word.isdigit()) or table.name


def _words(tables: Sequence[Table]) -> list[str]:
    names = Counter(
        name
        for table in tables
        for name in (table.full_name, table.comment, *(column.name for column in table.columns))
    )
    counts = Counter(word for name in names for word in name_terms(name) if word.isalpha() and len(word) > 2)
    return [word for word, _ in counts.most_common(MAX_WORDS)]


def _embedded(embedder: Embedder, keys: list[str], texts: list[str]) -> Iterator[Item]:
    distinct = sorted(set(texts), key=len)
    vectors = dict(zip(distinct, embedder.embed(distinct), strict=True))
    return (Item(key, vector=vectors[text]) for key, text in zip(keys, texts, strict=True))


def _sampled(db: DataReader, tables: list[Table], deadline: float) -> Iterator[Item]:
    profile = Profile.of(db)
    with db.kept_open():
        for table in tables:
            if time.monotonic() > deadline:
                return
            texts = _profiled_texts(table, profile) if profile.has(table) else _first_texts(db, table)
            words = search_terms(" ".join(text for text, _ in texts.most_common(WORDS_A_TABLE)))
            yield Item(table.full_name, words=" ".join(word for word in dict.fromkeys(words) if not word.isdigit()))


def _first_texts(db: DataReader, table: Table) -> Counter[str]:
    sql = f"SELECT {', '.join(_text_columns(table))} FROM {exact(table)} LIMIT {ROWS_SAMPLED}"
    try:
        rows = db.query(standard(sql, db.dialect), ROWS_SAMPLED, SECONDS_A_TABLE).rows
    except QueryError:
        rows = ()  # Values are a help, not a need.
    return Counter(cell for row in rows for cell in row if isinstance(cell, str) and len(cell) <= MAX_VALUE)


def _profiled_texts(table: Table, profile: Profile) -> Counter[str]:
    """With the keys and values inside nested columns."""
    counts: Counter[str] = Counter()
    for column in table.columns:
        if texts := profile.texts(table, column):
            counts.update({text: count for text, count in texts.counts.items() if len(text) <= MAX_VALUE})
    own = profile.table(table)
    for inner in (inner for column in own.columns.values() for inner in column.inner) if own else ():
        counts[" ".join([inner.path, *inner.values])] = ROWS_SAMPLED
    return counts


def _text_columns(table: Table) -> list[str]:
    return [exact(column) for column in table.columns if column.is_text or not column.type][:40]


def _digest(table: Table) -> str:
    return hashlib.sha256(repr([(c.name, c.type) for c in table.columns]).encode(errors="replace")).hexdigest()[:16]
