"""The frozen state that flows from node to node."""

import datetime as dt
import re
from collections.abc import Iterable, Sequence
from typing import Literal

from text2sql.base.frozen import Frozen
from text2sql.dates.calendar import DateRange
from text2sql.db.result import Result
from text2sql.errors import ConfigError
from text2sql.knowledge.examples import Example
from text2sql.knowledge.linking import LinkedSchema
from text2sql.knowledge.passages import Passage
from text2sql.run.conversation import Turn, in_full
from text2sql.sql.mend import Repair
from text2sql.sql.parse import fingerprint
from text2sql.sql.query import Finding

MAX_QUESTION = 100_000
FREE_OF_VALUES = (
    "unknown_table unknown_column fan_out unused_join not_in_null bare_column integer_division last_day".split()
)
SAFE_ERROR = re.compile(
    r"(?i)\A(no such |ambiguous|misuse of|near \"|syntax error|the query (does not parse|was stopped)|unknown column"
    r"|(binder|parser|catalog) error|(column|relation|function|operator|missing from-clause|aggregate functions?) )"
)
EXAMPLE = "example"
"""The origin of an attempt that a verified example gave."""


class Task(Frozen):
    question: str
    today: dt.date
    evidence: str = ""
    is_a_test: bool = False
    """A benchmark asks, so a verified example of this very question must not be used."""
    history: tuple[Turn, ...] = ()

    @property
    def text(self) -> str:
        """To search the schema with."""
        earlier = "".join(f" {turn.question} {turn.sql}" for turn in self.history[-2:])
        return f"{self.question} {self.evidence}".strip() + earlier

    @property
    def in_full(self) -> str:
        return in_full(self.question, self.history)


def new_task(question: str, evidence: str, today: dt.date | str) -> Task:
    """From a caller's arguments. Raises ConfigError."""
    if not isinstance(question, str) or not question.strip():
        raise ConfigError("The question is empty. Ask it as text.")
    if (size := len(question) + len(evidence or "")) > MAX_QUESTION:
        raise ConfigError(f"The question and its evidence have {size:,} characters; the limit is {MAX_QUESTION:,}.")
    question, evidence = (text.strip().encode(errors="replace").decode() for text in (question, evidence or ""))
    return Task(question=question, evidence=evidence, today=read_day(today) or dt.date.today())


def read_day(day: dt.date | str | None) -> dt.date | None:
    if not isinstance(day, str):
        return day.date() if isinstance(day, dt.datetime) else day
    try:
        return dt.date.fromisoformat(day.strip())
    except ValueError:
        raise ConfigError(f"'{day}' is not a date. Write it as YYYY-MM-DD.") from None


class Attempt(Frozen):
    """A query, with what became of it."""

    sql: str
    origin: str = ""
    """The node that wrote it."""
    metrics: tuple[str, ...] = ()
    """Those whose compiled definitions it holds."""
    is_trusted: bool = False
    """It is compiled or verified, so it is run as it stands."""
    result: Result | None = None
    error: str | None = None
    refused: bool = False
    repairs: tuple[Repair, ...] = ()
    """The steps from what was written to `sql`."""
    findings: tuple[Finding, ...] = ()
    rejected: bool = False
    """It ran, but a review or a vote went against it."""

    @property
    def has_run(self) -> bool:
        return self.result is not None or self.error is not None

    @property
    def is_clean(self) -> bool:
        return self.result is not None and not any(finding.is_serious for finding in self.findings)

    @property
    def written(self) -> str:
        return self.repairs[0].before if self.repairs else self.sql

    @property
    def outcome(self) -> str:
        parts = [f"Mended: {repair.message}" for repair in self.repairs]
        if self.result is None:
            return "\n".join([*parts, self.error or "not run"])
        return "\n".join([*parts, self.result.size, *(finding.message for finding in self.findings)])

    def without_values(self) -> "Attempt":
        """For a prompt that may hold no cell. A repair, a finding and an engine's error can each quote one."""
        is_about_text = self.refused or SAFE_ERROR.search(self.error or "")
        return self.replace(
            sql=self.written,
            repairs=(),
            result=self.result and self.result.replace(is_withheld=True),
            error=self.error
            if is_about_text or not self.error
            else "The query failed. The error is withheld, since it may quote data.",
            findings=tuple(one for one in self.findings if one.rule in FREE_OF_VALUES),
        )

    def repeats(self, earlier: Iterable["Attempt"], dialect: str) -> bool:
        known = {fingerprint(sql, dialect) for attempt in earlier for sql in {attempt.sql, attempt.written}}
        return fingerprint(self.sql, dialect) in known

    @property
    def standing(self) -> tuple[bool, ...]:
        """Greater is better."""
        return (self.result is not None, self.is_clean, not self.rejected)


