"""A database, its settings and its models: compiles each plan once, and runs it for a task."""

from collections.abc import Sequence
from pathlib import Path

from text2sql import demo
from text2sql.answer.answer import Answer, answer_from
from text2sql.awel import DAG
from text2sql.awel.threads import in_thread
from text2sql.base.entries import Entry
from text2sql.base.events import Listener, ignore
from text2sql.base.files import make_dir, user_path
from text2sql.config.file import Config, PlanEntry
from text2sql.config.models import Models
from text2sql.config.scope import Scope
from text2sql.dates.calendar import Calendar
from text2sql.db.database import Database
from text2sql.errors import ConfigError
from text2sql.llm.budget import Budget
from text2sql.llm.cache import ReplyCache
from text2sql.llm.connections import connections_kept
from text2sql.plans.compile import compile_plan
from text2sql.plans.plan import Plan, check_plan, walk, warnings_of
from text2sql.run.state import Attempt, State, Task
from text2sql.run.trace import Run, current_run

GIVEN_QUERY = Config(plans={"sql": PlanEntry(Entry.of(["execute_sql", "output"]))})


class Pipeline:
    def __init__(self, db: Database, scope: Scope, models: Models, cache: ReplyCache | None = None) -> None:
        self.db = db
        self.scope = scope
        self.models = models
        self._cache = cache
        self._limits = scope.limits
        self.calendar: Calendar = scope.settings_of("date_parser")
        self._compiled: dict[str | None, tuple[Plan, DAG]] = {}

    def compiled(self, name: str | None = None) -> tuple[Plan, DAG]:
        if name not in self._compiled:
            plan = check_plan(Entry(name) if name else self.scope.default_plan, self.scope)
            self._compiled[name] = plan, compile_plan(plan, self.db, self.models)
        return self._compiled[name]

    def examples_path(self, to_write: bool = True) -> Path:
        path: Path | None = self.scope.settings_of("schema_linking").examples
        if path is None or (to_write and path == demo.KNOWLEDGE["examples"]):
            raise ConfigError("Name a file for your examples, with --examples or `examples:` in the namespace.")
        return path

    async def answer(self, task: Task, plan: str | None = None, run: Run | None = None) -> Answer:
        return await self._run(*self.compiled(plan), State(task=task), run or self.new_run())

    async def run_query(self, sql: str, task: Task, run: Run) -> Answer:
        plan = check_plan(Entry("sql"), self.scope.inside(GIVEN_QUERY), given=["query"])
        state = State(task=task, attempts=(Attempt(sql=sql),))
        return await self._run(plan, compile_plan(plan, self.db, self.models), state, run)

    def new_run(self, out: str | Path | None = None, listener: Listener = ignore) -> Run:
        folder = make_dir(user_path(out)) if out else None
        return Run(Budget(self._limits), listener, folder, self._cache)

    async def first_state(self, state: State, warnings: Sequence[str] = ()) -> State:
        catalog = await in_thread(lambda: self.db.catalog)
        state = state.with_warning(*warnings, *catalog.warnings)
        return state if len(catalog) or state.attempts else state.failed(f"The database {self.db.name} has no tables.")

    async def _run(self, plan: Plan, graph: DAG, state: State, run: Run) -> Answer:
        warnings = warnings_of(plan, self.scope)
        has_step = any(step.name == "search_metrics" for step in walk(plan))
        if not has_step and not state.attempts and self.scope.layers[-1].nodes.get("search_metrics"):
            warnings.append(f"The plan {plan.name} uses no metrics. Add --plan metric_to_sql.")
        run.plan = plan.name
        return answer_from(await run_graph(graph, await self.first_state(state, warnings), run), run)


async def run_graph(graph: DAG, state: State, run: Run) -> State:
    token = current_run.set(run)
    try:
        async with connections_kept():
            after: State = (await graph.run(state)).output
    finally:
        current_run.reset(token)
    return after
