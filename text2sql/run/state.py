"""The frozen state that flows from node to node."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field

from text2sql.base.faults import describe_fault
from text2sql.base.frozen import Frozen
from text2sql.dates.calendar import DateRange
from text2sql.knowledge.examples import Example
from text2sql.knowledge.linked import LinkedSchema
from text2sql.knowledge.passages import Passage
from text2sql.run.attempt import Attempt
from text2sql.run.data import D, StateData, drop_data, merge_data, read_data, write_data
from text2sql.run.remarks import Clarify
from text2sql.run.request import Task
from text2sql.run.sections import Section

MORE_CANDIDATES, SECOND_CANDIDATE = "more_candidates", "second_candidate"
"""The strategies that add to a vote which has begun."""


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
    probes: tuple[Attempt, ...] = ()
    """Small queries with which the model looks at the data. None of them is an answer."""
    strategies: tuple[str, ...] = ()
    """What has been spliced in so far, one a round."""
    warnings: tuple[str, ...] = ()
    failure: Failure | None = None
    branch: str = ""
    parts: tuple[Part, ...] = ()
    text: str = ""
    sections: tuple[Section, ...] = ()
    """With `text`, an answer that is more than one table."""
    clarify: Clarify | None = None
    """A question back, whose options have been run."""
    is_final: bool = False
    """It is answered without a query. The nodes after it are skipped."""
    data: dict[str, Any] = Field(default_factory=dict)
    """What `with_data` has put here."""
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

    @property
    def earlier_voters(self) -> list[Attempt]:
        """The candidates of a vote that the latest strategy goes on with."""
        if self.strategies[-1:] not in ((MORE_CANDIDATES,), (SECOND_CANDIDATE,)):
            return []
        return [one for group in self.votes for one in group]

    @property
    def all_attempts(self) -> list[Attempt | None]:
        voted = [one for group in self.votes for one in group]
        return [*self.attempts, *self.candidates, *voted, self.prepared]

    def get(self, kind: type[D]) -> D | None:
        """The value of this subclass of `StateData`, if a step has set one."""
        return read_data(self.data, kind)

    def with_data(self, value: StateData) -> "State":
        return self.replace(data=write_data(self.data, value))

    def without_data(self, kind: type[StateData]) -> "State":
        return self.replace(data=drop_data(self.data, kind))

    def with_data_of(self, branches: Sequence["State"]) -> "State":
        """With the data that each of these, which started from this state, has changed."""
        try:
            return self.replace(data=merge_data(self.data, [branch.data for branch in branches]))
        except Exception as error:  # `merge` may be the user's code.
            return self.failed(f"The data of the branches cannot be merged: {describe_fault(error)}")

    def with_attempt(self, attempt: Attempt) -> "State":
        """Adds a new attempt, also if it was made from an earlier one."""
        attempts = (*self.attempts, *self.candidates, attempt.replace(id=""))
        return self.replace(attempts=attempts, candidates=(), prepared=None)

    def superseded_by(self, attempt: Attempt) -> "State":
        """Makes it the best, whatever its findings. The earlier attempts stay in the trace alone."""
        return self.replace(attempts=(), candidates=(), votes=()).with_attempt(attempt)

    def with_last(self, attempt: Attempt) -> "State":
        """Replaces the latest attempt."""
        return self.replace(attempts=(*self.attempts[:-1], attempt))

    def with_note(self, note: str) -> "State":
        return self.replace(notes=tuple(dict.fromkeys((*self.notes, str(note)))))

    def with_warning(self, *warnings: str) -> "State":
        return self.replace(warnings=tuple(dict.fromkeys((*self.warnings, *map(str, warnings)))))

    def answered(self, text: str, sections: Sequence[Section] = ()) -> "State":
        """Ends the run with prose in place of a query."""
        return self.replace(text=text, sections=tuple(sections), is_final=True)

    def failed(self, message: str) -> "State":
        return self.replace(failure=Failure(message=str(message)))

    def unanswerable(self, reason: str) -> "State":
        """Ends the run, because the data cannot answer the question."""
        return self.replace(failure=Failure(message=reason, status="unanswerable"))
