"""Records one step of a run: in the trace, for the listener, and in the journal from which a run is resumed."""

import hashlib
import inspect
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from text2sql.awel.runner import current_visit
from text2sql.base.events import Event
from text2sql.base.faults import describe_fault
from text2sql.errors import ConfigError, DatabaseUnavailable, ModelError, QueryError, UnreadableDatabase
from text2sql.run.attempt import Attempt
from text2sql.run.node import Node
from text2sql.run.run import Run
from text2sql.run.spans import span
from text2sql.run.state import State
from text2sql.run.step import StepRecord


class Recorder:
    def __init__(self, run: Run, node: Node, before: State) -> None:
        self._run, self._node, self._before = run, node, before
        id = hashlib.sha256(ascii((node.name, before.branch, before.after)).encode()).hexdigest()[:12]
        saved = run.journal.finished_step(id, before)
        self.is_replayed = saved is not None
        """An earlier process finished this step, so the node need not run."""
        self.step, self.after = saved or (self._new_step(id), before)
        run.steps.append(self.step)
        run.listener(Event("step", node.name, step=self.step.to_dict()))

    @contextmanager
    def working(self) -> Iterator[None]:
        """Times the node, which sets `after`. A fault in it ends its own branch, and costs no other's work."""
        step, started = self.step, time.monotonic()
        with span(step.node, {"text2sql.branch": step.branch, "text2sql.round": step.round}) as live:
            try:
                yield
                if inspect.iscoroutine(self.after):
                    self.after.close()
                    raise ConfigError(f"The node {step.node} must return a State. An `await` is missing before it.")
                if not isinstance(self.after, State):
                    raise ConfigError(f"The node {step.node} must return a State, not {type(self.after).__name__}.")
            except Exception as error:
                self.after = self._before.failed(self._explain(error))
                self._run.journal.is_held_up = True
                step.is_outage = isinstance(error, DatabaseUnavailable | UnreadableDatabase)
            finally:
                step.seconds = round(time.monotonic() - started, 4)
            if self.after.failure and not self._before.failure:
                step.error = self.after.failure.message
                live.fail()

    def finish(self) -> State:
        """The state for the next step."""
        after = _with_ids(self.after, self.step.id)
        if self.is_replayed:
            self._replay()
        else:
            after = after.replace(after=(self.step.id,))
            self._record(after)
        self._run.listener(Event("done", self._node.name, step=self.step.to_dict()))
        return after

    def _new_step(self, id: str) -> StepRecord:
        state = self._before
        round = len(state.strategies) if self._node.placement.is_spliced else 0
        return StepRecord(
            self._node.name, state.branch, round, id=id, after=state.after, started=time.time(), input=state.brief
        )

    def _explain(self, error: Exception) -> str:
        """A mistake in the settings is raised again, since it ends the whole run."""
        if isinstance(error, ModelError | QueryError | UnreadableDatabase):
            return str(error)
        if isinstance(error, ConfigError):
            raise error
        return f"The node {self._node.name} raised {describe_fault(error)}"

    def _replay(self) -> None:
        for call in self.step.calls:
            self._run.budget.restore(call.reply)
        if strategy := self._node.placement.strategies.get(self.step.strategy or ""):
            self._node.splice(strategy.graph)

    def _record(self, after: State) -> None:
        step, earlier = self.step, {(one.id, one.sql) for one in self._before.attempts}
        if after.attempts and (after.attempts[-1].id, after.attempts[-1].sql) not in earlier:
            step.sql = after.attempts[-1].sql
        if after.linked and after.linked is not self._before.linked:
            step.tables = tuple(table.full_name for table in after.linked.tables)
        had_run = {one.id for one in self._before.attempts if one.has_run}
        if after.attempts and after.attempts[-1].id not in had_run:
            step.query_error = after.attempts[-1].error
        # A step that failed runs again on resuming. So does one that spliced in a graph of its own making.
        visit = current_visit.get()
        can_be_replayed = visit is not None and len(visit.splices) == (1 if step.strategy else 0)
        if can_be_replayed and not step.error and not self._node.is_last:
            self._run.journal.write_step(step, self._before, after)


def _with_ids(state: State, step_id: str) -> State:
    """Each attempt that lacks an id, or repeats another's, gets one from the step's."""
    listed = (*state.attempts, *state.candidates)
    if len({one.id for one in listed}) == len(listed) and all(one.id for one in state.all_attempts if one):
        return state
    taken = {one.id for one in state.all_attempts if one}
    new_ids = (id for number in count(1) if (id := f"{step_id}.{number}") not in taken)
    seen: set[str] = set()
    renamed: list[tuple[Attempt, Attempt]] = []

    def with_own_id(attempt: Attempt) -> Attempt:
        if not attempt.id or attempt.id in seen:
            new = attempt.replace(id=next(new_ids))
            renamed.append((attempt, new))
            return new
        seen.add(attempt.id)
        return attempt

    def as_listed(attempt: Attempt) -> Attempt:
        """One attempt may be both in the list and in the votes."""
        if attempt.id:
            return attempt
        return next((new for old, new in renamed if old == attempt), None) or attempt.replace(id=next(new_ids))

    return state.replace(
        attempts=tuple(map(with_own_id, state.attempts)),
        candidates=tuple(map(with_own_id, state.candidates)),
        votes=tuple(tuple(map(as_listed, group)) for group in state.votes),
        prepared=state.prepared and as_listed(state.prepared),
    )
