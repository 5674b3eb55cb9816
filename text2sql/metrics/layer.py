"""The metrics of one database: what can be asked for, and the SQL for it."""

import datetime as dt
import logging
import re
import threading
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from textwrap import indent
from typing import Any, cast

from metricflow.engine.metricflow_engine import MetricFlowEngine, MetricFlowQueryRequest
from metricflow_semantics.model.semantic_manifest_lookup import SemanticManifestLookup
from sqlglot import exp

from text2sql.dates.calendar import DAY, DateRange
from text2sql.db.reader import DataReader
from text2sql.errors import ConfigError, QueryError, suggest
from text2sql.metrics import dialects
from text2sql.metrics.datus import HIDDEN, modernize
from text2sql.metrics.files import definition_files, read_definitions
from text2sql.metrics.kinds import describe_metrics, phrases_of
from text2sql.metrics.manifest import GENERATED_SPINE, SCHEMA, build_manifest
from text2sql.metrics.mysql import without_full_joins
from text2sql.metrics.terms import GRAINS, Dimension, MetricError, MetricQuery
from text2sql.sql.catalog import Catalog
from text2sql.sql.describe import quote

MAX_VALUES = 5000
SECONDS_A_DIMENSION = 2.0

for _name in ("metricflow", "metricflow_semantics", "metricflow_semantic_interfaces"):
    logging.getLogger(_name).addHandler(logging.NullHandler())  # What matters of it is raised, too.

# MetricFlow numbers its aliases with a counter that all engines share.
_compiling = threading.RLock()


