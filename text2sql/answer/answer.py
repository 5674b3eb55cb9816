from __future__ import annotations

import datetime as dt
import importlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal
from warnings import warn

from text2sql.answer.basis import DrawnOn
from text2sql.answer.confidence import Confidence, Rival
from text2sql.base.files import user_path
from text2sql.dates.calendar import DateRange
from text2sql.db.cells import RESTORING, STORING
from text2sql.db.result import Result, Row, SourceQuery, to_json, to_text
from text2sql.errors import ConfigError
from text2sql.knowledge.passages import Passage
from text2sql.llm.budget import Usage
from text2sql.run.attempt import Attempt
from text2sql.run.conversation import Turn
from text2sql.run.data import D, read_data
from text2sql.run.remarks import Clarify
from text2sql.run.sections import Section
from text2sql.run.step import StepRecord
from text2sql.sql.mend import Repair
from text2sql.sql.query import Finding

FORMAT_VERSION = 1

Status = Literal["answered", "failed", "refused", "unanswerable"]


@dataclass(frozen=True, repr=False)
class Answer:
    status: Status
    question: str
    sql: str | None
    columns: list[str]
    rows: Annotated[list[Row], STORING, RESTORING]
    """Python values, by position: two columns may share a name."""
    truncated: bool
    warnings: list[str]
    error: str | None
    evidence: str
    metrics: list[str]
    """Those whose compiled definitions the query holds."""
    dates: list[DateRange]
    citations: list[Passage]
    """The passages of the team's documents that the model was shown."""
    from_example: bool
    repairs: list[Repair]
    confidence: Confidence | None
    """None unless a question was answered by a query that ran."""
    rivals: list[Rival]
    """What other candidates made of the question, where they gave other results."""
    attempts: list[Attempt]
    usage: Usage
    trace: list[StepRecord]
    run_id: str
    files: list[Path]
    plan: str = ""
    history: list[Turn] = field(default_factory=list)
    """The earlier questions of its conversation that the model was shown."""
    drew_on: list[DrawnOn] = field(default_factory=list)
    """What the profile, dbt and the log told the model about the tables and columns that the query reads."""
    dismissed: list[Finding] = field(default_factory=list)
    """The doubts about the query that the model turned down, each with its reason."""
    data: dict[str, Any] = field(default_factory=dict)
    """What nodes kept in the state, as JSON data. `get` gives it its type."""
    restated: str = ""
    """The question as it would stand alone, if it followed another."""
    today: dt.date | None = None
    example: str = ""
    """The question of the verified example that gave the query."""
    explanation: str = ""
    """The query in plain words. No model writes it."""
    assumptions: list[str] = field(default_factory=list)
    """What the model took the question to mean, and its caveats."""
    clarify: Clarify | None = None
    """A question back. The answer holds the first of its options."""
    text: str = ""
    sections: list[Section] = field(default_factory=list)
    """With `text`, for an answer that is more than one table."""
    ran_on: list[SourceQuery] = field(default_factory=list)
    """Of several sources, what each ran. DuckDB did the rest."""
    bytes_scanned: int | None = None
    """By all of its queries, on an engine that charges. BigQuery tells what it billed; the others estimate."""
    notes: list[str] = field(default_factory=list)
    """The team's standing rules, and its notes on what the query reads, that the model was shown."""
    examples: list[str] = field(default_factory=list)
    """The questions of the verified examples that the model was shown."""
    scope: str = ""
    """That of the view which gave it. It is no part of the answer's JSON."""

    def __repr__(self) -> str:
        outcome = f"error={self.error!r}" if self.error else f"{len(self.rows)} rows"
        return f"<Answer {self.status}: sql={self.sql!r}, {outcome}>"

    @property
    def is_one_query(self) -> bool:
        return bool(self.sql) and not self.text

    def get(self, kind: type[D]) -> D | None:
        """The value of this subclass of `StateData`, if a node has set one."""
        return read_data(self.data, kind)

    def to_dict(self, prompts: bool = False) -> dict[str, Any]:
        """Plain data for strict JSON. With `prompts`, the trace holds each prompt and reply."""
        return {
            "format_version": FORMAT_VERSION,
            **{name: value for name, value in vars(self).items() if name != "scope"},
            "rows": [[to_json(cell) for cell in row] for row in self.rows],
            "attempts": [
                a.model_dump(mode="json", include={"id", "sql", "origin", "error", "repairs", "findings"})
                for a in self.attempts
            ],
            "repairs": [one.model_dump() for one in self.repairs],
            "rivals": [one.to_dict() for one in self.rivals],
            "dates": [one.model_dump(mode="json") for one in self.dates],
            "citations": [one.model_dump() for one in self.citations],
            "drew_on": [one.model_dump() for one in self.drew_on],
            "dismissed": [one.model_dump() for one in self.dismissed],
            "ran_on": [one.model_dump() for one in self.ran_on],
            "usage": self.usage.model_dump(),
            "trace": [step.to_dict(prompts) for step in self.trace],
            "history": [turn.model_dump(mode="json") for turn in self.history],
            "today": self.today and self.today.isoformat(),
            "clarify": self.clarify and self.clarify.to_dict(),
            "sections": [section.to_dict() for section in self.sections],
            "files": [str(path) for path in self.files],
        }

    def to_json(self, prompts: bool = False) -> str:
        return json.dumps(self.to_dict(prompts), ensure_ascii=False, allow_nan=False)

    @property
    def summary(self) -> str:
        """Its `text`, or else a sentence or two about the rows. Each number is the result's."""
        from text2sql.answer.summary import summarize

        return self.text or (summarize(result_of(self), self.sql or "", self.today) if self.columns else "")

    def chart(self, kind: str | None = None) -> dict[str, Any]:
        """A Vega-Lite chart with its data: `line`, `bar`, `scatter`, `pie` or `figure`, by default the best."""
        from text2sql.answer.charts import chart

        return chart(result_of(self), kind, self.sql or "")

    def save_chart(self, path: str | Path, kind: str | None = None) -> None:
        """As SVG, PNG, PDF or Vega-Lite's JSON, by the file's ending."""
        from text2sql.answer.images import write_chart

        if problem := write_chart(user_path(path), self.chart(kind)):
            warn(problem, stacklevel=2)

    def _repr_html_(self) -> str:
        from text2sql.answer.notebook import as_html

        asked_back = self.clarify.question if self.clarify else None
        said = [self.error, self.text, self.explanation, *self.assumptions, asked_back]
        tables = [(one.title, one.result, one.sql) for one in self.sections] if self.text else []
        return as_html(tables or [("", result_of(self), self.sql)], [*filter(None, said), *self.warnings])

    def to_arrow(self) -> Any:
        """A `pyarrow.Table`. A column that no Arrow type holds exactly becomes text."""
        arrow = _optional("pyarrow", "arrow")
        arrays = []
        for position in range(len(self.columns)):
            cells = [row[position] for row in self.rows]
            try:
                if {str, bytes} <= set(map(type, cells)):
                    raise TypeError("Arrow would turn the text into bytes.")
                arrays.append(arrow.array(cells))
            except (arrow.ArrowException, OverflowError, TypeError):
                arrays.append(arrow.array([None if cell is None else to_text(cell) for cell in cells]))
        return arrow.Table.from_arrays(arrays, names=self.columns)

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`. Integers beside NULLs stay integers."""
        pandas = _optional("pandas", "pandas")
        series = {}
        for position in range(len(self.columns)):
            cells = [row[position] for row in self.rows]
            kinds = set(map(type, cells))
            if kinds == {int, type(None)} and all(abs(cell or 0) < 2**63 for cell in cells):
                series[position] = pandas.Series(cells, dtype="Int64")
            else:
                inexact = len(kinds) > 1 and any(isinstance(cell, int) and abs(cell) > 2**53 for cell in cells)
                series[position] = pandas.Series(cells, dtype=object if inexact else None)
        return pandas.DataFrame(series).set_axis(self.columns, axis="columns")


def result_of(answer: Answer) -> Result:
    return Result.model_construct(columns=tuple(answer.columns), rows=tuple(answer.rows), truncated=answer.truncated)


def _optional(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ConfigError(f"This needs {module}. Install it, or this package's `{extra}` extra.") from error
