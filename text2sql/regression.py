"""Verified examples as a test suite: each query must still run, and its question must still give its rows."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import combinations, islice
from typing import Any, Literal

from text2sql.answer.answer import result_of
from text2sql.api import Text2SQL
from text2sql.awel.threads import in_thread
from text2sql.base.events import Event, Listener
from text2sql.db.compare import same_rows
from text2sql.db.result import Result
from text2sql.errors import DatabaseUnavailable, ModelUnavailable, QueryError
from text2sql.knowledge.examples import Example, read_examples
from text2sql.source.view import View
from text2sql.sql.bind import bind
from text2sql.sql.parse import is_ordered

FORMAT_VERSION = 1
MOST_ROWS = 100_000
MOST_CHOICES = 200

Outcome = Literal["passed", "query fails", "no answer", "other rows"]


@dataclass(frozen=True)
class Tested:
    example: Example
    outcome: Outcome
    detail: str = ""
    answered_by: str | None = None

    def is_broken(self, known: Collection[tuple[str, str]]) -> bool:
        """`known` are the keys of examples that the model already missed. A query that fails is always broken."""
        return self.outcome == "query fails" or (self.outcome != "passed" and self.example.key not in known)

    def to_dict(self) -> dict[str, Any]:
        about = self.example.model_dump(include={"question", "evidence", "sql"})
        return about | {"outcome": self.outcome, "detail": self.detail, "answered_by": self.answered_by}


async def run_examples(agent: Text2SQL, asks_model: bool, at_once: int, listener: Listener) -> list[Tested]:
    """Each question is asked without its own example. Raises if the database or the model is away."""
    path = agent.examples_file(to_write=False)
    examples = read_examples(path) if path.exists() else []
    unsaved = Text2SQL.of(replace(agent.resources, saves_runs=False))
    places, done = asyncio.Semaphore(at_once), 0

    async def test(example: Example) -> Tested:
        nonlocal done
        async with places:
            tested = await _test(unsaved, example, asks_model)
        listener(Event("progress", "Testing the examples", done := done + 1, len(examples)))
        return tested

    return list(await asyncio.gather(*map(test, examples)))


async def _test(agent: Text2SQL, example: Example, asks_model: bool) -> Tested:
    view = agent.view

    def rows_of(sql: str) -> Result:
        return view.query_as_asked(sql, MOST_ROWS, view.limits.timeout)

    try:
        wanted = await in_thread(rows_of, example.sql)
    except DatabaseUnavailable:
        raise
    except QueryError as error:
        return Tested(example, "query fails", str(error))
    if misread := await in_thread(_misread_name, example.sql, view):
        return Tested(example, "query fails", misread)
    if not asks_model:
        return Tested(example, "passed")
    request = agent.request(example.question, evidence=example.evidence, today=example.verified_on)
    answer = await agent.arun(request.replace(task=request.task.replace(is_a_test=True)))
    if answer.status == "failed" and any(call.error for step in answer.trace for call in step.calls):
        raise ModelUnavailable(answer.error)
    if answer.status != "answered" or not answer.sql:
        return Tested(example, "no answer", answer.error or "It wrote no query.", answer.sql)
    try:
        got = await in_thread(rows_of, answer.sql) if answer.truncated else result_of(answer)
    except QueryError as error:
        return Tested(example, "no answer", str(error), answer.sql)
    if _has_rows_of(got, wanted, is_ordered(example.sql, view.dialect)):
        return Tested(example, "passed", answered_by=answer.sql)
    return Tested(example, "other rows", f"It gave {got.size}, and the example gives {wanted.size}.", answer.sql)


def _misread_name(sql: str, view: View) -> str:
    """SQLite takes a quoted column that is gone for a text, and runs the query."""
    binding = bind(sql, view.catalog) if view.dialect == "sqlite" else None
    return f"no such column: {binding.unknown_columns[0].node.name}" if binding and binding.unknown_columns else ""


def _has_rows_of(got: Result, wanted: Result, ordered: bool) -> bool:
    """Extra columns are free."""
    choices = islice(combinations(range(len(got.columns)), len(wanted.columns)), MOST_CHOICES)
    return got.truncated == wanted.truncated and any(
        same_rows(wanted.rows, [tuple(row[n] for n in chosen) for row in got.rows], ordered) for chosen in choices
    )