class MetricLayer:
    def __init__(self, path: Path, db: DataReader) -> None:
        """Raises ConfigError, with file and line, for a broken definition."""
        self.db = db
        found = read_definitions(path)
        modernize(found, db.dialect)
        manifest = build_manifest(found, db.catalog)
        self._sources = manifest.sources
        self._models = {model.name: model for model in manifest.content.semantic_models}
        self.metrics = describe_metrics(manifest.content)
        try:
            with _compiling:
                client = cast(Any, dialects.client_for(db.dialect))
                self._engine = MetricFlowEngine(SemanticManifestLookup(manifest.content), client)
        except Exception as error:
            raise ConfigError(f"{path}: MetricFlow cannot use these definitions: {_reason(error)}") from error
        self._dimensions: dict[frozenset[str], dict[str, Dimension]] = {}
        self._values: dict[tuple[str, str], tuple[str, ...]] = {}

    def dimensions(self, metrics: Sequence[str]) -> dict[str, Dimension]:
        """Those that all of `metrics` have, each by its shortest path. Two equally short ones keep their long names."""
        if (key := frozenset(metrics)) not in self._dimensions:
            by_name = defaultdict(list)
            with _compiling:
                for one in self._engine.simple_dimensions_for_metrics(list(metrics)):
                    if one.entity_links and one.semantic_model_reference and not one.name.endswith(HIDDEN):
                        by_name[one.name].append(one)
                entities = self._engine.entities_for_metrics(list(metrics))
            found = {one.name: Dimension(one.name, one.name, "entity", (one.name,)) for one in entities}
            for name, options in by_name.items():
                fewest = min(len(one.entity_links) for one in options)
                paths = {"__".join([*(e.element_name for e in one.entity_links), name]): one for one in options}
                paths = {path: one for path, one in paths.items() if len(one.entity_links) == fewest}
                for path, one in paths.items():
                    shown = name if len(paths) == 1 and name not in (*GRAINS, *self.metrics) else path
                    model = one.semantic_model_reference.semantic_model_name  # type: ignore[union-attr]
                    phrases = (*phrases_of(one), path.replace("__", " "))
                    found[shown] = Dimension(
                        shown, path, one.type.value, phrases, one.description or "", model, one.expr or name
                    )
            self._dimensions[key] = found
        return self._dimensions[key]

    def values(self, dimension: Dimension) -> tuple[str, ...]:
        """Its stored texts, within a bound on rows and time."""
        if dimension.kind != "categorical":
            return ()
        if (key := (dimension.model, dimension.expression)) not in self._values:
            source = self._sources[dimension.model]
            table = f"({source.query}\n) AS source" if source.query else source.name
            try:
                sql = f"SELECT DISTINCT {dimension.expression} FROM {table}"
                rows = self.db.query(sql, MAX_VALUES, SECONDS_A_DIMENSION).rows
            except QueryError:
                rows = ()  # A word that names such a value is then left over, and goes to the model.
            self._values[key] = tuple(sorted(value for (value,) in rows if isinstance(value, str)))
        return self._values[key]

    def compile(self, query: MetricQuery, today: dt.date) -> str:
        """The groups come first, then the metrics. Raises MetricError."""
        for name in query.metrics:
            if name not in self.metrics:
                raise MetricError(f"There is no metric {name}. {suggest(name, self.metrics)}")
        dialect, dates = self.db.dialect, query.dates
        groups = {name: self._path(name, query) for name in query.group_by}
        unshown = []
        if any(self.metrics[name].is_cumulative for name in query.metrics) and not groups.keys() & set(GRAINS):
            if dates and not all(self.metrics[name].is_cumulative for name in query.metrics):
                raise MetricError("A running total and another metric cannot share a range of dates without a grain.")
            day = min(dates.end - DAY, today) if dates and dates.end else today  # A running total stands at one day.
            dates, unshown = DateRange(text="", start=day, end=day + DAY), ["metric_time__day"]
        texts: list[str] = []
        conditions = [self._condition(one, query, texts) for one in query.filters]
        conditions += [dates.condition("{{ TimeDimension('metric_time', 'day') }}")] if dates else []
        body = self._explain(query.metrics, [*groups.values(), *unshown], conditions)
        grain = next((name for name in reversed(GRAINS) if name in groups), "day")
        days = [day for day in (dates.start, dates.end and min(dates.end - DAY, today)) if day] if dates else []
        ctes, body = self._with_sources(
            without_full_joins(body) if dialect == "mysql" else body, query.metrics, grain, days
        )
        body = re.sub(r"'text_(\d+)_'", lambda found: exp.Literal.string(texts[int(found[1])]).sql(dialect), body)

        def shown(name: str, path: str) -> str:
            column = dialects.as_day(path, dialect) if name in GRAINS else path
            return column if column == name else f"{column} AS {quote(name, dialect)}"

        columns = [*(shown(name, path) for name, path in groups.items()), *query.metrics]
        order = [quote(name, dialect) for name in groups]
        if query.descending is not None:
            by = f"{query.metrics[0]} {'DESC' if query.descending else 'ASC'}"
            order.insert(0, f"{query.metrics[0]} IS NULL, {by}" if dialect == "mysql" else f"{by} NULLS LAST")
        lines = [ctes, f"SELECT {', '.join(columns)}\nFROM (\n{body}\n) AS computed"]
        lines += [f"ORDER BY {', '.join(order)}" if order else "", f"LIMIT {query.limit}" if query.limit else ""]
        return "\n".join(filter(None, lines))

    def _path(self, name: str, query: MetricQuery) -> str:
        if name in GRAINS:
            return f"metric_time__{name}"
        known = self.dimensions(query.metrics)
        if name not in known:
            raise MetricError(f"{' and '.join(query.metrics)} cannot be split by {name}. {suggest(name, known)}")
        return f"{known[name].path}__day" if known[name].kind == "time" else known[name].path

    def _condition(self, condition: exp.Expr, query: MetricQuery, texts: list[str]) -> str:
        """MetricFlow reads a filter as a template, so users' texts stay out of it until it has."""
        references: list[str] = []

        def replaced(node: exp.Expr) -> exp.Expr:
            if isinstance(node, exp.Column):
                path = self._path(node.name, query)
                kind = self.dimensions(query.metrics)[node.name].kind if node.name not in GRAINS else "time"
                call = {"time": "TimeDimension", "entity": "Entity"}.get(kind, "Dimension")
                references.append(f"{{{{ {call}('{path}') }}}}")
                return exp.var(f"reference_{len(references) - 1}_")
            if node.is_string:
                texts.append(node.this)
                return exp.Literal.string(f"text_{len(texts) - 1}_")
            return node

        sql = condition.transform(replaced).sql(self.db.dialect, comments=False)
        if "{" in sql:
            raise MetricError("This condition cannot be passed to MetricFlow.")
        return re.sub(r"reference_(\d+)_", lambda found: references[int(found[1])], sql)

    def _explain(self, metrics: Sequence[str], groups: list[str], conditions: list[str]) -> str:
        request = MetricFlowQueryRequest.create(
            metric_names=metrics, group_by_names=groups, where_constraints=conditions
        )
        try:
            with _compiling:
                return indent(self._engine.explain(request).sql_statement.without_descriptions.sql, "  ")
        except Exception as error:  # MetricFlow raises many kinds, and wraps ours.
            raise MetricError(f"{' and '.join(metrics)} cannot be compiled: {_reason(error)}") from error

    def _with_sources(self, body: str, metrics: Sequence[str], grain: str, days: list[dt.date]) -> tuple[str, str]:
        ctes: dict[str, str] = {}

        def name_of(model: str) -> str:
            if model == GENERATED_SPINE:
                models = [self._models[name] for name in sorted({n for m in metrics for n in self.metrics[m].models})]
                times = [(name_of(one.name), time) for one in models for time in _times_of(one)]
                ctes[model] = dialects.spine(model, times, days, grain, self.db.dialect)
                return model
            source = self._sources[model]
            if source.problem:
                raise MetricError(source.problem)
            if source.query:
                ctes.setdefault(model, f"{source.name} AS (\n{indent(source.query, '  ')}\n)")
            return source.name

        body = re.sub(rf"\b{SCHEMA}\.(\w+)", lambda found: name_of(found[1]), body)
        keyword = "WITH RECURSIVE" if GENERATED_SPINE in ctes and self.db.dialect in ("sqlite", "mysql") else "WITH"
        return f"{keyword} {', '.join(ctes.values())}" if ctes else "", body


def _times_of(model: Any) -> list[str]:
    used = {measure.agg_time_dimension or model.defaults.agg_time_dimension for measure in model.measures}
    times = [one for one in model.dimensions if one.type.value == "time" and (one.name in used or not used)]
    return [one.expr or one.name for one in times]


def _reason(error: BaseException) -> str:
    cause: BaseException | None = error
    while cause and not isinstance(cause, MetricError):
        cause = cause.__cause__
    text = str(cause or error)
    message = re.search(r"Message:\s*(.*?)(?:\n\s*(?:Suggestions|Query Input|Issue Location):|\Z)", text, re.DOTALL)
    return " ".join((message[1] if message else text).split())[:400]


def _layers(catalog: Catalog) -> dict[Path, tuple[object, MetricLayer]]:
    """By the path of the definitions, each with the version of its files."""
    return {}


def metric_layer(path: Path, db: DataReader) -> MetricLayer:
    """Made again once the definitions or the database have changed."""
    version = [(file, file.stat().st_mtime_ns) for file in definition_files(path)]
    with _compiling:
        known = db.cached(db.catalog, _layers)
        if path not in known or known[path][0] != version:
            known[path] = version, MetricLayer(path, db)
        return known[path][1]
