"""A caller's arguments, and the layers of settings that hold for it: installed plans, file, namespace, arguments."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from text2sql import demo
from text2sql.base.entries import Entry
from text2sql.base.files import make_dir, read_text, user_path, write_text
from text2sql.config.file import Config, installed_configs, knowledge_layer
from text2sql.config.namespaces import choose_namespace, namespace_layers
from text2sql.config.scope import Scope
from text2sql.errors import ConfigError
from text2sql.llm.model import Model


@dataclass(frozen=True)
class Setup:
    """The arguments of `Text2SQL`, but for the runner."""

    db: str | Path | None = None
    model: str | Model | None = None
    plan: str | None = None
    config: str | Path | None = None
    base_url: str | None = None
    metrics: str | Path | None = None
    docs: str | Path | None = None
    examples: str | Path | None = None
    dbt: str | Path | None = None
    query_log: str | Path | None = None
    nodes: Mapping[str, Mapping[str, Any]] | None = None
    models: Mapping[str, Model] | None = None

    @property
    def model_name(self) -> str | None:
        return self.model.name if isinstance(self.model, Model) else self.model

    @property
    def ready_models(self) -> dict[str, Model]:
        own = {self.model.name: self.model} if isinstance(self.model, Model) else {}
        return {**(self.models or {}), **own}

    @property
    def knowledge(self) -> dict[str, str | Path]:
        """The paths that were given."""
        paths = {"metrics": self.metrics, "docs": self.docs, "examples": self.examples}
        return {name: path for name, path in paths.items() if path is not None}

    @property
    def options(self) -> dict[str, Path]:
        """Those that override the namespace's."""
        paths = {"dbt": self.dbt, "query_log": self.query_log}
        return {name: user_path(path).absolute() for name, path in paths.items() if path is not None}

    def for_another(self, db: str) -> Self:
        """The paths of knowledge were for the first database."""
        return replace(self, db=db, metrics=None, docs=None, examples=None, dbt=None, query_log=None)


def root_scope(file: Config, namespace: str | None = None, setup: Setup | None = None) -> Scope:
    setup = setup or Setup()
    scope = Scope((*installed_configs(), file, *namespace_layers(namespace, file)))
    given = Config(
        target=Entry(setup.model_name) if setup.model_name else None,
        default_plan=Entry(setup.plan) if setup.plan else None,
    )
    given.nodes = given.read_nodes(Entry.of(setup.nodes), scope.agents)
    if setup.base_url:
        name = (given.target or scope.model_of("")).text("model")
        listed = scope.models.get(name, Entry.of({"model": name}))
        given.models[name] = Entry(listed.value | {"base_url": Entry(setup.base_url)}, listed.file, listed.line)
    return scope.inside(given)


def scope_with_knowledge(file: Config, setup: Setup, own_examples: Path) -> Scope:
    """`own_examples` is the file to use where no setting names one."""
    scope = root_scope(file, choose_namespace(setup.db, file)[0], setup)
    paths = {name: Entry(str(path)) for name, path in setup.knowledge.items()}
    for name, path in paths.items():
        if name != "examples" and not path.path(name).exists():
            raise ConfigError(f"The {name} path {path.value} does not exist.")
    if "examples" not in paths and _uses_own_examples(own_examples, scope):
        paths["examples"] = Entry(str(own_examples))
    scope = scope.inside(knowledge_layer(paths))
    # Whoever names metrics, and no plan, wants them used.
    if "metrics" in paths and any(scope.default_plan is own.default_plan for own in installed_configs()):
        scope = scope.inside(Config(default_plan=Entry("metric_to_sql")))
    return scope


def _uses_own_examples(own: Path, scope: Scope) -> bool:
    """The demo's examples are part of the package, so a user adds to a copy of them."""
    named: str | None = scope.fields_of("schema_linking").get("examples", Entry("")).value
    if named != str(demo.KNOWLEDGE["examples"]):
        return named == ""
    with suppress(OSError, ConfigError):
        if not own.exists():
            write_text(make_dir(own.parent) / own.name, read_text(demo.KNOWLEDGE["examples"]))
    return own.exists()
