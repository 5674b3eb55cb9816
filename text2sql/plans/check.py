"""From a plan's name to its tree, with every name, setting and prompt checked."""

from __future__ import annotations

import inspect
from collections.abc import Iterable
from pathlib import Path

from text2sql.base.entries import Entry
from text2sql.base.imports import IMPORT_PATH
from text2sql.config.file import Config, PlanEntry, read_config
from text2sql.config.registry import installed_nodes, node_class
from text2sql.config.scope import Scope
from text2sql.config.setup import root_scope
from text2sql.errors import ConfigError, suggest
from text2sql.plans.tree import NodeStep, Parallel, Plan, PlanStep, walk
from text2sql.run.node import Node, NodeSettings
from text2sql.run.prompt import Prompt
from text2sql.run.variables import PROMPT_VARIABLES

MAX_STEPS = 2000
MAX_NESTING = 30
LAST_NODE = "output"


class Incomplete(ConfigError):
    """A step or a plan lacks its input."""


def check_plan(name: Entry, scope: Scope, given: Iterable[str] = ()) -> Plan:
    """Raises ConfigError. `given` is what the first state already has."""
    text = name.text("plan")
    if text not in scope.plans:
        raise name.error(f"unknown plan '{text}'. {suggest(text, scope.plans)}")
    checker, has = _Checker(), set(given)
    plan = checker.plan(text, name, scope, has)
    if "query" not in has:
        problem = f"no step of the plan '{text}' writes a query. Add {_providers('query')}."
        raise Incomplete(scope.plans[text].steps.at(problem))
    if any(isinstance(step, NodeStep) and step.kind.is_last for step in plan.steps):
        return plan
    return Plan(plan.name, (*plan.steps, checker.node(LAST_NODE, name, scope, has)), plan.config)


def check_all(config: Config) -> dict[str, Plan]:
    """Every plan of a file, and each namespace's. A sub-workflow is checked where it is used."""
    scope = root_scope(config)
    default = check_plan(scope.default_plan, scope)
    plans, errors = {default.name: default}, {}
    for namespace in config.namespaces:
        inner = root_scope(config, namespace)
        plan = check_plan(inner.default_plan, inner)
        plans.setdefault(plan.name, plan)
    for name in config.plans:
        try:
            plans.setdefault(name, check_plan(Entry(name), scope))
        except ConfigError as error:
            errors[name] = error
    used = {step.name for plan in plans.values() for step in walk(plan)}
    spliced = [name for strategy in config.strategies.values() for name in _names_in(strategy.steps)]
    for name in spliced:
        if name in config.plans:
            spliced += [inner for inner in _names_in(config.plans[name].steps) if inner not in spliced]
    used |= set(spliced)
    # A sub-workflow that lacks its input alone may be fine inside the plan that has the real mistake.
    if wrong := [error for name, error in errors.items() if name not in used]:
        raise min(wrong, key=lambda error: isinstance(error, Incomplete))
    return plans


def _names_in(steps: Entry) -> list[str]:
    if isinstance(steps.value, dict | list):
        inner = steps.value.values() if isinstance(steps.value, dict) else steps.value
        return [name for entry in inner for name in _names_in(entry)]
    return [str(steps.value)]


def check_step(node: str, within: Iterable[str], scope: Scope, own: Config) -> NodeStep:
    """One node alone, as it would be inside these plans, the outermost first. Its inputs are taken as given."""
    checker = _Checker()
    for name in within:
        if name not in scope.plans:
            raise ConfigError(f"unknown plan '{name}'. {suggest(name, scope.plans)}")
        scope = checker.inside(scope.plans[name], scope)[0]
    return checker.node(
        node, Entry(node), scope.inside(own), {"schema", "query", *scope.kind_of(node, Entry(node)).requires}
    )


