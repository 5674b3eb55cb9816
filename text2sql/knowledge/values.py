"""The text that a database stores, so that a question's `lyon` can become the stored `Lyon`."""

import re
import threading
import time
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from itertools import groupby, islice

from text2sql.base.frozen import Frozen
from text2sql.db.reader import DataReader
from text2sql.errors import DatabaseUnavailable, QueryError, QueryTimeout
from text2sql.knowledge.profile.profile import Profile
from text2sql.language.english.common import STOPWORDS, stem
from text2sql.language.words import IS_UNSPACED, terms, words
from text2sql.sql.catalog import Catalog, Column, Table
from text2sql.sql.describe import exact, standard
from text2sql.sql.functions import IN_PROCESS

MAX_ROWS = 200_000
MAX_CELLS = 2_000_000
COLUMNS_AT_ONCE = 100
"""In one query to a server."""
MAX_DISTINCT = 20_000
MAX_LENGTH = 100
SECONDS_A_COLUMN = 1.0
SECONDS_A_QUESTION = 4.0

MAX_TABLES_NAMED = 200
FEW_VALUES = 8
DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}")


class StoredValue(Frozen):
    table: str
    column: str
    value: str


class ValueIndex:
    """Filled table by table, within a row bound and a deadline. What one question leaves, the next goes on with."""

    def __init__(self, catalog: Catalog) -> None:
        self._examples: dict[tuple[str, str], tuple[str, ...]] = {}
        self._by_word: dict[str, list[tuple[str, str, str, str]]] = defaultdict(list)
        self._read: set[tuple[str, str]] = set()
        self._lock = threading.Lock()
        self._schema_terms = {
            term
            for table in islice(catalog, MAX_TABLES_NAMED)
            for item in (table.name, *(column.name for column in table.columns))
            for term in terms(item)
        }

    def fill(self, db: DataReader, tables: Iterable[Table]) -> None:
        with self._lock:
            todo = [
                (table, column)
                for table in tables
                for column in table.columns
                if _holds_text(column, db.dialect) and (table.full_name, column.name) not in self._read
            ]
            if todo:
                with db.kept_open():
                    self._fill(db, todo)

    @property
    def columns_read(self) -> int:
        with self._lock:
            return len(self._read)

    def examples(self, table: Table, column: Column) -> tuple[str, ...]:
        """All of a column's values if they are few and repeat; one, for the format, if they are dates."""
        return self._examples.get((table.full_name, column.name), ())

    def search(
        self, text: str, limit: int, loose: bool = False, among: Container[str] | None = None
    ) -> list[StoredValue]:
        """The values that `text` holds whole, then those that share rare words with it."""
        asked = words(text)
        phrases = [f" {' '.join(asked)} ", f" {' '.join(map(stem, asked))} "]
        with self._lock:
            postings = {word: list(self._by_word.get(word, ())) for word in {*asked, *map(stem, asked)}}
        whole, partial = {}, defaultdict(list)
        for word, entries in postings.items():
            for entry in entries:
                table, column, value, folded = entry
                if among is not None and table not in among:
                    continue
                if any(f" {folded} " in phrase for phrase in phrases):
                    if self._is_meant(value, folded, text):
                        whole[entry] = len(folded)
                elif loose or self._is_telling(word, text, len(entries)):
                    partial[entry].append(word)
        explained = {word for entry in whole for word in entry[3].split()}
        scores = {entry: (1, float(length)) for entry, length in whole.items()}
        for entry, shared in partial.items():
            if loose or (set(shared) - explained and _shares_enough(shared, entry[3], phrases[0])):
                scores[entry] = (0, len(shared) + len(shared) / len(entry[3].split()))
        found: list[StoredValue] = []
        for table, column, value, _ in sorted(scores, key=lambda entry: (-scores[entry][0], -scores[entry][1], entry)):
            if len(found) == limit:
                break
            if loose or sum((other.table, other.column) == (table, column) for other in found) < 4:
                found.append(StoredValue(table=table, column=column, value=value))
        return found

    def _is_meant(self, value: str, folded: str, text: str) -> bool:
        """`IN` the state, or `Year` the category, counts only if the question spells it just so, mid-sentence."""
        if len(folded) > 2 and not all(w in STOPWORDS or stem(w) in self._schema_terms for w in folded.split()):
            return True
        return bool(IS_UNSPACED.match(folded)) or (
            not value.islower() and bool(re.search(rf"(?<=[^\w.?!])(?<![.?!] ){re.escape(value)}(?!\w)", text))
        )

    def _is_telling(self, word: str, text: str, values: int) -> bool:
        if IS_UNSPACED.match(word):
            return True
        if len(word) < 3 or word in STOPWORDS or stem(word) in self._schema_terms:
            return False
        return values <= 3 or bool(re.search(rf"(?<=\W)(?=[A-Z])(?i:{re.escape(word)})(?!\w)", text))

    def _fill(self, db: DataReader, todo: Sequence[tuple[Table, Column]]) -> None:
        deadline, profile = time.monotonic() + SECONDS_A_QUESTION, Profile.of(db)
        unread: list[tuple[Table, Column]] = []
        for table, column in todo:
            texts = profile.texts(table, column)
            if (texts and texts.is_complete) or (profile.was_learnt and profile.has(table)):
                self._read.add((table.full_name, column.name))
                counts = texts.counts if texts else {}
                self._add(table.full_name, column.name, {v: n for v, n in counts.items() if _is_a_value(v)})
            elif db.may_scan:
                unread.append((table, column))
        at_once = 1 if db.dialect in IN_PROCESS else COLUMNS_AT_ONCE
        for table, pairs in groupby(unread, lambda pair: pair[0]):
            columns = [column for _, column in pairs]
            for start in range(0, len(columns), at_once):
                if time.monotonic() > deadline:
                    return
                try:
                    self._read_columns(db, table, columns[start : start + at_once])
                except DatabaseUnavailable:
                    return
                except QueryTimeout:
                    self._read |= {(table.full_name, column.name) for column in columns}
                    break

    def _read_columns(self, db: DataReader, table: Table, columns: Sequence[Column]) -> None:
        counts: defaultdict[int, dict[str, int]] = defaultdict(dict)
        try:
            seconds = min(SECONDS_A_COLUMN * len(columns), SECONDS_A_QUESTION)
            rows = db.query(_distinct(table, columns, db.dialect), MAX_DISTINCT * len(columns), seconds).rows
        except (DatabaseUnavailable, QueryTimeout):
            raise
        except QueryError:
            rows = ()  # Values are a help, not a need. The query that reads this column will say what is wrong.
        for place, value, count in rows:
            if value.strip():
                counts[place][value] = count
        for place, column in enumerate(columns):
            self._read.add((table.full_name, column.name))
            self._add(table.full_name, column.name, counts[place])

    def _add(self, table: str, column: str, counts: dict[str, int]) -> None:
        values = sorted(counts)
        if values and all(DATE.match(value) for value in values):
            self._examples[table, column] = (values[0],)
            return
        repeats = sum(counts.values()) >= 2 * len(values)
        if len(values) <= FEW_VALUES and repeats and all(len(v) <= 30 and v.isprintable() for v in values):
            self._examples[table, column] = tuple(values)
        for value in values:
            found = words(value)
            if not all(word.isdigit() for word in found):
                entry = (table, column, value, " ".join(found))
                for word in set(found):
                    self._by_word[word].append(entry)


