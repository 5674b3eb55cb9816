"""Definitions from dbt's YAML, MetricFlow's own, a semantic_manifest.json, or Datus's older form."""

import re
from pathlib import Path

from text2sql.base.entries import Entry, read_yaml
from text2sql.base.files import read_text
from text2sql.base.records import read_json
from text2sql.errors import ConfigError, nearest
from text2sql.knowledge.dbt.files import PROJECT_FILE, YAML_SUFFIXES, files_under
from text2sql.metrics.definitions import Definition, Definitions
from text2sql.metrics.inline import add_inline_model, restate_flat_metrics

KINDS = ("semantic_models", "semantic_model", "metrics", "metric", "data_source", "project_configuration")
OTHER_DBT_KEYS = ("models", "sources", "macros", "saved_queries")
TELLING_KEYS = frozenset(
    "type_params measures entities identifiers sql_table sql_query node_relation numerator input_metric input_metrics "
    "base_metric time_spines agg".split()
)
"""Other tools have a key `metrics` too. These keys show that an item under it is a definition."""
METRIC_TYPES = ("simple", "ratio", "derived", "cumulative", "conversion", "measure_proxy", "expr")
MAY_DEFINE = re.compile(
    rf"(?m)^models:|\b(?:semantic_models?|{'|'.join(sorted(TELLING_KEYS))})\b|\btype\W+(?:{'|'.join(METRIC_TYPES)})\b"
)
"""A file without any of these is not parsed, so it may be broken. One with `models` may hold an alias."""
MANIFEST = "semantic_manifest.json"


def definition_files(path: Path) -> list[Path]:
    """What dbt wrote comes first, if it is there."""
    if not path.exists():
        raise ConfigError(f"The metrics path {path} does not exist.")
    if path.is_file():
        return [path]
    files = [file for file in files_under(path, YAML_SUFFIXES) if file.name != PROJECT_FILE]
    if (built := path / "target" / MANIFEST).is_file():
        return [built, *files]
    return files or sorted(path.glob(f"**/{MANIFEST}"))[:1]


def read_definitions(path: Path) -> Definitions:
    found = Definitions()
    for file in definition_files(path):
        if file.suffix.lower() == ".json":
            _add_manifest(found, file)
            if found.models:
                return found
        elif file == path or MAY_DEFINE.search(read_text(file, any_encoding=True)):
            for document in read_yaml(file):
                _add_document(found, document, is_named=file == path)
    if not found.models and not found.data_sources:
        raise ConfigError(f"{path} defines no `semantic_models`, `semantic_model` or `data_source`.")
    if not found.data_sources:
        restate_flat_metrics(found)
    return found


def _add_document(found: Definitions, document: Entry, is_named: bool) -> None:
    """In a file that was only found in a folder, what does not look like a definition is skipped."""
    if not is_named and not isinstance(document.value, dict):
        return
    lists = {"semantic_model": found.models, "metric": found.metrics, "data_source": found.data_sources}
    for key, entry in document.mapping("a file of metrics").items():
        if key == "models":
            for model in entry.items():
                add_inline_model(found, model)
        elif not (is_named or key.startswith("semantic_model") or any(map(_is_definition, entry.items()))):
            continue
        elif key == "project_configuration":
            found.time_spines += entry.mapping(key).get("time_spines", Entry([])).plain(expand=False)
        elif key in KINDS:
            items = [entry]
            if key.endswith("s"):
                items = entry.sequence(key) if entry.value else []
            for item in items:
                if "name" not in item.mapping(f"each of {key}"):
                    raise item.error("this definition has no `name`.")
                lists[key.removesuffix("s")].append(Definition(item.plain(expand=False), item))
        elif key not in OTHER_DBT_KEYS and (close := nearest(key, KINDS)):
            raise entry.error(f"unknown key '{key}'. Did you mean '{close[0]}'?")


def _is_definition(item: Entry) -> bool:
    if not isinstance(item.value, dict):
        return False
    kind = item.value.get("type")
    return bool(TELLING_KEYS & item.value.keys()) or (kind is not None and kind.value in METRIC_TYPES)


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