class _Checker:
    """Each method adds to `has` what its steps provide."""

    def __init__(self) -> None:
        self._inside: list[str] = []
        self._steps = 0
        self._configs: dict[Path, Config] = {}
        self._prompts: dict[tuple[type[Node], Path | None], Prompt | None] = {}
        self._strategies: dict[str, Plan] | None = None

    def plan(self, name: str, entry: Entry, scope: Scope, has: set[str]) -> Plan:
        if name in self._inside:
            loop = " -> ".join([*self._inside[self._inside.index(name) :], name])
            raise entry.error(f"the sub-workflow '{name}' includes itself: {loop}.")
        if len(self._inside) > MAX_NESTING:
            raise entry.error(f"sub-workflows nest more than {MAX_NESTING} deep.")
        definition = scope.plans[name]
        scope, config = self.inside(definition, scope)
        self._inside.append(name)
        steps = self._sequence(definition.steps, f"the plan {name}", scope, has, is_top=len(self._inside) == 1)
        self._inside.pop()
        return Plan(name, steps, config)

    def inside(self, plan: PlanEntry, scope: Scope) -> tuple[Scope, Config | None]:
        config = self._config(plan.config) if plan.config else None
        return scope.inside(*([config] if config else []), Config(nodes=plan.nodes)), config

    def node(self, name: str, entry: Entry, scope: Scope, has: set[str]) -> NodeStep:
        kind = scope.kind_of(name, entry)
        for need in kind.requires:
            if need not in has:
                problem = f"{name} needs a {need}, and no step before it provides one. Add {_providers(need)}."
                raise Incomplete(entry.at(problem))
        settings = scope.settings_of(name, entry)
        has.update(kind.provides_with(settings))
        key = (kind, settings.prompt)
        if key not in self._prompts:
            self._prompts[key] = _load_prompt(kind, settings)
        names = list(kind.splices_with(settings))
        if kind.offers_strategies:
            names += [name for name, one in scope.strategies.items() if one.description and name not in names]
        strategies = self._splices(names, scope, has)
        return NodeStep(name, kind, settings, self._prompts[key], scope, strategies)

    def _sequence(
        self, entry: Entry, what: str, scope: Scope, has: set[str], is_top: bool = False
    ) -> tuple[PlanStep, ...]:
        steps = [self._step(item, scope, has) for item in entry.sequence(what)]
        # So that a whole plan, `output` and all, can serve as a sub-workflow.
        return tuple(step for step in steps if is_top or not (isinstance(step, NodeStep) and step.kind.is_last))

    def _step(self, entry: Entry, scope: Scope, has: set[str]) -> PlanStep:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise entry.error(f"with its sub-workflows, the plan has more than {MAX_STEPS:,} steps.")
        if isinstance(entry.value, list):
            return Plan("steps", self._sequence(entry, "a list of steps", scope, has))
        if isinstance(entry.value, dict) and entry.value:
            if (key := next(iter(entry.value))) in installed_nodes() or IMPORT_PATH.fullmatch(key):
                raise entry.error(f"a step takes no settings. Put them under `nodes: {key}:`.")
            return self._parallel(entry.mapping("a step", ["parallel"])["parallel"], scope, has)
        name = entry.text("A step")
        if name in scope.plans and name not in installed_nodes():
            return self.plan(name, entry, scope, has)
        return self.node(name, entry, scope, has)

    def _parallel(self, entry: Entry, scope: Scope, has: set[str]) -> Parallel:
        before, branches = set(has), []
        for item in entry.sequence("parallel"):
            own = set(before)
            branches.append(branch := self._step(item, scope, own))
            if isinstance(branch, NodeStep) and branch.kind.is_last:
                raise item.error(f"{branch.name} ends a plan, and cannot be a branch.")
            has |= own
        return Parallel(tuple(branches))

    def _splices(self, names: list[str], scope: Scope, has: set[str]) -> dict[str, Plan]:
        outer, inside = self._strategies, self._inside
        strategies = outer if outer is not None and names else {}
        new = [name for name in names if name in scope.strategies and name not in strategies]
        strategies.update({name: Plan(name, ()) for name in new})  # So that a strategy can name itself.
        self._strategies, self._inside = strategies, ["reflection_nodes"]
        for name in new:
            strategy = scope.strategies[name]
            steps = self._sequence(strategy.steps, f"reflection_nodes.{name}", scope, set(has))
            strategies[name] = Plan(name, steps, description=strategy.description)
        self._strategies, self._inside = outer, inside
        return strategies

    def _config(self, entry: Entry) -> Config:
        path = entry.path("config")
        if not path.is_file():
            raise entry.error(f"the config file {path} does not exist.")
        if path not in self._configs:
            self._configs[path] = read_config(path)
        return self._configs[path]


def _load_prompt(kind: type[Node], settings: NodeSettings) -> Prompt | None:
    """It may include the templates beside its class, and the built-in ones."""
    owner = next(base for base in kind.__mro__ if "template" in vars(base))
    folders = [Path(inspect.getfile(one)).parent for one in (owner, node_class("generate_sql", Entry(None)))]
    path = settings.prompt or (folders[0] / kind.template if kind.template else None)
    return Prompt(path, folders, [*PROMPT_VARIABLES, *kind.template_variables]) if path else None


def _providers(need: str) -> str:
    names = []
    for name in sorted(installed_nodes()):
        try:
            kind = node_class(name, Entry(None))
        except ConfigError:
            continue
        if need in kind.provides and "query" not in kind.requires:
            names.append(name)
    return " or ".join(names) or f"an agent that gives {need}"
