"""The layers that hold for one caller: installed plans, the file, the namespace, the arguments."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from text2sql import demo
from text2sql.base.entries import Entry, validated
from text2sql.base.files import data_dir, make_dir, read_text, write_text
from text2sql.config.file import Config, installed_configs, knowledge_layer
from text2sql.config.models import Models
from text2sql.config.namespaces import choose_namespace, namespace_layers, open_named
from text2sql.config.scope import Scope
from text2sql.config.sections import RunSettings
from text2sql.db.connect import locate
from text2sql.errors import ConfigError
from text2sql.llm.model import Model
from text2sql.plans.pipeline import Pipeline
from text2sql.plans.plan import Incomplete, Plan, check_plan, walk
from text2sql.store.runs import RunStore, run_store


def root_scope(
    config: Config,
    namespace: str | None = None,
    model: str | None = None,
    base_url: str | None = None,
    plan: str | None = None,
    nodes: Mapping[str, Mapping[str, Any]] | None = None,
) -> Scope:
    scope = Scope((*installed_configs(), config, *namespace_layers(namespace, config)))
    given = Config(target=Entry(model) if model else None, default_plan=Entry(plan) if plan else None)
    given.nodes = given.read_nodes(Entry.of(nodes), scope.agents)
    if base_url:
        name = (given.target or scope.model_of("")).text("model")
        listed = scope.models.get(name, Entry.of({"model": name}))
        given.models[name] = Entry(listed.value | {"base_url": Entry(base_url)}, listed.file, listed.line)
    return scope.inside(given)


def open_pipeline(
    db: str | Path | None,
    file: Config,
    model: str | Model | None = None,
    base_url: str | None = None,
    plan: str | None = None,
    nodes: Mapping[str, Mapping[str, Any]] | None = None,
    models: Mapping[str, Model] | None = None,
    own_examples: Path | None = None,
    **knowledge: str | Path | None,
) -> Pipeline:
    """`own_examples` is the file to use where no setting names one."""
    ready = dict(models or {})
    if isinstance(model, Model):
        ready[model.name] = model
        model = model.name
    scope = root_scope(file, choose_namespace(db, file)[0], model, base_url, plan, nodes)
    paths = {name: Entry(str(path)) for name, path in knowledge.items() if path is not None}
    for name, path in paths.items():
        if name != "examples" and not path.path(name).exists():
            raise ConfigError(f"The {name} path {path.value} does not exist.")
    if own_examples and "examples" not in paths and _adopts(own_examples, scope):
        paths["examples"] = Entry(str(own_examples))
    scope = scope.inside(knowledge_layer(paths))
    # Whoever names metrics, and no plan, wants them used.
    if "metrics" in paths and any(scope.default_plan is own.default_plan for own in installed_configs()):
        scope = scope.inside(Config(default_plan=Entry("metric_to_sql")))
    return Pipeline(open_named(db, file), scope, Models(ready))


def _adopts(own: Path, scope: Scope) -> bool:
    """The demo's examples are part of the package, so a user adds to a copy of them."""
    layers = (
        layer.nodes["schema_linking"].value for layer in reversed(scope.layers) if "schema_linking" in layer.nodes
    )
    named = next((fields["examples"].value for fields in layers if "examples" in fields), "")
    if named != str(demo.KNOWLEDGE["examples"]):
        return named == ""
    with suppress(OSError, ConfigError):
        if not own.exists():
            write_text(make_dir(own.parent) / own.name, read_text(Path(named)))
    return own.exists()


def store_to_write(config: Config) -> RunStore | None:
    return open_store(config) if validated(RunSettings, config.runs, "runs", Entry(None)).save else None


def open_store(config: Config) -> RunStore:
    settings = validated(RunSettings, config.runs, "runs", Entry(None))
    own = settings.url and locate(settings.url.get_secret_value(), config.runs["url"].folder)
    return run_store(own or data_dir().resolve() / "runs.db", settings.keep_days)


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
    used |= {name for entry in config.strategies.values() for name in _names_in(entry)}
    # A sub-workflow that lacks its input alone may be fine inside the plan that has the real mistake.
    if wrong := [error for name, error in errors.items() if name not in used]:
        raise min(wrong, key=lambda error: isinstance(error, Incomplete))
    return plans


def _names_in(steps: Entry) -> list[str]:
    if isinstance(steps.value, dict | list):
        inner = steps.value.values() if isinstance(steps.value, dict) else steps.value
        return [name for entry in inner for name in _names_in(entry)]
    return [str(steps.value)]
