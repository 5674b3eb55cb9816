"""The plans that one caller can run. Each is checked and compiled once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from text2sql.awel import DAG
from text2sql.base.entries import Entry
from text2sql.config.file import Config, PlanEntry, installed_configs
from text2sql.config.models import Models
from text2sql.config.scope import Scope
from text2sql.config.source_settings import ScopedSettings
from text2sql.errors import ConfigError
from text2sql.plans.check import check_plan, check_step
from text2sql.plans.compile import Compiler
from text2sql.plans.tree import NodeStep, Plan, walk, warnings_of

RESTATE, WITH_METRICS = "restate", "named_metrics"
GIVEN_QUERY = Config(plans={"sql": PlanEntry(Entry.of(["execute_sql", "output"]))})


@dataclass(frozen=True)
class CompiledPlan:
    tree: Plan
    graph: DAG
    warnings: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.tree.name


class Plans:
    def __init__(self, scope: Scope, models: Models) -> None:
        self.scope = scope
        self.models = models
        self.budget = scope.budget
        self._compiled: dict[str | None, CompiledPlan] = {}
        self._restating: dict[str, DAG | None] = {}

    def get(self, name: str | None = None) -> CompiledPlan:
        """By default, the default plan. Raises ConfigError."""
        if name not in self._compiled:
            tree = check_plan(Entry(name) if name else self._default(), self.scope)
            warnings = warnings_of(tree, self.scope)
            was_given_metrics = "search_metrics" in self.scope.layers[-1].nodes
            if was_given_metrics and all(step.name != "search_metrics" for step in walk(tree)):
                warnings.append(f"The plan {tree.name} uses no metrics. Add --plan metric_to_sql.")
            self._compiled[name] = CompiledPlan(tree, self.compiler().graph(tree), tuple(warnings))
        return self._compiled[name]

    def restating(self, plan: CompiledPlan) -> DAG | None:
        """The step before a plan in a conversation. By default it has the model that writes the plan's first query."""
        if plan.name not in self._restating:
            steps = [step for step in walk(plan.tree) if isinstance(step, NodeStep) and step.prompt]
            writer = min(steps, key=lambda step: "query" not in step.kind.provides_with(step.settings), default=None)
            self._restating[plan.name] = self._restating_for(writer) if writer else None
        return self._restating[plan.name]

    def opening(self, plan: CompiledPlan) -> tuple[DAG, DAG] | None:
        """The plan's steps that link the schema and write the first query, if that model gains by reading ahead."""
        steps = {step.name: step for step in reversed(list(walk(plan.tree))) if isinstance(step, NodeStep)}
        linking, writing = steps.get("schema_linking"), steps.get("generate_sql")
        if not (
            linking and writing and self.models.get(writing.scope.model_of(writing.name), writing.scope).reads_ahead
        ):
            return None
        compiler = self.compiler()
        return compiler.graph(Plan(linking.name, (linking,))), compiler.graph(Plan(writing.name, (writing,)))

    @cached_property
    def for_given_query(self) -> CompiledPlan:
        """The plan that runs a user's own query."""
        tree = check_plan(Entry("sql"), self.scope.inside(GIVEN_QUERY), given=["query"])
        return CompiledPlan(tree, self.compiler().graph(tree), tuple(warnings_of(tree, self.scope)))

    def runnable(self) -> dict[str, str]:
        """The description of each plan that can run on its own, by name."""
        found = {}
        for name, entry in self.scope.plans.items():
            try:
                check_plan(Entry(name), self.scope)
            except ConfigError:
                continue
            found[name] = entry.description
        return found

    def compiler(self) -> Compiler:
        return Compiler(self.models)

    def one_step(self, node: str, within: Iterable[str], settings: Mapping[str, Any] | None) -> Plan:
        """One node alone, under the settings of the plans that it is `within`, and then its own."""
        own = Config()
        own.nodes = own.read_nodes(Entry.of({node: settings} if settings else {}), self.scope.agents)
        return Plan(node, (check_step(node, within, self.scope, own),))

    def _default(self) -> Entry:
        """A small model cannot work a definition into its query, so by default the metrics are compiled for it."""
        scope, chosen = self.scope, self.scope.default_plan
        is_ours = any(chosen is own.default_plan for own in installed_configs())
        if not (is_ours and ScopedSettings(scope).metrics):
            return chosen
        model = self.models.get(scope.model_of("generate_sql"), scope)
        return chosen if model.profile.reads_long_queries else Entry(WITH_METRICS)

    def _restating_for(self, writer: NodeStep) -> DAG | None:
        scope = writer.scope
        # A user's own writer gets the history in its prompt, and may count on making the only call.
        if not writer.kind.__module__.startswith("text2sql.") and "enabled" not in scope.fields_of(RESTATE):
            return None
        model = scope.fields_of(RESTATE).get("model") or scope.model_of(writer.name)
        step = check_step(RESTATE, (), scope, Config(nodes={RESTATE: Entry({"model": model})}))
        return self.compiler().graph(Plan(RESTATE, (step,))) if getattr(step.settings, "enabled", True) else None