class Failure(Frozen):
    """Why a line of work ended early. The nodes after it are skipped."""

    message: str
    status: Literal["failed", "unanswerable"] = "failed"


class Part(Frozen):
    """One question of those that a compound question was split into."""

    question: str
    answer: Attempt | None = None


class State(Frozen):
    task: Task
    linked: LinkedSchema | None = None
    notes: tuple[str, ...] = ()
    """Facts for the prompts, shown beside the evidence."""
    dates: tuple[DateRange, ...] = ()
    passages: tuple[Passage, ...] = ()
    keywords: str = ""
    """What `reflect` wants `doc_search` to look for."""
    examples: tuple[Example, ...] = ()
    prepared: Attempt | None = None
    """A query that `generate_sql` takes in place of asking its model."""
    attempts: tuple[Attempt, ...] = ()
    candidates: tuple[Attempt, ...] = ()
    """One attempt from each parallel branch, until one of them is chosen."""
    votes: tuple[tuple[Attempt, ...], ...] = ()
    """The candidates that `selection` has run, grouped by result, the strongest group first."""
    strategies: tuple[str, ...] = ()
    """What has been spliced in so far, one a round."""
    warnings: tuple[str, ...] = ()
    failure: Failure | None = None
    branch: str = ""
    parts: tuple[Part, ...] = ()
    after: tuple[str, ...] = ()
    """The ids of the steps that made this state."""

    @property
    def brief(self) -> str:
        """For the trace."""
        lines = [f"Question: {self.task.question[:300]}"]
        if self.linked:
            lines.append(f"Tables: {', '.join(table.full_name for table in self.linked.tables[:30])}")
        lines += [f"Dates: {one}" for one in self.dates] + [f"Note: {note[:300]}" for note in self.notes]
        return "\n".join(lines + [f"Query: {one.sql[:2000]}" for one in self.candidates or self.attempts[-1:]])

    @property
    def best(self) -> Attempt | None:
        """The attempt to go on with. Among equals, the latest; a query that is yet to run comes before all."""
        if self.candidates:
            return next((one for one in self.candidates if one.error is None), self.candidates[0])
        if self.attempts and not self.attempts[-1].has_run:
            return self.attempts[-1]
        leading = self.votes[0][0] if self.votes else None
        return max(reversed(self.attempts), key=lambda one: (one.has_run, one.standing), default=leading)

    def with_attempt(self, attempt: Attempt) -> "State":
        return self.replace(attempts=(*self.attempts, *self.candidates, attempt), candidates=(), prepared=None)

    def with_last(self, attempt: Attempt) -> "State":
        """Replaces the latest attempt."""
        return self.replace(attempts=(*self.attempts[:-1], attempt))

    def with_note(self, note: str) -> "State":
        return self.replace(notes=tuple(dict.fromkeys((*self.notes, note))))

    def with_warning(self, *warnings: str) -> "State":
        return self.replace(warnings=tuple(dict.fromkeys((*self.warnings, *warnings))))

    def failed(self, message: str) -> "State":
        return self.replace(failure=Failure(message=message))


def merge(start: State, branches: Sequence[State]) -> State:
    """Joins parallel branches, in the plan's order whichever finished first."""
    if start.failure:
        return start
    state = start.replace(after=tuple(dict.fromkeys(id for branch in branches for id in branch.after)))
    candidates: list[Attempt] = []
    for branch in branches:
        own = tuple(attempt for attempt in branch.attempts if not any(attempt is old for old in start.attempts))
        if branch.candidates and branch.candidates is not start.candidates:
            candidates += branch.candidates
        elif best := branch.replace(attempts=own, candidates=(), votes=()).best:
            candidates.append(best)
        if branch.linked and branch.linked is not start.linked:
            state = state.replace(linked=state.linked.union(branch.linked) if state.linked else branch.linked)
        for part in ("notes", "dates", "passages", "examples", "warnings"):
            state = state.replace(**{part: tuple(dict.fromkeys(getattr(state, part) + getattr(branch, part)))})
        state = state.replace(prepared=state.prepared or branch.prepared, parts=state.parts or branch.parts)
    failures = [(branch.branch, branch.failure) for branch in branches if branch.failure]
    is_lost = len(failures) == len(branches) or not (start.best or state.linked)
    if failures and not candidates and is_lost and not start.votes:
        return state.replace(failure=failures[0][1])
    declined = [failure for _, failure in failures if failure.status == "unanswerable"]
    if len(declined) > sum(one.error is None for group in (candidates, *start.votes) for one in group):
        return state.replace(failure=declined[0])
    state = state.with_warning(*(f"The branch {name} failed: {failure.message}" for name, failure in failures))
    if not candidates:
        return state
    return state.replace(attempts=(*state.attempts, *state.candidates), candidates=tuple(candidates), prepared=None)
