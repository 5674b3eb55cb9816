"""A user's change to an answer's chart."""

from typing import Any

from text2sql.answer.answer import Answer, result_of
from text2sql.answer.chart_wishes import choice_in, read_wish, request_for
from text2sql.answer.charts import Charts
from text2sql.answer.drawing import Choice
from text2sql.api import Text2SQL
from text2sql.errors import ConfigError
from text2sql.run.request import RunRequest, new_task
from text2sql.server.bodies import ChartBody
from text2sql.server.showing import chart_of
from text2sql.store.records import SavedRun

WHAT_WORDS_CAN_DO = "Only its kind, axes and series can change. To sort, filter or add up the rows, ask a follow-up."


async def chart_for(body: ChartBody, saved: SavedRun, answer: Answer, agent: Text2SQL) -> dict[str, Any]:
    """Raises ConfigError or ModelError."""
    result, sql = result_of(answer), answer.sql or ""
    charts = Charts(result, sql)
    choice = body.choice or (charts.of_kind(body.kind) if body.kind else None)
    if choice:
        return chart_of(answer, choice)
    if not body.words.strip():
        raise ConfigError("Give a `choice`, a `kind` or `words`.")
    current = Choice.model_validate(saved.chart) if saved.chart else charts.default()
    choice = read_wish(body.words, result, sql, current)
    if choice is None:
        session = agent.session(RunRequest(task=new_task(body.words, "", agent.view.calendar.today())))
        request = request_for(body.words, result, sql, current, agent.view.shares_values)
        if (choice := choice_in(await session.call_model(request, "chart"))) == current:
            raise ConfigError(f"The chart stays as it is. {WHAT_WORDS_CAN_DO}")
    try:
        return chart_of(answer, choice)
    except ConfigError as error:
        raise ConfigError(f"{error} {WHAT_WORDS_CAN_DO}") from None
