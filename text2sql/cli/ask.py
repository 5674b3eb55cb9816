"""`ask`, `chat` and `sql`."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from text2sql.cli.options import (
    AsFormat,
    BaseUrl,
    Broker,
    ConfigFile,
    Db,
    Dbt,
    Docs,
    Examples,
    Format,
    Metrics,
    ModelName,
    Out,
    PlanName,
    QueryLog,
    RunnerName,
    Today,
    Trace,
    UserName,
)
from text2sql.errors import ConfigError

if TYPE_CHECKING:
    from text2sql import Answer

MAX_INPUT = 2**23
"""More than any question or query may have, so that their own limits speak."""


def ask(
    question: Annotated[str, Argument(help="In plain language. With - it is read from standard input.")],
    db: Db = None,
    plan: PlanName = None,
    config: ConfigFile = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
    evidence: Annotated[str, Option(metavar="TEXT", help="Facts that the question relies on.")] = "",
    today: Today = None,
    follows: Annotated[str | None, Option(metavar="RUN_ID", help="The answer that this question may build on.")] = None,
    metrics: Metrics = None,
    docs: Docs = None,
    examples: Examples = None,
    dbt: Dbt = None,
    query_log: QueryLog = None,
    out: Out = None,
    chart: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the rows: .svg, .png, .pdf, .html or .json.")
    ] = None,
    trace: Trace = False,
    runner: RunnerName = None,
    broker: Broker = None,
    user: UserName = None,
    output: AsFormat = Format.text,
) -> None:
    """Answer a question about a database."""
    from text2sql import Text2SQL
    from text2sql.answer.images import check_chart_path
    from text2sql.cli.terminal import live_status
    from text2sql.config.file import find_config
    from text2sql.llm.local.model import LocalModel
    from text2sql.workers.choice import choose_runner

    LocalModel.outlives_process = True
    question = text_of(question)
    if chart:
        check_chart_path(chart)
    elsewhere = runner and choose_runner(runner, find_config(config), broker)
    agent = Text2SQL(
        db,
        model,
        plan=plan,
        config=config,
        base_url=base_url,
        metrics=metrics,
        docs=docs,
        examples=examples,
        runner=elsewhere,
        dbt=dbt,
        query_log=query_log,
        user=user,
    )
    earlier = agent.saved_answer(follows) if follows else None
    with live_status() as listener:
        answer = agent.ask(question, evidence=evidence, today=today, out=out, listener=listener, follows=earlier)
    finish(_with_chart(answer, chart) if chart and answer.columns else answer, output, trace)


def chat(
    db: Db = None,
    plan: PlanName = None,
    config: ConfigFile = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
    today: Today = None,
    metrics: Metrics = None,
    docs: Docs = None,
    examples: Examples = None,
    dbt: Dbt = None,
    query_log: QueryLog = None,
) -> None:
    """Ask questions that build on each other."""
    from text2sql.cli.chat import Chat
    from text2sql.config.setup import Setup

    Chat(Setup(db, model, plan, config, base_url, metrics, docs, examples, dbt, query_log), today).run()


def sql(
    query: Annotated[str, Argument(help="One SELECT statement. With - it is read from standard input.")],
    db: Db = None,
    config: ConfigFile = None,
    out: Out = None,
    user: UserName = None,
    output: AsFormat = Format.text,
) -> None:
    """Run a query as it is written, read-only."""
    from text2sql import Text2SQL

    finish(Text2SQL(db, config=config, user=user).sql(text_of(query), out=out), output, trace=False)


def text_of(argument: str) -> str:
    return sys.stdin.buffer.read(MAX_INPUT).decode("utf-8-sig", errors="replace") if argument == "-" else argument


def _with_chart(answer: Answer, path: Path) -> Answer:
    from text2sql.answer.images import write_chart
    from text2sql.base.files import user_path

    try:
        problem = write_chart(user_path(path), answer.chart())
    except (ConfigError, OSError) as error:
        return replace(answer, warnings=[*answer.warnings, f"{path} was not written. {error}"])
    return replace(answer, files=[*answer.files, path], warnings=[*answer.warnings, *filter(None, [problem])])


def finish(answer: Answer, output: Format, trace: bool) -> None:
    if output is Format.json:
        from text2sql.cli.terminal import print_json

        print_json(answer.to_dict(prompts=trace))
    else:
        from text2sql.cli.answers import show_answer
        from text2sql.cli.terminal import say

        show_answer(answer, trace, names_run=True)
        if answer.clarify:
            say(f"To take another: text2sql runs choose {answer.run_id} N. With --keep, nobody is asked again.", "cyan")
    raise Exit(0 if answer.status == "answered" else 1)