def value_index(db: DataReader, tables: Iterable[Table] | None = None) -> ValueIndex:
    """The index for the database as it is now, filled for `tables` first to last. It may stay empty."""
    catalog = db.catalog
    index = db.cached_until_data_changes(catalog, ValueIndex)
    if db.shares_values:
        index.fill(db, catalog if tables is None else tables)
    return index


def _is_a_value(text: str) -> bool:
    return bool(text.strip()) and len(text) <= MAX_LENGTH


def _shares_enough(shared: list[str], folded: str, phrase: str) -> bool:
    own = folded.split()
    if IS_UNSPACED.match(shared[0]):
        return f" {' '.join(own[:2])} " in phrase
    return len(shared) * 3 >= len(own) or own[0] in shared


def _holds_text(column: Column, dialect: str) -> bool:
    kind = column.type.upper()
    if dialect == "sqlite":  # Any column may hold text, and dates usually are text.
        return not re.search("INT|REAL|FLOA|DOUB|NUM|DEC|BLOB", kind)
    return column.is_text


def _distinct(table: Table, columns: Sequence[Column], dialect: str) -> str:
    """Each row has the place of a column, one of its values, and how often that occurs."""
    most_rows, parts = min(MAX_ROWS, MAX_CELLS // len(columns)), []
    for place, name in enumerate(map(exact, columns)):
        value, is_text = (name, "typeof(v) = 'text'") if dialect == "sqlite" else (f"CAST({name} AS TEXT)", "1 = 1")
        rows = f"SELECT {value} AS v FROM {exact(table)} LIMIT {most_rows}"
        counted = (
            f"SELECT {place} AS place, v, count(*) AS n FROM ({rows}) AS t "
            f"WHERE {is_text} AND length(v) <= {MAX_LENGTH} GROUP BY v LIMIT {MAX_DISTINCT}"
        )
        parts.append(f"SELECT * FROM ({counted}) AS part_{place}")
    return standard(" UNION ALL ".join(parts), dialect)
