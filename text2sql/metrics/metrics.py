"""All that the rest of the product does with a data source's metrics. Each method may block."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlglot import exp

from text2sql.dates.calendar import Calendar
from text2sql.dates.reader import FoundDates, read_dates
from text2sql.db.reader import DataReader
from text2sql.errors import DatabaseUnavailable, QueryError
from text2sql.knowledge.embeddings import Embedder
from text2sql.language.detection import has_rules
from text2sql.language.words import terms
from text2sql.metrics import virtual
from text2sql.metrics.explaining import explain_compiled
from text2sql.metrics.matching import match_question, without_stored_names
from text2sql.metrics.search import rank_metrics
from text2sql.metrics.terms import Compiled, DimensionValues, Match, Metric, MetricError, MetricQuery
from text2sql.sql.clauses import filters
from text2sql.sql.parse import parse_query

FEW_VALUES = 8


class Metrics:
    def __init__(self, path: Path, db: DataReader, calendar: Calendar) -> None:
        # MetricFlow takes a second to import, which a plan without metrics should not pay.
        from text2sql.metrics.layer import metric_layer

        self._layer = metric_layer(path, db, calendar.timezone)
        self._calendar = calendar
        self.by_name: Mapping[str, Metric] = self._layer.metrics
        self.table = virtual.table_name(self._layer)
        """The virtual table on which a model writes its query."""

    def match(self, question: str, today: dt.date, likely: Sequence[str] = ()) -> tuple[Match, FoundDates]:
        """What the question names, and its dates. A year in a stored value, as in "Office 2021", is no date.

        `likely` are the metrics whose dimensions to look for, if the question names none.
        """
        dates = read_dates(question, today, self._calendar)
        match = match_question(question, dates.ranges, self._layer, likely)
        if dates.ranges or dates.unread:
            blanked = without_stored_names(question, dates, self._layer, match.metrics or likely)
            if blanked != " ".join(question.split()):
                dates = read_dates(blanked, today, self._calendar)
                match = match_question(question, dates.ranges, self._layer, likely, blanked)
        if match.query is None and not has_rules(question):  # Its other words may change what a date means.
            return replace(match, dates=None, partial_dates=None), FoundDates()
        return match, dates

    def rank(self, question: str, named: Sequence[str], embedder: Embedder | None) -> tuple[list[str], list[str]]:
        """All metrics, best first, and those that are likely meant."""
        return rank_metrics(question, self.by_name, named, embedder)

    def names_one(self, question: str, match: Match) -> bool:
        """ "Revenue" does. "Orders" and "refunds" need not mean a metric where tables have those names."""
        asked = set(terms(question))
        of_tables = {term for table in self._layer.db.catalog for term in terms(table.name)}
        phrases = (set(terms(phrase)) for name in match.metrics for phrase in self.by_name[name].phrases)
        return any(own <= asked and own - of_tables for own in phrases)

    def defines(self, entry: str) -> bool:
        """Whether an entry of a glossary is about a metric."""
        term = terms(entry.partition(":")[0])
        return any(terms(phrase) == term for metric in self.by_name.values() for phrase in metric.phrases)

    def check(self, compiled: Compiled) -> None:
        """Raises MetricError unless the engine takes the query."""
        try:
            self._layer.db.prepare(compiled.sql)
        except DatabaseUnavailable:
            raise
        except QueryError as error:
            raise MetricError(f"The query fails: {str(error).splitlines()[0][:200]}.") from error

    def dimensions(self, metrics: Sequence[str]) -> list[DimensionValues]:
        """The categorical dimensions of any of these metrics, each with its values if they are few."""
        found = {name: one for metric in metrics for name, one in self._layer.dimensions([metric]).items()}
        listed = []
        for _, dimension in sorted(found.items()):
            if dimension.kind == "categorical":
                values = self._layer.values(dimension)
                listed.append(DimensionValues(dimension, values if len(values) <= FEW_VALUES else ()))
        return listed

    def compile(self, query: MetricQuery, today: dt.date) -> str:
        """Raises MetricError."""
        return self._layer.compile(query, today)

    def explain(self, compiled: Compiled) -> str:
        return explain_compiled(compiled, self.by_name, self._layer.db.catalog) if compiled.queries else ""

    def caveats(self, queries: Sequence[MetricQuery]) -> list[str]:
        """Which date a metric goes by, where that is not plain, and that a range lies outside the data."""
        pairs = [(query, self.by_name[name]) for query in queries for name in query.metrics]
        return list(dict.fromkeys(one for pair in pairs for one in self._layer.coverage.caveats(*pair)))

    def definitions(self, metrics: Sequence[str], today: dt.date) -> dict[str, str]:
        """The query for each metric by day. One that cannot be compiled is left out."""
        found = {}
        for name in metrics:
            try:
                found[name] = self.compile(MetricQuery((name,), ("day",)), today)
            except MetricError:
                continue
        return found

    def expand(self, sql: str, match: Match, today: dt.date, is_undated: bool) -> Compiled | None:
        """From a query on `table` to real SQL and the metrics in it. None if it reads other tables alone."""
        return virtual.expand(sql, self._layer, match, today, is_undated)

    def describe(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "description": metric.description, "dimensions": sorted(self._layer.dimensions([name]))}
            for name, metric in self.by_name.items()
        ]

    def compile_named(
        self,
        metrics: Sequence[str],
        group_by: Sequence[str],
        where: str,
        dates: str,
        today: dt.date,
        calendar: Calendar,
    ) -> str:
        """For a caller that names the parts, in place of asking a question. Raises MetricError."""
        found = read_dates(dates, today, calendar)
        if dates.strip() and (len(found.ranges) != 1 or found.unread):
            raise MetricError(f"'{dates}' is not one range of dates. Write it as 'from 2025-01-01 to 2025-03-31'.")
        tree = parse_query(f"SELECT 1 WHERE {where}" if where.strip() else "SELECT 1", self._layer.db.dialect)
        clauses = {key for key, part in tree.args.items() if part} if tree else set()
        if not isinstance(tree, exp.Select) or clauses - {"expressions", "where"}:
            raise MetricError(f"'{where}' is not an SQL condition, such as region = 'North'.")
        query = MetricQuery(tuple(metrics), tuple(group_by), tuple(filters(tree)), next(iter(found.ranges), None))
        return self.compile(query, today)
