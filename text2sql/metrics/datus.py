"""Datus's older `data_source` and `metric` documents, restated in today's terms."""

import re
from typing import Any

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from text2sql.knowledge.dbt.project import listed
from text2sql.metrics.definitions import HIDDEN, Definition, Definitions, Json

UNUSED = ("owners", "tier", "mutability", "dbt_model", "locked_metadata", "display_name", "create_metric_display_name")


def modernize(found: Definitions, dialect: str) -> None:
    for metric in found.metrics:
        if metric.owner and metric.data.get("filter"):
            _restate_plain_filters(metric, metric.owner.data, dialect)
    if not found.data_sources:
        return
    for definition in [*found.data_sources, *found.metrics]:
        try:
            if any(definition is source for source in found.data_sources):
                found.models.append(Definition(_model(definition.data), definition.entry))
            else:
                definition.data = _metric(definition, found, dialect)
        except (LookupError, TypeError, AttributeError, SqlglotError) as error:
            problem = f"it lacks {error}" if isinstance(error, KeyError) else f"a part has the wrong form ({error})"
            raise definition.entry.error(f"cannot read '{definition.name}': {problem}.") from error


def _restate_plain_filters(metric: Definition, model: Json, dialect: str) -> None:
    """A metric that is written under its model may filter on that model's columns, as a constraint does."""
    given = metric.data["filter"]
    try:
        metric.data["filter"] = [_filter(str(one), model, dialect) for one in listed(given)]
    except SqlglotError as error:
        raise metric.entry.error(f"the filter of '{metric.name}' is not an SQL condition.") from error


def _plain(item: Json) -> Json:
    label = item.get("display_name") or (item.get("locked_metadata") or {}).get("display_name")
    return {key: value for key, value in item.items() if key not in UNUSED} | ({"label": label} if label else {})


def _model(source: Json) -> Json:
    model = _plain(source)
    model["entities"] = [_plain(entity) for entity in model.pop("identifiers", None) or []]
    if not any(str(entity["type"]).lower() == "primary" for entity in model["entities"]):
        model["primary_entity"] = model["name"]
    for kind in ("dimensions", "measures"):
        model[kind] = [_plain(item) for item in model.get(kind) or []]
    times = [dimension for dimension in model["dimensions"] if str(dimension["type"]).lower() == "time"]
    for dimension in times:
        given = dimension.get("type_params") or {}
        dimension["type_params"] = {"time_granularity": given.get("time_granularity", "day")}
        if given.get("is_primary") or dimension is times[0]:
            model["defaults"] = {"agg_time_dimension": dimension["name"]}
    return model


def _metric(definition: Definition, found: Definitions, dialect: str) -> Json:
    metric = _plain(definition.data)
    kind, given = str(metric["type"]).lower(), dict(metric.get("type_params") or {})
    measures = [
        _named(one) for one in given.pop("measures", None) or ([given.pop("measure")] if "measure" in given else [])
    ]

    def as_metric(measure: Json) -> Json:
        name = measure["name"] + HIDDEN
        if not any(other.name == name for other in found.metrics):
            data = {"name": name, "type": "simple", "type_params": {"measure": measure["name"], "is_private": True}}
            found.metrics.append(Definition(data, definition.entry))
        return {"name": name} | {key: value for key, value in measure.items() if key == "filter"}

    def constrained(item: Json, measure: str | None) -> Json:
        if constraint := item.pop("constraint", None):
            item["filter"] = _filter(constraint, _owner(measure, found), dialect)
        return item

    measures = [constrained(measure, measure["name"]) for measure in measures]
    if kind == "ratio":
        for side in ("numerator", "denominator"):
            part = _named(given[side])
            measures.append(part := constrained(part, part["name"]))
            given[side] = as_metric(part) if _owner(part["name"], found) else part
    elif kind == "expr":
        given["metrics"] = [
            as_metric(measure) | {"alias": measure.get("alias", measure["name"])} for measure in measures
        ]
    elif kind == "derived":
        given["metrics"] = [constrained(_named(one), None) for one in given["metrics"]]
    elif kind in ("measure_proxy", "simple", "cumulative"):
        if len(measures) != 1:
            raise definition.entry.error(f"the metric '{definition.name}' needs exactly one measure.")
        given["measure"] = measures[0]
    metric |= {"type": {"measure_proxy": "simple", "expr": "derived"}.get(kind, kind), "type_params": given}
    return constrained(metric, measures[0]["name"] if measures else None)


def _named(item: Any) -> Json:
    return dict(item) if isinstance(item, dict) else {"name": item}


def _owner(measure: str | None, found: Definitions) -> Json | None:
    models = [model.data for model in found.models]
    if measure is None:
        return models[0] if len(models) == 1 else None
    return next((model for model in models if any(one["name"] == measure for one in model.get("measures", []))), None)


def _filter(constraint: str, model: Json | None, dialect: str) -> str:
    """A constraint is plain SQL on dimensions. A column of the source's own table becomes one."""
    if "{{" in constraint:
        return constraint
    tree, names = parse_one(constraint, dialect), []
    for column in list(tree.find_all(exp.Column)):
        names.append(_reference(column.name, model))
        column.replace(exp.var(f"reference_{len(names) - 1}_"))
    return re.sub(r"reference_(\d+)_", lambda found: names[int(found[1])], tree.sql(dialect))


def _reference(name: str, model: Json | None) -> str:
    if name == "metric_time":
        return "{{ TimeDimension('metric_time', 'day') }}"
    if model is None or "__" in name:
        return f"{{{{ Dimension('{name}') }}}}"
    if any(entity["name"] == name for entity in model["entities"]):
        return f"{{{{ Entity('{name}') }}}}"
    dimension = next((one for one in model["dimensions"] if one["name"] == name), None)
    if dimension is None:
        dimension = {"name": f"{name.lower()}{HIDDEN}", "type": "categorical", "expr": name}
        if dimension not in model["dimensions"]:
            model["dimensions"].append(dimension)
    entity = model.get("primary_entity") or next(e["name"] for e in model["entities"] if e["type"].lower() == "primary")
    return f"{{{{ Dimension('{entity}__{dimension['name']}') }}}}"
