"""The metrics of one database: what can be asked for, and the SQL for it."""

import datetime as dt
import logging
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from textwrap import indent
from typing import Any, cast

from metricflow.engine.metricflow_engine import ENTITY_WITH_ANY_PROPERTIES, MetricFlowEngine, MetricFlowQueryRequest
from metricflow_semantic_interfaces.references import MetricReference
from metricflow_semantics.model.semantic_manifest_lookup import SemanticManifestLookup
from metricflow_semantics.model.semantics.element_filter import GroupByItemSetFilter
from sqlglot import exp

from text2sql.base.files import stamp
from text2sql.dates.calendar import DAY, DateRange
from text2sql.db.reader import DataReader
from text2sql.errors import ConfigError, QueryError, suggest
from text2sql.metrics import dialects
from text2sql.metrics.coverage import Coverage
from text2sql.metrics.datus import modernize
from text2sql.metrics.dimensions import name_dimensions
from text2sql.metrics.files import definition_files, read_definitions
from text2sql.metrics.gaps import Gaps
from text2sql.metrics.hiding import HIDDEN, mark_hidden, usable
from text2sql.metrics.kinds import describe_metrics
from text2sql.metrics.manifest import GENERATED_SPINE, SCHEMA, build_manifest
from text2sql.metrics.mysql import without_full_joins
from text2sql.metrics.project import Project
from text2sql.metrics.terms import GRAINS, Dimension, MetricError, MetricQuery
from text2sql.metrics.times import UnreadableTime, local_time
from text2sql.sql.catalog import Catalog
from text2sql.sql.describe import quote

MAX_VALUES = 5000
SECONDS_A_DIMENSION = 2.0

for _name in ("metricflow", "metricflow_semantics", "metricflow_semantic_interfaces"):
    logging.getLogger(_name).addHandler(logging.NullHandler())  # What matters of it is raised, too.

# MetricFlow numbers its aliases with a counter that all engines share.
_compiling = threading.RLock()


