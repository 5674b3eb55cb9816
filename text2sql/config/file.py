"""One agent.yml. Its keys are checked when it is read, and its values when a run needs them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from text2sql.base.entries import UNSET, Entry, read_yaml
from text2sql.base.files import data_dir, stamp, user_path
from text2sql.base.imports import allow_imports_from
from text2sql.config import datus
from text2sql.config.registry import AGENT, installed_nodes, installed_plan_files, node_class
from text2sql.config.sections import RunSettings, ServiceSettings
from text2sql.errors import ConfigError, suggest
from text2sql.llm.budget import Limits
from text2sql.llm.settings import ModelSettings
from text2sql.source.settings import Options

FORMAT_VERSION = 1
SECTIONS = ("version", "target", "models", "namespace", "nodes", "workflow", "reflection_nodes", "budget", "benchmark")
NAMED_LIKE_PLANS = ("agents", "runs", "service")
"""These are sections unless they have the shape of a plan."""
RULE_KEYS = {"extra_repairs", "extra_findings"}
PLAN_KEYS = ("steps", "config", "nodes", "description")
KNOWLEDGE = {
    "metrics": ("search_metrics", "path"),
    "docs": ("doc_search", "path"),
    "examples": ("schema_linking", "examples"),
}
"""Short ways, in a namespace or as flags, to set these settings of nodes."""
SERVER_KEYS = ("host", "port", "username", "password", "account", "database", "schema", "warehouse", "catalog", "extra")
PLACE_KEYS = ("type", "uri", "name", "dbs", "path_pattern", "sources", *SERVER_KEYS)
SOURCE_KEYS = ("type", "uri", *SERVER_KEYS, *Options.model_fields)
NAMESPACE_KEYS = (*PLACE_KEYS, "plan", "model", "nodes", *KNOWLEDGE, *Options.model_fields)

Fields = dict[str, Entry]


@dataclass(frozen=True)
class PlanEntry:
    steps: Entry
    config: Entry | None = None
    nodes: dict[str, Entry] = field(default_factory=dict)
    description: str = ""


@dataclass(frozen=True)
class StrategyEntry:
    steps: Entry
    description: str = ""
    """When it helps. `reflect` offers the model each strategy that has one."""


@dataclass(eq=False)
class Config:
    """A layer of settings: a file, a namespace, a plan's own `nodes`, or the caller's arguments."""

    file: Path | None = None
    version: object = None
    """The file's stamp when it was read."""
    target: Entry | None = None
    default_plan: Entry | None = None
    models: dict[str, Entry] = field(default_factory=dict)
    namespaces: dict[str, Entry] = field(default_factory=dict)
    nodes: dict[str, Entry] = field(default_factory=dict)
    plans: dict[str, PlanEntry] = field(default_factory=dict)
    strategies: dict[str, StrategyEntry] = field(default_factory=dict)
    budget: Fields = field(default_factory=dict)
    benchmarks: dict[str, Entry] = field(default_factory=dict)
    agents: set[str] = field(default_factory=set)
    """Their settings are among those of `nodes`."""
    runs: Fields = field(default_factory=dict)
    service: Fields = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)

    @property
    def has_accounts(self) -> bool:
        return any(key in self.service for key in ("users", "oidc", "host_app"))

    @property
    def warnings(self) -> list[str]:
        keys = ", ".join(dict.fromkeys(self.ignored))
        return [f"{self.file}: these settings of Datus Agent have no effect here: {keys}."] if keys else []

    def read_nodes(self, section: Entry | None, agents: Collection[str] = ()) -> dict[str, Entry]:
        nodes = {}
        for name, entry in section.mapping("nodes").items() if section else ():
            is_agent = name in agents or name in self.agents
            if name in datus.NODES and not is_agent:
                self.ignored.append(f"nodes.{name}")
            else:
                keys = node_class(AGENT if is_agent else name, entry).Settings.model_fields
                nodes[name] = self._known(entry, f"nodes.{name}", keys, datus.NODE)
                if nodes[name].value.keys() & RULE_KEYS:
                    allow_imports_from(entry.folder)
        return nodes

    def _known(self, entry: Entry, what: str, keys: Collection[str], ignorable: Iterable[str]) -> Entry:
        fields = entry.mapping(what)
        for key in ignorable:
            if key not in keys and key in fields:
                del fields[key]
                self.ignored.append(key)
        kept = Entry(fields, entry.file, entry.line)
        kept.mapping(what, keys)
        return kept

    def read(self, root: Entry, known_strategies: Collection[str] | None) -> None:
        top = root.mapping("the file")
        if wrapper := top.pop("agent", None):
            for key, entry in wrapper.mapping("agent").items():
                if top.setdefault(key, entry) is not entry:
                    raise entry.error(f"'{key}' is set both inside `agent:` and outside it.")
        top.get("version", UNSET).check_version(FORMAT_VERSION)
        self.ignored += [key for key in datus.TOP if top.pop(key, None)]

        def section(name: str, keys: Collection[str] | None = None) -> Fields:
            return top[name].mapping(name, keys) if name in top else {}

        self.target = top.get("target")
        self.budget = section("budget", Limits.model_fields)
        self.benchmarks = section("benchmark")
        sections = SECTIONS + tuple(name for name in NAMED_LIKE_PLANS if name not in top or not _is_plan(top[name]))
        self.runs = section("runs", RunSettings.model_fields) if "runs" in sections else {}
        self.service = section("service", ServiceSettings.model_fields) if "service" in sections else {}
        self._read_agents(section("agents") if "agents" in sections else {})
        for name, entry in self.read_nodes(top.get("nodes")).items():
            self.nodes[name] = Entry(self.nodes.get(name, entry).value | entry.value, entry.file, entry.line)
        for name, entry in section("reflection_nodes").items():
            self.strategies[name] = _strategy(name, entry, known_strategies)
        for name, entry in section("models").items():
            self.models[name] = self._known(entry, f"models.{name}", ModelSettings.model_fields, datus.MODEL)
        for name, entry in section("namespace").items():
            fields = self._known(entry, f"namespace.{name}", NAMESPACE_KEYS, datus.SERVER).value
            if "nodes" in fields:
                fields["nodes"] = Entry(self.read_nodes(fields["nodes"]))
            self.namespaces[name] = Entry(fields, entry.file, entry.line)
        workflow = section("workflow")
        self.default_plan = workflow.pop("plan", None)
        self._read_plans({key: entry for key, entry in top.items() if key not in sections}, sections + datus.TOP)
        self._read_plans(workflow, ("plan",))

    def _read_agents(self, entries: Fields) -> None:
        for name, entry in entries.items():
            if name in installed_nodes():
                raise entry.error(f"'{name}' is a node. Give the agent another name.")
            allow_imports_from(entry.folder)
            self.agents.add(name)
            self.nodes[name] = self._known(entry, f"agents.{name}", node_class(AGENT, entry).Settings.model_fields, ())

    def _read_plans(self, entries: Fields, other_keys: Iterable[str]) -> None:
        for name, entry in entries.items():
            if name in self.plans:
                raise entry.error(f"the plan '{name}' is already defined on line {self.plans[name].steps.line}.")
            if name in self.agents:
                raise entry.error(f"'{name}' names both an agent and a plan.")
            if isinstance(entry.value, list):
                self.plans[name] = PlanEntry(entry)
            elif _is_plan(entry):
                fields = entry.mapping(f"the plan {name}", PLAN_KEYS)
                if "steps" not in fields:
                    raise entry.error(f"the plan '{name}' has no `steps`.")
                description = fields["description"].text("description") if "description" in fields else ""
                nodes = self.read_nodes(fields.get("nodes"))
                self.plans[name] = PlanEntry(fields["steps"], fields.get("config"), nodes, description)
            else:
                raise entry.error(
                    f"unknown key '{name}'. {suggest(name, other_keys)} A plan is a list, or a mapping with `steps`."
                )


