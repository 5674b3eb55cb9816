"""A question with its gold answer, and a set of them."""

import datetime as dt
import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from text2sql.db.connect import Location, without_secrets
from text2sql.db.database import Descriptions
from text2sql.db.result import Result
from text2sql.errors import ConfigError, suggest


@dataclass(frozen=True)
class GoldResult:
    result: Result
    """Its cells are text, as a CSV file has them, or JSON values."""
    columns_that_count: tuple[int, ...] = ()
    ordered: bool = False


@dataclass(frozen=True)
class Question:
    id: str
    db: str
    text: str
    evidence: str = ""
    today: dt.date | None = None
    difficulty: str = ""
    gold_sql: str = ""
    gold_results: tuple[GoldResult, ...] = ()
    is_unanswerable: bool = field(default=False, repr=False)  # Saved runs hold a hash of the repr.
    """The right answer is to decline."""
    conversation: str = field(default="", repr=False)
    """Questions that share one follow each other."""


@dataclass(frozen=True)
class DataSet:
    questions: Sequence[Question]
    databases: Mapping[str, Location]
    """Those that were found."""
    descriptions: Mapping[str, Descriptions] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.questions:
            raise ConfigError("There are no questions to run.")
        repeated, count = Counter(question.id for question in self.questions).most_common(1)[0]
        if count > 1:
            raise ConfigError(f"{count} questions have the id '{repeated}'. Give each its own.")

    def chosen(
        self, every: int = 1, limit: int | None = None, ids: Sequence[str] = (), databases: Sequence[str] = ()
    ) -> "DataSet":
        """The filters come first, then every Nth of what is left, then the limit. A conversation counts as one."""
        questions = list(self.questions)
        for wanted, part, what in ((ids, "id", "id"), (databases, "db", "database")):
            known = {getattr(question, part) for question in self.questions}
            for name in wanted:
                if name not in known:
                    raise ConfigError(f"No question has the {what} '{name}'. {suggest(name, known)}")
            questions = [question for question in questions if not wanted or getattr(question, part) in wanted]
        kept = {question.id for question in questions}
        whole = [turns for turns in self.conversations() if any(turn.id in kept for turn in turns)]
        return replace(self, questions=[turn for turns in whole[::every][:limit] for turn in turns])

    def conversations(self) -> list[list[Question]]:
        """A question that belongs to none is one by itself."""
        return [list(turns) for _, turns in groupby(self.questions, lambda one: one.conversation or (one.id,))]

    def without_evidence(self) -> "DataSet":
        return replace(self, questions=[replace(question, evidence="") for question in self.questions])

    def digest(self, changing: Sequence[Path] = ()) -> str:
        """Of the questions, the gold answers, the descriptions and the databases' bytes."""
        digest = hashlib.sha256(repr(self.questions).encode(errors="replace"))
        for name in sorted({question.db for question in self.questions} & self.databases.keys()):
            digest.update(repr((name, self.descriptions.get(name))).encode())
            if isinstance(location := self.databases[name], str):  # A server's data cannot be hashed.
                digest.update(without_secrets(location).encode())
                continue
            if location in changing:
                continue
            for path in sorted(location.glob("*.*")) if location.is_dir() else [location]:
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()
