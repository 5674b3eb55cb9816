"""Checks definitions, and makes of them the manifest that MetricFlow compiles from."""

import re
from dataclasses import dataclass
from typing import Any

from metricflow_semantic_interfaces.implementations.metric import PydanticMetric
from metricflow_semantic_interfaces.implementations.semantic_manifest import PydanticSemanticManifest
from metricflow_semantic_interfaces.implementations.semantic_model import PydanticSemanticModel
from metricflow_semantic_interfaces.transformations.semantic_manifest_transformer import (
    PydanticSemanticManifestTransformer,
)
from metricflow_semantic_interfaces.validations.semantic_manifest_validator import SemanticManifestValidator

from text2sql.base.entries import Entry
from text2sql.errors import ConfigError, suggest
from text2sql.metrics.definitions import Definition, Definitions, Json
from text2sql.metrics.labels import find_labels
from text2sql.metrics.project import Project
from text2sql.metrics.sources import ModelSource, Sources, find_table
from text2sql.sql.catalog import Catalog
from text2sql.sql.describe import quote_table
from text2sql.sql.division import drops_remainders, exact_division

SCHEMA = "placeholder"
"""Each source gets a name in this schema, which the compiled SQL then has replaced."""
GENERATED_SPINE = "time_spine"
FREE_KEYS = ("meta", "synonyms", "tags", "group", "enabled")


@dataclass(frozen=True)
class Manifest:
    content: PydanticSemanticManifest
    sources: dict[str, ModelSource]
    """By semantic model. A time spine that the database has is among them."""
    labels: dict[str, str]
    """For an entity, the dimension that holds its name."""


def build_manifest(found: Definitions, catalog: Catalog, project: Project) -> Manifest:
    finder = Sources(catalog, project)
    sources = {model.name: finder.take_from(model) for model in found.models}
    labels = find_labels(found.models, sources, catalog.dialect)
    for model in found.models:
        model.data["node_relation"] = {"alias": model.name, "schema_name": SCHEMA}
    models = [_parsed(PydanticSemanticModel, model) for model in found.models]
    metrics = [_parsed(PydanticMetric, metric) for metric in found.metrics]
    _check_inputs(found, models, metrics)
    if drops_remainders(catalog.dialect):
        for holder in [*(measure for model in models for measure in model.measures), *(m.type_params for m in metrics)]:
            holder.expr = holder.expr and exact_division(holder.expr, catalog.dialect)
    content = PydanticSemanticManifest.parse_obj(
        {
            "semantic_models": [],
            "metrics": [],
            "project_configuration": {"time_spines": _spines(found, catalog, sources)},
        }
    ).copy(update={"semantic_models": models, "metrics": metrics})
    try:
        content = PydanticSemanticManifestTransformer.transform(content)
    except Exception as error:  # MetricFlow raises many kinds.
        raise _placed(str(error), "", found) from error
    for issue in SemanticManifestValidator[PydanticSemanticManifest]().validate_semantic_manifest(content).errors:
        raise _placed(issue.message, issue.context.context_str() if issue.context else "", found)
    return Manifest(content, sources, labels)


def _parsed(kind: Any, definition: Definition) -> Any:
    data = _normalized(kind, definition.data, definition)
    try:
        return kind.parse_obj(data)
    except Exception as error:
        first = error.errors()[0] if hasattr(error, "errors") else {"loc": (), "msg": str(error)}
        place = _entry_at(definition.entry, tuple(first["loc"]))
        path = ".".join(map(str, first["loc"]))
        raise place.error(f"'{definition.name}' is not valid: {path}: {first['msg']}.") from error


def _normalized(kind: Any, data: Any, definition: Definition, path: tuple[Any, ...] = ()) -> Any:
    """Checks the keys, moves synonyms to where dbt keeps them, and allows what dbt allows."""
    if isinstance(data, list):
        return [_normalized(kind, item, definition, (*path, index)) for index, item in enumerate(data)]
    fields = getattr(kind, "__fields__", None)
    if fields and isinstance(data, str) and "offset_window" in fields:
        return {"name": data}
    if not (fields and isinstance(data, dict)) or path[-1:] in (("config",), ("filter",), ("metadata",)):
        return data
    result = {}
    for key, value in data.items():
        if key in fields and value is not None:
            result[key] = _normalized(fields[key].type_, value, definition, (*path, key))
        elif key not in (*fields, *FREE_KEYS) and definition.is_written_by_hand:
            raise _entry_at(definition.entry, (*path, key)).error(f"unknown key '{key}'. {suggest(str(key), fields)}")
    if "config" in fields:
        meta = {**data, **(data.get("meta") or {}), **((data.get("config") or {}).get("meta") or {})}
        synonyms = meta.get("synonyms") or []
        result["config"] = {"meta": {"synonyms": [synonyms] if isinstance(synonyms, str) else list(map(str, synonyms))}}
    return result


def _entry_at(entry: Entry, path: tuple[Any, ...]) -> Entry:
    for part in path:
        try:
            inner = entry.value[part]
        except (LookupError, TypeError):
            break
        entry = inner if isinstance(inner, Entry) else entry
    return entry


def _spines(found: Definitions, catalog: Catalog, sources: dict[str, ModelSource]) -> list[Json]:
    """The declared ones that the database has, and a generated one for days if none is left."""
    spines: list[Any] = []
    for spine in found.time_spines:
        relation = spine.get("node_relation") or {}
        if table := find_table(f"{relation.get('schema_name')}.{relation.get('alias')}", catalog):
            sources[alias := f"declared_spine_{len(spines)}"] = ModelSource(quote_table(table, catalog.dialect))
            spines.append(spine | {"node_relation": {"alias": alias, "schema_name": SCHEMA}})
    if not any(str(spine["primary_column"]["time_granularity"]).lower() == "day" for spine in spines):
        relation = {"alias": GENERATED_SPINE, "schema_name": SCHEMA}
        spines.append({"node_relation": relation, "primary_column": {"name": "date_day", "time_granularity": "day"}})
    return spines


def _check_inputs(found: Definitions, models: list[Any], metrics: list[Any]) -> None:
    """The commonest mistake, which MetricFlow reports without saying where."""
    measures = [measure for model in models for measure in model.measures]
    known = {"measure": {measure.name for measure in measures}, "metric": {metric.name for metric in metrics}}
    known["metric"] |= {measure.name for measure in measures if measure.create_metric}
    for definition, metric in zip(found.metrics, metrics, strict=True):
        given = metric.type_params
        inputs = [("measure", given.measure), *(("metric", one) for one in (given.numerator, given.denominator))]
        for kind, one in [*inputs, *(("metric", one) for one in given.metrics or ())]:
            if one and one.name not in known[kind]:
                raise _entry_at(definition.entry, ("type_params",)).error(
                    f"'{metric.name}' uses the {kind} '{one.name}', which is not defined. "
                    f"{suggest(one.name, known[kind])}"
                )


def _placed(message: str, context: str, found: Definitions) -> ConfigError:
    """At the definition that the message names first."""
    text = f"{context} {message}"
    pool = found.models if "semantic model" in context.lower() else [*found.metrics, *found.models]
    named = [(at.start(), one) for one in pool if (at := re.search(rf"\b{re.escape(one.name)}\b", text))]
    definition = min(named, key=lambda pair: pair[0])[1] if named else found.models[0]
    return definition.entry.error(" ".join(message.split())[:600])
