"""What became of one question: a line of a run's log."""

from typing import Any, Literal

from text2sql.base.frozen import Frozen
from text2sql.db.result import Result, short_text
from text2sql.llm.budget import Usage

Verdict = Literal["right", "wrong", "no_database", "gold_failed"]

SAMPLE_ROWS = 10


class Sample(Frozen):
    """Some rows of a result, as text."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    size: str

    @classmethod
    def of(cls, result: Result, start: int = 0) -> "Sample":
        rows = tuple(tuple(short_text(cell, 120) for cell in row) for row in result.rows[start : start + SAMPLE_ROWS])
        size = f"{result.size}; the first {start:,} are the same" if start else result.size
        return cls(columns=result.columns, rows=rows, size=size)


class Outcome(Frozen):
    id: str
    db: str
    question: str
    difficulty: str = ""
    verdict: Verdict
    failure: str = ""
    """The kind of mistake, if the verdict is `wrong`."""
    error: str | None = None
    sql: str | None = None
    result: Sample | None = None
    gold_sql: str = ""
    gold: Sample | None = None
    status: str | None = None
    """The answer's. It and the fields below are empty for a file of predictions."""
    usage: Usage | None = None
    first_sql: str | None = None
    """The query that reflection, or `score --repair`, set out from."""
    first_was_right: bool | None = None
    repairs: tuple[str, ...] = ()
    """The rules that mended `sql`."""
    confidence: str | None = None
    warnings: tuple[str, ...] = ()
    conversation: str = ""
    restated: str = ""
    asked_back: str = ""
    has_gold_columns: bool = False
    """It is wrong only for its extra columns."""

    @property
    def is_right(self) -> bool:
        return self.verdict == "right"

    @property
    def is_scored(self) -> bool:
        return self.verdict in ("right", "wrong")

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")
