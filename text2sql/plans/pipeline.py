"""A database, its settings and its models: compiles each plan once, and runs it for a task."""

import datetime as dt
from pathlib import Path

from text2sql import demo
from text2sql.awel import DAG
from text2sql.awel.threads import in_thread
from text2sql.dates.calendar import Calendar
from text2sql.db.database import Database
from text2sql.entries import Entry
from text2sql.errors import ConfigError
from text2sql.events import Listener, ignore
from text2sql.files import make_dir
from text2sql.llm.budget import Budget
from text2sql.llm.cache import ReplyCache
from text2sql.plans.compile import compile_plan
from text2sql.plans.config import Config, PlanEntry
from text2sql.plans.models import Models
from text2sql.plans.plan import Plan, check_plan, walk, warnings_of
from text2sql.plans.scope import Scope
from text2sql.run.answer import Answer, answer_from
from text2sql.run.state import Attempt, State, Task
from text2sql.run.trace import Run, current_run

GIVEN_QUERY = Config(plans={"sql": PlanEntry(Entry.of(["execute_sql", "output"]))})


class Pipeline:
    def __init__(self, db: Database, scope: Scope, models: Models, cache: ReplyCache | None = None) -> None:
        self.db = db
        self.scope = scope
        self._models = models
        self._cache = cache
        self._limits = scope.limits
        self.calendar: Calendar = scope.settings_of("date_parser")
        self._compiled: dict[str | None, tuple[Plan, DAG]] = {}

    def compiled(self, name: str | None = None) -> tuple[Plan, DAG]:
        if name not in self._compiled:
            plan = check_plan(Entry(name) if name else self.scope.default_plan, self.scope)
            self._compiled[name] = plan, compile_plan(plan, self.db, self._models)
        return self._compiled[name]

    def examples_path(self, to_write: bool = True) -> Path:
        path: Path | None = self.scope.settings_of("schema_linking").examples
        if path is None or (to_write and path == demo.KNOWLEDGE["examples"]):
            raise ConfigError("Name a file for your examples, with --examples or `examples:` in the namespace.")
        return path

    async def answer(
        self, task: Task, plan: str | None = None, out: str | Path | None = None, listener: Listener = ignore
    ) -> Answer:
        return await self._run(*self.compiled(plan), State(task=task), out, listener)

    async def run_query(self, sql: str, out: str | Path | None = None) -> Answer:
        plan = check_plan(Entry("sql"), self.scope.inside(GIVEN_QUERY), given=["query"])
        state = State(task=Task(question="", today=dt.date.today()), attempts=(Attempt(sql=sql),))
        return await self._run(plan, compile_plan(plan, self.db, self._models), state, out, ignore)

    async def _run(self, plan: Plan, graph: DAG, state: State, out: str | Path | None, listener: Listener) -> Answer:
        folder = make_dir(Path(out).expanduser()) if out else None
        catalog = await in_thread(lambda: self.db.catalog)
        state = state.with_warning(*warnings_of(plan, self.scope), *catalog.warnings)
        has_step = any(step.name == "search_metrics" for step in walk(plan))
        if not has_step and not state.attempts and self.scope.layers[-1].nodes.get("search_metrics"):
            state = state.with_warning(f"The plan {plan.name} uses no metrics. Add --plan metric_to_sql.")
        if not len(catalog) and not state.attempts:
            state = state.failed(f"The database {self.db.name} has no tables.")
        run = Run(Budget(self._limits), listener, folder, self._cache)
        token = current_run.set(run)
        try:
            return answer_from((await graph.run(state)).output, run)
        finally:
            current_run.reset(token)
