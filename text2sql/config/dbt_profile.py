"""The connection in a dbt project's `profiles.yml`, as the keys of a namespace."""

import os
import re
from pathlib import Path
from typing import Any

from text2sql.base.entries import Entry, read_yaml
from text2sql.errors import ConfigError, suggest

PROJECT_FILE = "dbt_project.yml"
ENV_VAR = re.compile(
    r"""\{\{\s*env_var\(\s*['"](?P<name>\w+)['"]\s*(?:,\s*['"](?P<default>[^'"]*)['"]\s*)?\)[\s|\w]*\}\}"""
)
KEYS = {
    "host": ("host", "server"),
    "account": ("account",),
    "port": ("port",),
    "username": ("user", "username"),
    "password": ("password", "pass", "token"),
    "database": ("dbname", "database", "project"),
    "catalog": ("catalog",),
    "warehouse": ("warehouse",),
}
"""Ours, with dbt's names for each."""
PARAMETERS = {
    "postgres": {"sslmode": "sslmode"},
    "redshift": {"sslmode": "sslmode"},
    "snowflake": {"role": "role", "authenticator": "authenticator", "private_key_path": "private_key_file"},
    "bigquery": {"keyfile": "credentials_path", "location": "location"},
    "databricks": {"http_path": "http_path"},
    "clickhouse": {"secure": "secure"},
    "trino": {"http_scheme": "http_scheme"},
}
SCHEMA_IS_DATABASE = ("mysql", "mariadb", "clickhouse", "starrocks")


def find_project(folder: Path) -> Path | None:
    """In the folder, or just below it."""
    return next((file.parent for file in [*folder.glob(PROJECT_FILE), *sorted(folder.glob(f"*/{PROJECT_FILE}"))]), None)


def connection_of(project: Path) -> dict[str, Any]:
    """Of the profile's default target. An `env_var` stays a variable. Raises ConfigError.

    No schema is named, since dbt builds its models into several.
    """
    output = {key: _with_variables(entry) for key, entry in _output(project).items()}
    engine = output.get("type", "")
    if engine in ("duckdb", "sqlite"):
        return {"uri": str(project.resolve() / output.get("path", ":memory:"))}
    keys: dict[str, Any] = {"type": engine}
    for ours, theirs in KEYS.items():
        if value := next(filter(None, map(output.get, theirs)), None):
            keys[ours] = value
    if engine in SCHEMA_IS_DATABASE and output.get("schema"):
        keys["database"] = output["schema"]
    if engine == "trino" and "database" in keys:
        keys["catalog"] = keys.pop("database")
    if extra := {ours: output[theirs] for theirs, ours in PARAMETERS.get(engine, {}).items() if output.get(theirs)}:
        keys["extra"] = extra
    return keys


def _output(project: Path) -> dict[str, Entry]:
    name = _choose(_top_of(project / PROJECT_FILE), "profile", PROJECT_FILE).text("profile")
    folders = [Path(os.environ.get("DBT_PROFILES_DIR") or project), project, Path.home() / ".dbt"]
    file = next((one / "profiles.yml" for one in folders if (one / "profiles.yml").is_file()), None)
    if file is None:
        raise ConfigError(f"There is no profiles.yml in {project}, in ~/.dbt or in DBT_PROFILES_DIR.")
    profile = _choose(_top_of(file), name, str(file)).mapping(f"the profile {name}")
    outputs = _choose(profile, "outputs", f"the profile {name}").mapping("outputs")
    target = Entry(_with_variables(profile.get("target", Entry("default")))).text("target")
    return _choose(outputs, target, f"the outputs of {name}").mapping(f"the target {target}")


def _top_of(file: Path) -> dict[str, Entry]:
    return next(iter(read_yaml(file)), Entry(None)).mapping(file.name)


def _choose(entries: dict[str, Entry], name: str, where: str) -> Entry:
    if name not in entries:
        raise ConfigError(f"There is no '{name}' in {where}. {suggest(name, entries)}")
    return entries[name]


def _with_variables(entry: Entry) -> str:
    def ours(found: re.Match[str]) -> str:
        return f"${{{found['name']}}}" if found["default"] is None else f"${{{found['name']}:-{found['default']}}}"

    return ENV_VAR.sub(ours, entry.value) if isinstance(entry.value, str) else entry.written or ""
