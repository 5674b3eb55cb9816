"""The form of dbt 1.12 and Fusion, restated in the older one.

There a model is its own semantic model, its columns are marked as entities and dimensions, and a metric has no
`type_params`. A simple metric aggregates by itself, so it gets a measure here.
"""

from typing import Any

from text2sql.base.entries import Entry
from text2sql.errors import suggest
from text2sql.metrics.definitions import HIDDEN, Definition, Definitions, Json

COMMON_KEYS = ("name", "type", "label", "description", "filter", "time_granularity", "config")
FREE_KEYS = ("meta", "synonyms", "tags", "group", "enabled")
KEYS_BY_TYPE = {
    "simple": "agg expr percentile percentile_type non_additive_dimension agg_time_dimension join_to_timespine "
    "fill_nulls_with",
    "ratio": "numerator denominator",
    "derived": "expr input_metrics",
    "cumulative": "input_metric window grain_to_date period_agg",
    "conversion": "entity calculation base_metric conversion_metric window constant_properties",
}


def add_inline_model(found: Definitions, entry: Entry) -> None:
    """`entry` is an item of `models`. Most have no semantic model, and add nothing."""
    if not isinstance(entry.value, dict) or "semantic_model" not in entry.value:
        return
    try:
        model = Definition(_semantic_model(entry.plain(expand=False)), entry)
    except (LookupError, TypeError, AttributeError) as error:
        raise entry.error(f"cannot read this semantic model: {_problem(error)}.") from error
    found.models.append(model)
    for item in entry.value["metrics"].items() if "metrics" in entry.value else ():
        if "name" not in item.mapping("each of metrics"):
            raise item.error("this definition has no `name`.")
        found.metrics.append(Definition(item.plain(expand=False), item, owner=model))


def restate_flat_metrics(found: Definitions) -> None:
    for metric in found.metrics:
        kind = str(metric.data.get("type", "simple")).lower()
        is_flat = "type_params" not in metric.data and kind in KEYS_BY_TYPE
        if not is_flat or (kind == "simple" and not metric.owner and "agg" not in metric.data):
            continue
        known = [*COMMON_KEYS, *FREE_KEYS, "hidden", *KEYS_BY_TYPE[kind].split()]
        for key, entry in metric.entry.mapping("a metric").items():
            if key not in known:
                raise entry.error(f"unknown key '{key}'. {suggest(key, known)}")
        try:
            parameters = _type_params(metric, kind) | {"is_private": bool(metric.data.get("hidden"))}
        except (LookupError, TypeError, AttributeError) as error:
            raise metric.entry.error(f"cannot read '{metric.name}': {_problem(error)}.") from error
        metric.data = _only(metric.data, *COMMON_KEYS, *FREE_KEYS) | {"type": kind, "type_params": parameters}


def _semantic_model(model: Json) -> Json:
    given = model["semantic_model"]
    settings = given if isinstance(given, dict) else {"enabled": bool(given)}
    derived = model.get("derived_semantics") or {}
    entities = list(derived.get("entities") or [])
    dimensions = list(derived.get("dimensions") or [])
    for column in model.get("columns") or []:
        if entity := column.get("entity"):
            entities.append(_of_column(column, entity))
        if dimension := column.get("dimension"):
            dimensions.append(_only(column, "granularity") | _of_column(column, dimension))
    result = {
        "name": model["name"],
        "model": f"ref('{model['name']}')",
        **_only(model, "description", "primary_entity"),
        **_only(settings, "name", "enabled", "config"),
        "entities": entities,
        "dimensions": [_dimension(one) for one in dimensions],
        "measures": [],
    }
    if model.get("agg_time_dimension"):
        result["defaults"] = _only(model, "agg_time_dimension")
    if not any(str(entity["type"]).lower() == "primary" for entity in entities):
        result.setdefault("primary_entity", result["name"])
    return result


def _of_column(column: Json, mark: Any) -> Json:
    """`mark` is a type alone, as in `entity: primary`, or a mapping."""
    given = {"type": mark} if isinstance(mark, str) else mark
    return {"name": column["name"], "expr": column["name"], **_only(column, "description"), **given}


def _dimension(dimension: Json) -> Json:
    result = {key: value for key, value in dimension.items() if key not in ("granularity", "validity_params")}
    if str(dimension["type"]).lower() == "time":
        grain = dimension.get("granularity") or "day"
        result["type_params"] = {"time_granularity": grain, **_only(dimension, "validity_params")}
    return result


def _type_params(metric: Definition, kind: str) -> Json:
    data = metric.data
    if kind == "ratio":
        return {"numerator": data["numerator"], "denominator": data["denominator"]}
    if kind == "derived":
        return {"expr": data["expr"], "metrics": data["input_metrics"]}
    if kind == "cumulative":
        given = _only(data, "window", "grain_to_date", "period_agg")
        return {"cumulative_type_params": {"metric": data["input_metric"], **given}}
    if kind == "conversion":
        return {"conversion_type_params": _only(data, *KEYS_BY_TYPE[kind].split())}
    if metric.owner is None:
        raise metric.entry.error(f"'{metric.name}' has an `agg`, so it belongs under the `metrics` of its model.")
    measure = _measure(data)
    metric.owner.data["measures"].append(measure)
    return {"measure": {"name": measure["name"], **_only(data, "join_to_timespine", "fill_nulls_with")}}


def _measure(metric: Json) -> Json:
    measure = {
        "name": f"{metric['name']}{HIDDEN}",
        "agg": metric["agg"],
        "expr": str(metric.get("expr", metric["name"])),
        **_only(metric, "agg_time_dimension"),
    }
    if "percentile" in metric:
        is_discrete = str(metric.get("percentile_type")).lower() == "discrete"
        measure["agg_params"] = {"percentile": metric["percentile"], "use_discrete_percentile": is_discrete}
    if window := metric.get("non_additive_dimension"):
        measure["non_additive_dimension"] = {
            "name": window["name"],
            "window_choice": window["window_agg"],
            "window_groupings": window.get("group_by") or [],
        }
    return measure


def _only(data: Json, *keys: str) -> Json:
    return {key: data[key] for key in keys if data.get(key) is not None}


def _problem(error: Exception) -> str:
    return f"it lacks {error}" if isinstance(error, KeyError) else f"a part has the wrong form ({error})"
