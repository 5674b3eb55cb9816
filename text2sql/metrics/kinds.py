"""What kind of number each metric is, worked out from its definition."""

import re
from typing import Any

from text2sql.language.english.metrics import QUANTITY
from text2sql.metrics.terms import Metric, TimeColumn

REFERENCE = re.compile(r"""\{\{\s*\w+\(\s*['"](?:\w+__)?(\w+)['"].*?\}\}""")
ADDITIVE = ("sum", "count", "sum_boolean")


def phrases_of(element: Any) -> tuple[str, ...]:
    synonyms = element.config.meta.get("synonyms", []) if element.config else []
    return tuple(filter(None, [element.name, element.label, *synonyms]))


def describe_metrics(manifest: Any) -> dict[str, Metric]:
    defined = {metric.name: metric for metric in manifest.metrics}
    models = {model.name: model for model in manifest.semantic_models}
    described: dict[str, Metric] = {}

    def describe(name: str) -> Metric:
        if name not in described:
            metric = defined[name]
            described[name] = _metric(metric, [describe(one.name) for one in _inputs(metric)], models)
        return described[name]

    return {name: describe(name) for name, metric in defined.items() if not metric.type_params.is_private}


def _inputs(metric: Any) -> list[Any]:
    given = metric.type_params
    running, conversion = given.cumulative_type_params, given.conversion_type_params
    inputs = [given.numerator, given.denominator, *(given.metrics or ()), running and running.metric]
    inputs += [conversion.base_metric, conversion.conversion_metric] if conversion else []
    return [one for one in inputs if one]


def _metric(metric: Any, inputs: list[Metric], semantic_models: dict[str, Any]) -> Metric:
    kind, given = metric.type.value, metric.type_params
    models = frozenset(model for one in inputs for model in one.models)
    times = tuple(dict.fromkeys(time for one in inputs for time in one.times))
    if kind == "simple":
        aggregation = given.metric_aggregation_params
        models = frozenset([aggregation.semantic_model])
        times = _times(aggregation, semantic_models[aggregation.semantic_model])
        is_total = aggregation.agg.value in (*ADDITIVE, "count_distinct")
        is_additive = aggregation.agg.value in ADDITIVE and not aggregation.non_additive_dimension
        is_count = aggregation.agg.value != "sum" or bool(QUANTITY.search(given.expr or metric.name))
    else:
        only_adds = kind == "derived" and re.fullmatch(r"\s*[a-z_]\w*(\s*[+-]\s*[a-z_]\w*)*\s*", given.expr or "")
        is_total = (kind == "cumulative" or bool(only_adds)) and all(one.is_total for one in inputs)
        is_additive = bool(only_adds) and all(one.is_additive for one in inputs)
        is_additive &= not any(one.offset_to_grain for one in _inputs(metric))
        is_count = all(one.is_count for one in inputs)
    return Metric(
        name=metric.name,
        description=" ".join((metric.description or "").split()),
        phrases=phrases_of(metric),
        is_additive=is_additive,
        is_total=is_total,
        is_count=is_total and is_count,
        is_cumulative=kind == "cumulative" or any(one.is_cumulative for one in inputs),
        models=models,
        times=times,
        formula=_formula(metric),
        ratio=tuple(one.name for one in inputs) if kind == "ratio" and _has_plain_inputs(metric) else (),
    )


def _has_plain_inputs(metric: Any) -> bool:
    return not metric.filter and not any(
        one.filter or one.offset_window or one.offset_to_grain for one in _inputs(metric)
    )


def _formula(metric: Any) -> str:
    kind, given = metric.type.value, metric.type_params
    if kind == "simple":
        aggregation = given.metric_aggregation_params
        formula = f"{aggregation.agg.value}({given.expr or metric.name}) in {aggregation.semantic_model}"
    elif kind == "ratio":
        formula = " divided by ".join(one.name for one in _inputs(metric))
    else:
        formula = given.expr or f"a {kind} metric of {' and '.join(one.name for one in _inputs(metric))}"
    filters = [one.where_sql_template for one in metric.filter.where_filters] if metric.filter else []
    conditions = REFERENCE.sub(r"\1", " and ".join(filters))
    return f"It is {' '.join(formula.split())}{f', where {conditions}' if conditions else ''}."


def _times(aggregation: Any, model: Any) -> tuple[TimeColumn, ...]:
    name = aggregation.agg_time_dimension or (model.defaults and model.defaults.agg_time_dimension)
    times = [one for one in model.dimensions if one.type.value == "time"]
    return tuple(TimeColumn(model.name, name, one.expr or name, len(times) > 1) for one in times if one.name == name)
