"""The checks behind `doctor`. None downloads anything."""

import platform
import sqlite3
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from text2sql.awel.threads import run_sync
from text2sql.base.entries import Entry
from text2sql.base.files import cache_dir, data_dir, make_dir
from text2sql.cli.trials import Finding, try_model, try_server
from text2sql.config.file import Config, find_config
from text2sql.config.models import Models
from text2sql.config.namespaces import namespace_locations, open_named, sources_of
from text2sql.config.scope import Scope
from text2sql.config.setup import Setup, root_scope
from text2sql.db.connect import short_name
from text2sql.errors import ConfigError, Text2SQLError
from text2sql.llm.local.model import NOT_INSTALLED, LocalModel, is_installed
from text2sql.plans.check import check_all
from text2sql.source.view import View
from text2sql.sql.describe import dialect_name


class Check(NamedTuple):
    status: str
    subject: str
    detail: str


def checkup(db: str | None, path: Path | None, model: str | None, base_url: str | None, call: bool) -> Iterator[Check]:
    versions = f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, DuckDB {version('duckdb')}"
    yield Check("ok", "text2sql", f"{version('text2sql')} with {versions}")
    yield _tried("folders", lambda: f"data in {make_dir(data_dir())}, cache in {make_dir(cache_dir())}")
    try:
        config = find_config(path)
        plans = check_all(config)
        scope = root_scope(config, setup=Setup(model=model, base_url=base_url))
    except ConfigError as error:
        yield Check("problem", "configuration", str(error))
        return
    yield Check("ok", "configuration", f"{config.file or 'none found'}; plans: {', '.join(plans)}")
    yield from (Check("warning", "configuration", warning) for warning in config.warnings)
    for name in [db] if db else config.namespaces:
        yield from _database(name, config)
    default = scope.model_of("")
    for name in dict.fromkeys([str(default.value), *([] if model else scope.models)]):
        try:
            found = _model(default if name == default.value else Entry(name), scope, call)
        except Text2SQLError as error:
            found = [("problem" if name == default.value else "warning", str(error))]
        yield from (Check(status, f"model {name}", detail) for status, detail in found)


def _tried(subject: str, check: Callable[[], str]) -> Check:
    try:
        return Check("ok", subject, check())
    except Text2SQLError as error:
        return Check("problem", subject, str(error))


def _database(name: str, config: Config) -> Iterator[Check]:
    subject = f"database {' + '.join(short_name(one) if '://' in one else one for one in name.splitlines())}"
    try:
        has_members = name in config.namespaces and not sources_of(name, config)
        members = [f"{name}/{one}" for one in namespace_locations(name, config)] if has_members else [name]
        sources = [open_named(member, config) for member in members]
        catalogs = [View(source).catalog for source in sources]
        found = [one for source in sources for one in try_server(View(source))]
        held = [what for source in sources for what in source.database.write_privileges()]
    except Text2SQLError as error:
        yield Check("problem", subject, str(error))
        return
    kind = f"{len(catalogs)} databases" if len(catalogs) > 1 else dialect_name(catalogs[0].dialect)
    yield Check("ok", subject, f"{kind}, {sum(map(len, catalogs))} tables")
    yield from (Check("warning", subject, warning) for catalog in catalogs for warning in catalog.warnings)
    if held:
        yield Check("warning", subject, f"The account {', and '.join(held)}. Use one that cannot write.")
    yield from (Check(status, subject, detail) for status, detail in found)


def _model(name: Entry, scope: Scope, call: bool) -> list[Finding]:
    model = Models().get(name, scope)
    if not isinstance(model, LocalModel):
        return run_sync(try_model(model)) if call else [("ok", "configured, and not called")]
    if not is_installed():
        raise ConfigError(NOT_INSTALLED)
    weights = model.weights
    return [
        ("ok", str(weights.path) if weights.path.exists() else f"the first question downloads {weights.sources[0]}")
    ]
