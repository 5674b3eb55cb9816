"""One request, from its first state to its saved answer."""

from collections.abc import Awaitable, Callable, Sequence
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Any

from text2sql.answer.answer import Answer
from text2sql.answer.building import answer_from
from text2sql.awel import DAG
from text2sql.awel.runner import Operator, execute
from text2sql.awel.threads import applied, in_thread
from text2sql.base.events import Event, Listener, ignore
from text2sql.base.files import make_dir
from text2sql.db.metering import metered
from text2sql.llm.budget import Budget
from text2sql.llm.connections import connections_kept
from text2sql.llm.model import Reply, Request
from text2sql.resources import Resources
from text2sql.run.attempt import Attempt
from text2sql.run.calls import call_with_room
from text2sql.run.context import RunContext
from text2sql.run.node import Node
from text2sql.run.recorder import Recorder
from text2sql.run.request import RunRequest
from text2sql.run.run import Run
from text2sql.run.spans import span
from text2sql.run.state import State
from text2sql.run.step import StepRecord
from text2sql.source.view import View
from text2sql.sql.catalog import Catalog
from text2sql.store.recording import Recording
from text2sql.store.records import INTERRUPTED, SavedRun
from text2sql.store.team import AuditRecord


class Session:
    def __init__(self, resources: Resources, request: RunRequest, listener: Listener = ignore) -> None:
        self._resources, self._request = resources, request
        out = make_dir(Path(request.out)) if request.out else None
        budget = Budget(resources.plans.budget)
        self.run = Run(request.id, request.plan or "", budget, listener, out, resources.replies)
        self.view = resources.view
        self._record: AuditRecord | None = None

    async def admit(self) -> None:
        """Raises LimitReached."""
        if accounting := self._resources.accounting:
            self._record = await accounting.admit(self._request)

    async def put_on_record(self, answer: Answer) -> Answer:
        """Raises StorageError."""
        accounting = self._resources.accounting
        if not (accounting and self._record):
            return answer
        return await accounting.finish(self._record, self.run, answer, self.view.known_catalog)

    async def accounted(self, work: Callable[[], Awaitable[Answer]]) -> Answer:
        """Within the user's limits, and with a record in the audit trail however it ends."""
        await self.admit()
        try:
            answer = await work()
        except BaseException:
            await self._record_without_answer(INTERRUPTED)
            raise
        return await self.put_on_record(answer)

    async def call_model(self, request: Request, purpose: str) -> Reply:
        """One call of the default model outside any plan. It counts against the user's limits like a question."""
        plans = self._resources.plans
        model = plans.models.get(plans.scope.model_of(""), plans.scope)
        await self.admit()
        try:
            async with connections_kept():
                return await call_with_room(model, request, self.run, StepRecord(purpose))
        finally:
            await self._record_without_answer(purpose)

    async def answer(self) -> Answer:
        """A request that was saved before goes on from what the store has of it."""
        request, store = self._request, self._resources.store
        with span("text2sql.run", {"text2sql.run_id": request.id}) as live:
            if store:
                is_new = not isinstance(request, SavedRun)
                self.run.journal = recording = Recording(store, self._resources.as_saved(request), is_new)
                async with recording.under_way():
                    answer = await self._run_plan()
                answer = await recording.finish(answer)
            else:
                answer = await self._run_plan()
            live.set({"text2sql.plan": answer.plan, "text2sql.status": answer.status})
            if answer.status == "failed":
                live.fail()
        return answer

    async def first_state(self, warnings: Sequence[str] = ()) -> State:
        request, view = self._request, self._resources.view
        catalog = await in_thread(view.read_catalog, self.run.listener)
        state = State(task=request.task).with_warning(*warnings, *view.warnings_about(request.task.question))
        if request.sql is not None:
            return state.replace(attempts=(Attempt(sql=request.sql, id="given"),))
        return state if len(catalog) else state.failed(f"The database {view.name} has no tables.")

    async def run_graph(self, graph: DAG, state: State, view: View) -> State:
        """The graph's runner decides what runs when, and hands each node back to this session."""

        def delegate(operator: Operator, inputs: list[Any]) -> Awaitable[State] | None:
            return self._run_node(operator, inputs[0], view) if isinstance(operator, Node) else None

        async with connections_kept():
            with metered(self.run.scans):
                after: State = (await execute(graph.leaf_nodes, state, delegate=delegate)).output
        return after

    def answer_from(self, state: State) -> Answer:
        return answer_from(state, self.run, self._resources.view)

    async def _record_without_answer(self, status: str) -> None:
        if (accounting := self._resources.accounting) and self._record:
            catalog = self.view.known_catalog if self.run.executed else Catalog((), self.view.dialect)
            await accounting.abandon(self._record.replace(status=status), self.run, catalog)

    async def _run_plan(self) -> Answer:
        self.run.listener(Event("run", self.run.id))
        plans = self._resources.plans
        plan = plans.get(self._request.plan) if self._request.sql is None else plans.for_given_query
        self.run.plan = plan.name
        state, view = await self.first_state(plan.warnings), self._resources.view
        if self._request.sql is None and not state.task.stands_alone and (restating := plans.restating(plan)):
            state = await self.run_graph(restating, state, view)
        return self.answer_from(await self.run_graph(plan.graph, state, view))

    async def _run_node(self, node: Node, state: State, view: View) -> State:
        if (state.failure or state.is_final) and not node.is_last:
            return state
        recorder = Recorder(self.run, node, state)
        if not recorder.is_replayed:
            context = RunContext(node.placement, view, self.run, recorder.step, node.splice, state)
            with recorder.working():
                if iscoroutinefunction(node.run):
                    recorder.after = await node.run(state, context)
                else:
                    recorder.after = await applied(node.run, state, context)
        return recorder.finish()