class MetricLayer:
    def __init__(self, path: Path, db: DataReader, timezone: str | None = None) -> None:
        """Raises ConfigError, with file and line, for a broken definition."""
        self.db = db
        self._gaps = Gaps()
        found, project = read_definitions(path), Project(path)
        project.apply(found, self._gaps)
        modernize(found, db.dialect)
        manifest = build_manifest(found, db.catalog, project)
        self._hidden = mark_hidden(manifest, db, self._gaps)
        self._sources = manifest.sources
        self._labels = manifest.labels
        self._models = {model.name: model for model in manifest.content.semantic_models}
        for model in self._models.values():
            self._make_times_local(model, timezone)
        self.metrics = usable(describe_metrics(manifest.content), manifest, self._hidden)
        self.coverage = Coverage(db, self._sources)
        try:
            with _compiling:
                client = cast(Any, dialects.client_for(db.dialect))
                self._lookup = SemanticManifestLookup(manifest.content)
                self._engine = MetricFlowEngine(self._lookup, client)
        except Exception as error:
            raise ConfigError(f"{path}: MetricFlow cannot use these definitions: {_reason(error)}") from error
        self._dimensions: dict[frozenset[str], dict[str, Dimension]] = {}
        self._values: dict[tuple[str, str], tuple[str, ...]] = {}

    def _make_times_local(self, model: Any, timezone: str | None) -> None:
        source = self._sources[model.name]
        for time in model.dimensions:
            written = time.expr or time.name
            if time.type.value != "time" or source.problem or self._gaps.problem_in(f"{written} {source.query}"):
                continue
            try:
                local = local_time(written, source, self.db, timezone)
            except UnreadableTime as error:
                advice = "Give the dimension an `expr` that makes a date of it."
                local = self._gaps.mark(f"The times in {model.name}.{time.name} are {error}. {advice}")
            if local != written:
                time.expr = local

    def dimensions(self, metrics: Sequence[str]) -> dict[str, Dimension]:
        """Those that all of `metrics` have."""
        if (key := frozenset(metrics)) not in self._dimensions:
            with _compiling:
                dimensions = self._engine.simple_dimensions_for_metrics(list(metrics))
                entities = self._lookup.metric_lookup.get_common_group_by_items(
                    metric_references=tuple(map(MetricReference, metrics)),
                    set_filter=GroupByItemSetFilter.create(any_properties_allowlist=ENTITY_WITH_ANY_PROPERTIES),
                ).annotated_specs
            entities = tuple(one for one in entities if one.element_type.name == "ENTITY")
            named = name_dimensions(dimensions, entities, self._labels, {*GRAINS, *self.metrics})
            self._dimensions[key] = {name: one for name, one in named.items() if not self._is_hidden(one)}
        return self._dimensions[key]

    def _is_hidden(self, dimension: Dimension) -> bool:
        source = self._sources.get(dimension.model)
        return self._hidden in dimension.expression or (source is not None and source.problem == HIDDEN)

    def values(self, dimension: Dimension) -> tuple[str, ...]:
        """Its stored texts, within a bound on rows and time."""
        if dimension.kind != "categorical":
            return ()
        if (key := (dimension.model, dimension.expression)) not in self._values:
            source = self._sources[dimension.model]
            try:
                sql = f"SELECT DISTINCT {dimension.expression} FROM {source.sql}"
                self._gaps.check(sql)
                rows = self.db.query(sql, MAX_VALUES, SECONDS_A_DIMENSION).rows
            except (QueryError, MetricError):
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
            if any(column.name in GRAINS for one in query.filters for column in one.find_all(exp.Column)):
                raise MetricError("A running total needs a grain, or plain bounds such as day <= '2025-03-31'.")
            day = min(dates.end - DAY, today) if dates and dates.end else today  # A running total stands at one day.
            dates, unshown = DateRange(text="", start=day, end=day + DAY), ["metric_time__day"]
        unshown += [self._path(name, query) for name in query.keys]
        texts: list[str] = []
        conditions = [self._condition(one, query, texts) for one in query.filters]
        conditions += [dates.condition("{{ TimeDimension('metric_time', 'day') }}")] if dates else []
        body = self._explain(query.metrics, [*groups.values(), *unshown], conditions)
        grain = next((name for name in reversed(GRAINS) if name in groups), "day")
        days = [day for day in (dates.start, dates.end and min(dates.end - DAY, today)) if day] if dates else []
        ctes, body = self._with_sources(
            without_full_joins(body) if dialect == "mysql" else body, query.metrics, grain, days
        )
        self._gaps.check(f"{ctes} {body}")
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
                references.append(_reference(call, path))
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


def _reference(call: str, path: str) -> str:
    """In a filter, MetricFlow takes one entity in the name, and those before it as `entity_path`."""
    parts = path.split("__")
    own = {"Entity": 1, "Dimension": 2, "TimeDimension": 3}[call]
    entity_path = f", entity_path={parts[:-own]}" if parts[:-own] else ""
    return f"{{{{ {call}('{'__'.join(parts[-own:])}'{entity_path}) }}}}"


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
    text = message[1] if message else text
    if "Traceback" in text:  # MetricFlow quotes it whole. The last line that names an error has the cause.
        causes = re.findall(r"^\s*[\w.]+(?:Error|Exception): (.+)", text, re.MULTILINE)
        text = causes[-1] if causes else text.partition("Traceback")[0]
    return " ".join(text.split())[:400]


def _layers(catalog: Catalog) -> dict[tuple[Path, str | None], tuple[object, MetricLayer]]:
    """By the path of the definitions and the time zone, each with the version of its files."""
    return {}


def metric_layer(path: Path, db: DataReader, timezone: str | None) -> MetricLayer:
    """Made again once the definitions or the database have changed."""
    version = [(file, stamp(file)) for file in definition_files(path)], Project(path).version()
    key = path, timezone
    with _compiling:
        known = db.cached(db.catalog, _layers)
        if key not in known or known[key][0] != version:
            known[key] = version, MetricLayer(path, db, timezone)
        return known[key][1]
