"""Definitions from dbt's YAML, MetricFlow's own, a semantic_manifest.json, or Datus's older form."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from text2sql.base.entries import Entry, read_yaml
from text2sql.base.records import read_json
from text2sql.errors import ConfigError, nearest

KINDS = ("semantic_models", "semantic_model", "metrics", "metric", "data_source", "project_configuration")
SKIPPED_FOLDERS = {"target", "dbt_packages", "node_modules"}


@dataclass
class Definition:
    data: dict[str, Any]
    entry: Entry
    is_written_by_hand: bool = True
    """Its keys are then checked, since a misspelt `filter` would silently change a number."""

    @property
    def name(self) -> str:
        return str(self.data.get("name", ""))


@dataclass
class Definitions:
    models: list[Definition] = field(default_factory=list)
    metrics: list[Definition] = field(default_factory=list)
    data_sources: list[Definition] = field(default_factory=list)
    time_spines: list[dict[str, Any]] = field(default_factory=list)


def definition_files(path: Path) -> list[Path]:
    if not path.exists():
        raise ConfigError(f"The metrics path {path} does not exist.")
    if path.is_file():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in (".yml", ".yaml") and file.is_file()
        if not any(part in SKIPPED_FOLDERS or part.startswith(".") for part in file.relative_to(path).parts)
    ]
    return files or sorted(path.glob("**/semantic_manifest.json"))[:1]


def read_definitions(path: Path) -> Definitions:
    found = Definitions()
    for file in definition_files(path):
        if file.suffix.lower() == ".json":
            _add_manifest(found, file)
        elif file.name != "dbt_project.yml":  # Its `metrics` holds settings.
            for document in read_yaml(file):
                _add_document(found, document)
    if not found.models and not found.data_sources:
        raise ConfigError(f"{path} defines no `semantic_models`, `semantic_model` or `data_source`.")
    return found


def _add_document(found: Definitions, document: Entry) -> None:
    lists = {"semantic_model": found.models, "metric": found.metrics, "data_source": found.data_sources}
    for key, entry in document.mapping("a file of metrics").items():
        if key == "project_configuration":
            found.time_spines += entry.mapping(key).get("time_spines", Entry([])).plain(expand=False)
        elif key in KINDS:
            items = [entry]
            if key.endswith("s"):
                items = entry.sequence(key) if entry.value else []
            for item in items:
                if "name" not in item.mapping(f"each of {key}"):
                    raise item.error("this definition has no `name`.")
                lists[key.removesuffix("s")].append(Definition(item.plain(expand=False), item))
        elif key not in ("models", "sources", "macros") and (close := nearest(key, KINDS)):
            raise entry.error(f"unknown key '{key}'. Did you mean '{close[0]}'?")


def _add_manifest(found: Definitions, file: Path) -> None:
    manifest = read_json(file)
    try:
        for key, target in (("semantic_models", found.models), ("metrics", found.metrics)):
            target += [Definition(dict(item), Entry(None, file, 1), is_written_by_hand=False) for item in manifest[key]]
        found.time_spines += (manifest.get("project_configuration") or {}).get("time_spines") or []
    except (LookupError, TypeError, ValueError) as error:
        raise ConfigError(
            f"{file} is not a semantic_manifest.json: it needs lists of semantic_models and metrics."
        ) from error
