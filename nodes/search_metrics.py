from typing import Any

from pydantic import Field

from text2sql.node import (
    Attempt,
    Compiled,
    DateRange,
    Match,
    Message,
    MetricError,
    Metrics,
    MetricSettings,
    Node,
    NodeSettings,
    RunContext,
    State,
    binds,
    in_thread,
)

AGAIN = "Write it again."
MAX_DEFINITIONS = 3


class SearchMetrics(Node):
    """Finds the metrics in the question, and prepares their compiled query for `generate_sql`."""

    class Settings(MetricSettings, NodeSettings):
        top_n: int = Field(25, ge=1, description="Metrics to show a model, if there are more.")
        only_named: bool = Field(
            False, description="Offer a model the metrics only if the question has a word for one that names no table."
        )

    template = "search_metrics.j2"
    template_variables = ("table", "metrics", "dimensions", "match", "ranges", "definitions", "undated_question")

    async def run(self, state: State, context: RunContext) -> State:
        if state.prepared or not context.view.has_metrics:
            context.report("a query is ready" if state.prepared else "no metrics are configured")
            return state
        if not state.task.stands_alone:
            context.report("the question was not restated, and may build on an earlier one")
            return state
        if self.settings.only_named and not await in_thread(context.view.may_name_a_metric, state.task.question):
            context.report("the question names no metric")
            return state
        return await self._search(state, context, await in_thread(context.view.metrics))

    async def _search(self, state: State, context: RunContext, metrics: Metrics) -> State:
        """Tries the rules, then the model. Failing both, it leaves the likely metrics' definitions as notes."""
        task, view = state.task, context.view
        match, dates = await in_thread(metrics.match, task.question, task.today)
        # MetricFlow's weeks start on Monday.
        has_our_weeks = "week" not in match.groups or view.calendar.week_start == "monday"
        try:
            if match.query and has_our_weeks and not dates.unread and not task.evidence:
                sql = await in_thread(metrics.compile, match.query, task.today)
                context.report(f"compiled {', '.join(match.metrics)}, with no model")
                return await self._prepare(state, metrics, Compiled(sql, (match.query,)), dates.ranges)
            if self.settings.only_named and not metrics.names_one(task.question, match):
                context.report("the question names no metric")
                return state
            state, embedder = (state, None) if self.settings.only_named else await context.load_embedder(state)
            ranked, likely = await in_thread(metrics.rank, task.question, match.metrics, embedder)
            if not likely:
                context.report("no metric fits")
                return state
            if not match.metrics:
                match, dates = await in_thread(metrics.match, task.question, task.today, likely)
            match.metrics = likely
            if has_our_weeks and not dates.unread:
                chosen = await self._let_model_choose(state, context, metrics, match, dates.ranges, ranked)
                if chosen and (ready := await self._if_it_serves(state, context, metrics, chosen, dates.ranges)):
                    return ready
            context.report(f"gave the definitions of {', '.join(likely)} to the next step")
        except MetricError as error:
            context.report(str(error))
            state = state.with_warning(
                f"A model wrote the query, since the metric could not be compiled for it. {error}"
            )
        return await context.with_definitions(state, match.metrics[:MAX_DEFINITIONS])

    async def _let_model_choose(
        self,
        state: State,
        context: RunContext,
        metrics: Metrics,
        match: Match,
        ranges: list[DateRange],
        ranked: list[str],
    ) -> Compiled | None:
        """A query and the metrics in it. The model may correct one mistake. Raises MetricError."""
        task, profile = state.task, context.profile
        shown = [metric for name, metric in metrics.by_name.items() if name in ranked[: self.settings.top_n]]
        variables: dict[str, Any] = {
            "table": metrics.table,
            "metrics": shown,
            "dimensions": await in_thread(metrics.dimensions, [metric.name for metric in shown]),
            "definitions": await in_thread(metrics.definitions, match.metrics[:MAX_DEFINITIONS], task.today),
            "match": match,
            "ranges": ranges,
            "undated_question": match.without_dates(task.question),
        }
        if not profile.ignores_distractions:  # It would put a metric's definition into the query once more.
            state = state.replace(passages=tuple(one for one in state.passages if not metrics.defines(one.text)))
        history: list[Message] = []
        while True:
            reply = await context.call_model(state, wants_sql=True, history=history, **variables)
            if not (attempt := context.attempt_from(reply)):
                return None
            try:
                is_undated = not profile.keeps_given_dates
                expanded = await in_thread(metrics.expand, attempt.sql, match, task.today, is_undated)
                if expanded and not profile.reads_long_queries:  # So it could not correct the compiled query.
                    await in_thread(metrics.check, expanded)
                break
            except MetricError as error:
                if history:
                    raise
                history = [reply.as_message(), Message(role="user", content=f"{error} {AGAIN}")]
        if expanded:
            context.report(f"the model chose: {attempt.sql}")
            return expanded._replace(sureness=attempt.sureness)
        # Only the prompt that states rules shows the real tables.
        if profile.follows_rules and binds(attempt.sql, context.view.known_catalog):
            context.report("the model wrote SQL on the tables")
            return Compiled(attempt.sql)
        return None

    async def _if_it_serves(
        self, state: State, context: RunContext, metrics: Metrics, chosen: Compiled, ranges: list[DateRange]
    ) -> State | None:
        """With `only_named`, a query that finds nothing leaves the question to the tables."""
        state = await self._prepare(state, metrics, chosen, ranges)
        if not (self.settings.only_named and state.prepared):
            return state
        attempt = await context.execute(state.prepared)
        return state.replace(prepared=attempt) if attempt.result and attempt.result.rows else None

    async def _prepare(self, state: State, metrics: Metrics, compiled: Compiled, ranges: list[DateRange]) -> State:
        attempt = Attempt(
            sql=compiled.sql,
            origin=self.name,
            metrics=compiled.metrics,
            is_trusted=bool(compiled.metrics),
            sureness=compiled.sureness,
            explanation=await in_thread(metrics.explain, compiled),
        )
        caveats = await in_thread(metrics.caveats, compiled.queries)
        return state.replace(prepared=attempt, dates=tuple(ranges)).with_warning(*caveats)