def _is_plan(entry: Entry) -> bool:
    is_mapping = isinstance(entry.value, dict) and bool(entry.value.keys() & {"steps", "config"})
    return is_mapping or isinstance(entry.value, list)


def _strategy(name: str, entry: Entry, known: Collection[str] | None) -> StrategyEntry:
    """A plain list only replaces the steps of a known strategy, so that a misspelt name is an error."""
    what = f"reflection_nodes.{name}"
    if not isinstance(entry.value, dict):
        if known is not None and name not in known:
            raise entry.error(
                f"unknown key '{name}' in reflection_nodes. {suggest(name, known)} "
                "A new strategy is a mapping with `description` and `steps`."
            )
        return StrategyEntry(entry)
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name == "success":
        raise entry.error("name a strategy with lower-case letters, digits and underscores, and not `success`.")
    fields = entry.mapping(what, ("description", "steps"))
    if "steps" not in fields:
        raise entry.error(f"{what} has no `steps`.")
    description = fields["description"].text("description") if "description" in fields else ""
    return StrategyEntry(fields["steps"], " ".join(description.split()))


def read_config(path: Path, is_installed: bool = False) -> Config:
    config = Config(path, stamp(path))
    documents = read_yaml(path)
    if len(documents) > 1:
        raise documents[1].error("a second YAML document starts here. Keep the configuration in one.")
    if documents:
        config.read(documents[0], None if is_installed else installed_strategies())
    return config


def find_config(path: str | Path | None = None) -> Config:
    """The named file, else the first in the usual places, else an empty configuration."""
    if path is not None:
        if not user_path(path).exists():
            raise ConfigError(f"The configuration file {path} does not exist.")
        return read_config(user_path(path))
    places = (Path("agent.yml"), Path("agent.yaml"), Path("conf/agent.yml"), data_dir() / "agent.yml")
    return next((read_config(place) for place in places if place.is_file()), Config())


def knowledge_layer(fields: Fields) -> Config:
    return Config(nodes={node: Entry({key: fields[name]}) for name, (node, key) in KNOWLEDGE.items() if name in fields})


@cache
def installed_configs() -> tuple[Config, ...]:
    return tuple(read_config(file, is_installed=True) for file in installed_plan_files())


def installed_strategies() -> list[str]:
    return [name for config in installed_configs() for name in config.strategies]
