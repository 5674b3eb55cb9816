from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from text2sql import Attempt, Node, NodeSettings, State
from text2sql.awel.threads import in_thread
from text2sql.dates.calendar import DateRange
from text2sql.dates.reader import read_dates
from text2sql.language.english.dates import BEFORE_A_PHRASE
from text2sql.llm.model import Message
from text2sql.metrics.search import rank_metrics
from text2sql.metrics.terms import MetricError, MetricQuery
from text2sql.sql.bind import binds

if TYPE_CHECKING:
    from text2sql.metrics.layer import MetricLayer
    from text2sql.metrics.matching import Match

FEW_VALUES = 8
AGAIN = "Write it again."
MAX_DEFINITIONS = 3


class SearchMetrics(Node):
    """Finds the metrics in the question, and prepares their compiled query for `generate_sql`."""

    class Settings(NodeSettings):
        path: Path | None = Field(None, description="A file or folder of metric definitions.")
        top_n: int = Field(25, ge=1, description="Metrics to show a model, if there are more.")

    template = "search_metrics.j2"
    template_variables = ("table", "metrics", "dimensions", "match", "ranges", "definitions", "undated_question")

    async def map(self, state: State) -> State:
        if self.settings.path is None or state.prepared:
            self.report("a verified example answers" if state.prepared else "no metrics are configured")
            return state
        # MetricFlow takes a second to import, which a plan without metrics should not pay.
        from text2sql.metrics.layer import metric_layer
        from text2sql.metrics.matching import match_question

        task, calendar = state.task, self.settings_of("date_parser")
        layer = await in_thread(metric_layer, self.settings.path, self.db)
        if (whole := task.in_full) != task.question and task.history[-1].metrics:
            alone = state.replace(task=task.replace(question=whole, history=()))
            return (await self.map(alone)).replace(task=task)
        if whole != task.question:
            self.report("the question builds on a query that is no metric")
            return state
        found = read_dates(task.question, task.today, calendar)
        match = await in_thread(match_question, task.question, found.ranges, layer)
        # MetricFlow's weeks start on Monday.
        is_compilable = not found.unread and ("week" not in match.groups or calendar.week_start == "monday")
        try:
            if match.query and is_compilable and not task.evidence:
                sql = await in_thread(layer.compile, match.query, task.today)
                self.report(f"compiled {', '.join(match.metrics)}, with no model")
                return self._prepared(state, sql, match.query.metrics, found.ranges)
            state, embedder = await self.embedder(state)
            ranked, likely = await in_thread(rank_metrics, task.question, layer.metrics, match.metrics, embedder)
            if not likely:
                self.report("no metric fits")
                return state
            if not match.metrics:
                match = await in_thread(match_question, task.question, found.ranges, layer, likely)
            match.metrics = likely
            if is_compilable and (after := await self._choose(state, layer, match, ranked, found.ranges)):
                return after
            self.report(f"gave the definitions of {', '.join(likely)} to the next step")
        except MetricError as error:
            self.report(str(error))
            state = state.with_warning(
                f"A model wrote the query, since the metric could not be compiled for it. {error}"
            )
        for name, sql in (await in_thread(_definitions, layer, match, state)).items():
            # A small model copies a compiled definition until it runs out of tokens.
            definition = f", and is defined as:\n{sql}" if self.model.profile.reads_long_queries else "."
            state = state.with_note(
                f"The metric {name} means: {layer.metrics[name].description.rstrip('.')}{definition}"
            )
        return state

    async def _choose(
        self, state: State, layer: MetricLayer, match: Match, ranked: list[str], ranges: list[DateRange]
    ) -> State | None:
        from text2sql.metrics.virtual import expand, table_name

        shown = [metric for name, metric in layer.metrics.items() if name in ranked[: self.settings.top_n]]
        question = " ".join(state.task.question.split())
        if match.dates:
            question = re.sub(BEFORE_A_PHRASE + re.escape(match.dates.text), "", question, count=1)
        variables: dict[str, Any] = {
            "table": table_name(layer),
            "metrics": shown,
            "dimensions": await in_thread(_dimensions, layer, [metric.name for metric in shown]),
            "definitions": await in_thread(_definitions, layer, match, state),
            "match": match if self.db.options.share_values else replace(match, values={}),
            "ranges": ranges,
            "undated_question": question,
        }
        history: list[Message] = []
        while attempt := self.attempt_from(
            reply := await self.ask(state, wants_sql=True, history=history, **variables)
        ):
            try:
                expanded = await in_thread(
                    expand, attempt.sql, layer, match, state.task.today, not self.model.profile.keeps_given_dates
                )
            except MetricError as error:
                if history:
                    raise
                history = [reply.as_message(), Message(role="user", content=f"{error} {AGAIN}")]
                continue
            if expanded:
                self.report(f"the model chose: {attempt.sql}")
                return self._prepared(state, *expanded, ranges)
            if self.model.profile.follows_rules and binds(attempt.sql, self.db.known_catalog):
                self.report("the model wrote SQL on the tables")
                return self._prepared(state, attempt.sql, (), ranges)
            break
        return None

    def _prepared(self, state: State, sql: str, metrics: tuple[str, ...], ranges: list[DateRange]) -> State:
        attempt = Attempt(sql=sql, origin=self.name, metrics=metrics, is_trusted=bool(metrics))
        return state.replace(prepared=attempt, dates=tuple(ranges))


def _dimensions(layer: MetricLayer, metrics: list[str]) -> list[tuple[Any, tuple[str, ...]]]:
    found = {
        name: one for metric in metrics for name, one in layer.dimensions([metric]).items() if one.kind == "categorical"
    }
    most = FEW_VALUES if layer.db.options.share_values else 0
    return [(one, values if len(values := layer.values(one)) <= most else ()) for _, one in sorted(found.items())]


def _definitions(layer: MetricLayer, match: Match, state: State) -> dict[str, str]:
    definitions = {}
    for name in match.metrics[:MAX_DEFINITIONS]:
        try:
            definitions[name] = layer.compile(MetricQuery((name,), ("day",)), state.task.today)
        except MetricError:
            continue
    return definitions
