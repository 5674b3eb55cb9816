"""Verified questions with their SQL, in a file that users keep. It has one YAML document for each."""

import datetime as dt
import hashlib
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from pydantic import Field

from text2sql.base.appending import append_documents, locked
from text2sql.base.entries import UNSET, read_yaml, validated
from text2sql.base.files import stamp
from text2sql.base.frozen import Frozen
from text2sql.db.reader import DataReader
from text2sql.errors import ConfigError
from text2sql.language.words import search_terms
from text2sql.sql.bind import bind, binds
from text2sql.sql.catalog import Catalog

FORMAT_VERSION = 1
HEADER = f"# Verified questions and their SQL, one YAML document each.\nversion: {FORMAT_VERSION}\n"
MIN_SIMILARITY = 0.3


class Approval(Frozen):
    by: str
    at: str | dt.datetime
    proposed_by: str = ""
    proposal: str = ""


class Example(Frozen):
    question: str = Field(min_length=1)
    sql: str = Field(min_length=1)
    evidence: str = ""
    columns: str = ""
    """A digest of the columns of the tables that the query read when it was saved."""
    verified_on: dt.date | None = None
    """The day that was "today" for its question."""
    withdrawn: bool = False
    approved: Approval | None = None

    @property
    def key(self) -> tuple[str, str]:
        return question_key(self.question, self.evidence)


class Examples:
    """Those of one data source."""

    def __init__(self, examples: Iterable[Example]) -> None:
        self._by_key = {example.key: example for example in examples}

    def __iter__(self) -> Iterator[Example]:
        return iter(self._by_key.values())

    def __len__(self) -> int:
        return len(self._by_key)

    def without(self, question: str) -> "Examples":
        """Less those of this question, whatever their evidence."""
        wording, _ = question_key(question, "")
        return Examples(example for example in self if example.key[0] != wording)

    def of_the_same_shape(self, question: str) -> "Examples":
        """For a model that copies what it sees: those of whose words the question has most, values apart."""
        asked = set(search_terms(question))

        def masked(example: Example) -> set[str]:
            values = search_terms(" ".join(re.findall(r"'[^']*'", example.sql)))
            return {term for term in search_terms(example.question) if term not in values and not term.isdigit()}

        return Examples(one for one in self if len(masked(one) - asked) <= len(masked(one)) // 4)

    def similar(self, question: str, catalog: Catalog, limit: int) -> list[Example]:
        """By shared words, a rare word counting for more. One that no longer fits the schema is left out."""
        examples = list(self)
        own, asked = [set(search_terms(example.question)) for example in examples], set(search_terms(question))
        counts = Counter(term for terms in own for term in terms)

        def weight(terms: set[str]) -> float:
            return sum(math.log(1 + (len(examples) + 1) / max(counts[term], 1)) for term in sorted(terms))

        scores = [2 * weight(asked & terms) / (weight(asked) + weight(terms) or 1) for terms in own]
        ranked = sorted(range(len(examples)), key=lambda index: -scores[index])[: 3 * limit]
        return [examples[n] for n in ranked if scores[n] >= MIN_SIMILARITY and binds(examples[n].sql, catalog)][:limit]


def question_key(question: str, evidence: str) -> tuple[str, str]:
    """Case, spacing and a closing mark do not make another question. Any other sign may."""
    first, second = (" ".join(text.casefold().split()).rstrip("?.!？。 ") for text in (question, evidence))
    return first, second


def columns_digest(sql: str, catalog: Catalog) -> str:
    binding = bind(sql, catalog)
    tables = {s.table.full_name: s.table for s in binding.sources if s.table} if binding else {}
    shape = [(name, [(column.name, column.type) for column in tables[name].columns]) for name in sorted(tables)]
    return f"sha-{hashlib.sha256(repr(shape).encode()).hexdigest()[:12]}"


def read_examples(path: Path) -> list[Example]:
    """Of two for one question, the later holds."""
    return list(_read(path, (path.absolute(), stamp(path))))


@lru_cache(64)
def _read(path: Path, version: object) -> list[Example]:
    found = {}
    for document in read_yaml(path):
        fields = document.mapping("an example")
        fields.pop("version", UNSET).check_version(FORMAT_VERSION)
        if fields:
            example = validated(Example, fields, "an example", document, expand=False)
            found[example.key] = example
    return [example for example in found.values() if not example.withdrawn]


def verified(question: str, sql: str, evidence: str, db: DataReader, today: dt.date) -> Example:
    """Raises QueryError unless the query only reads, and runs."""
    if not question.strip():
        raise ConfigError("An example needs a question.")
    if db.may_scan:
        db.query(sql, max_rows=1)
    else:
        db.prepare(sql)
    columns = columns_digest(sql, db.catalog)
    return Example(question=question.strip(), sql=sql.strip(), evidence=evidence, columns=columns, verified_on=today)


def add_examples(path: Path, examples: Sequence[Example]) -> int:
    """Appends those that are new, so the file keeps its comments and its order. Returns how many."""
    with locked(path):
        known = {one.replace(verified_on=None) for one in (read_examples(path) if path.exists() else ())}
        new = [example for example in dict.fromkeys(examples) if example.replace(verified_on=None) not in known]
        if new:
            append_documents(path, HEADER, [example.model_dump(exclude_defaults=True) for example in new])
    return len(new)


def withdraw_example(path: Path, question: str, evidence: str, sql: str, approval: Approval | None = None) -> bool:
    """That of this question, if it has this query. Says whether there was one."""
    found = [
        one for one in (read_examples(path) if path.exists() else ()) if one.key == question_key(question, evidence)
    ]
    wrong = [one.replace(withdrawn=True, approved=approval) for one in found if one.sql == sql.strip()]
    return bool(wrong and add_examples(path, wrong))
