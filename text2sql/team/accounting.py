"""Lets a question in within its user's limits, and puts what happened on record before anyone sees the answer."""

import asyncio
import datetime as dt
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from text2sql.answer.answer import Answer
from text2sql.answer.rows_behind import ROWS_BEHIND
from text2sql.config.team import Member
from text2sql.errors import LimitReached
from text2sql.llm.budget import Usage
from text2sql.run.attempt import Attempt
from text2sql.run.request import RunRequest
from text2sql.run.run import Run
from text2sql.sql.catalog import Catalog
from text2sql.store.runs import RunStore
from text2sql.store.storage import StorageError
from text2sql.store.team import AuditKind, AuditRecord
from text2sql.team.limits import reached
from text2sql.team.queries import audited

OPERATOR = "(operator)"
"""Whoever runs a command or a program with the team's agent.yml, and names no user."""
LONGEST_TEXT = 2000
NO_PRICE = "The limit on cost cannot be kept, because the model's price is not known. Tell an admin."


@dataclass(frozen=True)
class Accounting:
    """For one caller and one database. Each method raises StorageError."""

    store: RunStore
    member: Member | None
    db: str

    def note(self, kind: AuditKind, **fields: Any) -> None:
        self.store.audit.append(self._record(kind, **fields))

    def note_queries(self, kind: AuditKind, attempts: Iterable[Attempt], catalog: Catalog, **fields: Any) -> None:
        self.note(kind, **_queries(attempts, catalog), **fields)

    async def admit(self, request: RunRequest, counts: bool = True) -> AuditRecord:
        """The start of the run's record. Raises LimitReached. A query of one's own calls no model, and has no limit."""
        question = request.task.asked or request.task.question
        record = self._record("question" if request.sql is None else "query", run_id=request.id, question=question)
        if not (self.member and self._is_limited(record)):
            return record
        limits, trail = self.member.limits, self.store.audit
        refusal: LimitReached | None = None

        def decide() -> None:
            nonlocal refusal
            with self.store.transaction():
                trail.lock()
                if refusal := reached(limits, trail, dt.datetime.fromisoformat(record.time)):
                    trail.append(record.replace(kind="refusal", status="limited", run_id="", detail=str(refusal)))
                elif counts:
                    trail.admit(record)

        await self._written(decide)
        if refusal:
            raise refusal
        return record

    async def finish(self, record: AuditRecord, run: Run, answer: Answer, catalog: Catalog) -> Answer:
        """An answer that cannot be put on record is not given."""
        attempts = [*run.executed, *answer.attempts]
        attempts += [Attempt(sql=one.sql, result=one.result) for one in answer.sections if one.sql]
        rows = sum(len(one.result.rows) for one in answer.sections) if answer.text else len(answer.rows)
        record = record.replace(status=answer.status, rows=rows, bytes_scanned=answer.bytes_scanned)
        await self._append(record.replace(**_usage(answer.usage), **_queries(attempts, catalog)))
        has_cost_limit = self.member and any(one.allowance.cost is not None for one in self.member.limits)
        if has_cost_limit and answer.usage.cost is None:
            return replace(answer, warnings=[*answer.warnings, NO_PRICE])
        return answer

    async def abandon(self, record: AuditRecord, run: Run, catalog: Catalog) -> None:
        """A run that gave no answer has still cost something."""
        queries = _queries(run.executed, catalog)
        with suppress(StorageError):
            await self._append(record.replace(**_usage(run.budget.usage), **queries))

    def _record(self, kind: AuditKind, **fields: Any) -> AuditRecord:
        who = {"user": self.member.user.name, "roles": tuple(self.member.roles)} if self.member else {"user": OPERATOR}
        if fields.get("question", "").startswith(ROWS_BEHIND):  # It quotes cells, as do its edits and its feedback.
            fields["question"] = f"{ROWS_BEHIND} ?"
        for name in fields.keys() & {"question", "detail"}:  # Half a character would fail every later export.
            fields[name] = fields[name][:LONGEST_TEXT].encode(errors="replace").decode()
        return AuditRecord(kind=kind, db=self.db, **who, **fields)

    def _is_limited(self, record: AuditRecord) -> bool:
        return bool(self.member and self.member.limits) and record.kind == "question"

    async def _append(self, record: AuditRecord) -> None:
        await self._written(lambda: self.store.audit.append(record, self._is_limited(record)))

    async def _written(self, write: Callable[[], None]) -> None:
        problems: list[str] = []
        await asyncio.shield(asyncio.wrap_future(self.store.writer.submit(write, problems.append)))
        if problems:
            raise StorageError(f"The audit trail cannot be written, so no answer is given. {problems[0]}")


def _usage(usage: Usage) -> dict[str, Any]:
    tokens = usage.input_tokens + usage.output_tokens
    return {"calls": usage.calls, "tokens": tokens, "cost": usage.cost, "seconds": usage.seconds}


def _queries(attempts: Iterable[Attempt], catalog: Catalog) -> dict[str, Any]:
    queries = tuple(audited(one, catalog) for one in {one.sql: one for one in attempts if one.has_run}.values())
    return {"queries": queries, "tables": tuple(sorted({table for one in queries for table in one.tables}))}
