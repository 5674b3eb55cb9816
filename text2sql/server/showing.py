"""What the page needs of an answer beyond its own fields: formats, the chart, and what can come next."""

from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from text2sql.answer.answer import Answer, result_of
from text2sql.answer.charts import Charts, contributions
from text2sql.answer.drawing import Choice
from text2sql.answer.formats import formats_of
from text2sql.answer.shape import plotted
from text2sql.errors import ConfigError


def for_readers(answer: Answer, chosen: dict[str, Any] | None) -> dict[str, Any]:
    """`chosen` is the user's own chart. If the rows no longer suit it, the default is drawn."""
    result, sql = result_of(answer), answer.sql or ""
    charts = Charts(result, sql)
    chart = None
    with suppress(ConfigError, ValidationError):
        chart = chart_of(answer, Choice.model_validate(chosen)) if chosen else None
    sections = [
        one.to_dict() | {"formats": formats_of(one.result, one.sql or ""), "chart": contributions(one.result)}
        for one in answer.sections
    ]
    return {
        "summary": answer.summary,
        "formats": formats_of(result, sql),
        "charts": charts.fitting,
        "chart": chart or chart_of(answer, charts.default()),
        "sections": sections,
    }


def chart_of(answer: Answer, choice: Choice) -> dict[str, Any]:
    """With the positions of the columns that hold numbers. Raises ConfigError."""
    numbers = [at for at in range(len(answer.columns)) if any(plotted(row[at]) is not None for row in answer.rows)]
    spec = Charts(result_of(answer), answer.sql or "").draw(choice)
    return {"choice": choice.model_dump(), "spec": spec, "numbers": numbers}
