"""`ask` and `sql`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from text2sql.cli.options import (
    AsFormat,
    BaseUrl,
    ConfigFile,
    Db,
    Docs,
    Examples,
    Format,
    Metrics,
    ModelName,
    Out,
    PlanName,
    Today,
)

if TYPE_CHECKING:
    from text2sql import Answer


def ask(
    question: Annotated[str, Argument(help="In plain language. With - it is read from standard input.")],
    db: Db = None,
    plan: PlanName = None,
    config: ConfigFile = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
    evidence: Annotated[str, Option(metavar="TEXT", help="Facts that the question relies on.")] = "",
    today: Today = None,
    metrics: Metrics = None,
    docs: Docs = None,
    examples: Examples = None,
    out: Out = None,
    trace: Annotated[bool, Option("--trace", help="Show each step, with its prompts and replies.")] = False,
    output: AsFormat = Format.text,
) -> None:
    """Answer a question about a database."""
    from text2sql import Text2SQL
    from text2sql.cli.terminal import live_status

    question = text_of(question)
    agent = Text2SQL(
        db, model, plan=plan, config=config, base_url=base_url, metrics=metrics, docs=docs, examples=examples
    )
    with live_status() as listener:
        answer = agent.ask(question, evidence=evidence, today=today, out=out, listener=listener)
    _finish(answer, output, trace)


def sql(
    query: Annotated[str, Argument(help="One SELECT statement. With - it is read from standard input.")],
    db: Db = None,
    config: ConfigFile = None,
    out: Out = None,
    output: AsFormat = Format.text,
) -> None:
    """Run a query as it is written, read-only."""
    from text2sql import Text2SQL

    _finish(Text2SQL(db, config=config).sql(text_of(query), out=out), output, trace=False)


def text_of(argument: str) -> str:
    return sys.stdin.buffer.read().decode("utf-8-sig", errors="replace") if argument == "-" else argument


def _finish(answer: Answer, output: Format, trace: bool) -> None:
    if output is Format.json:
        from text2sql.cli.terminal import print_json

        print_json(answer.to_dict(prompts=trace))
    else:
        from text2sql.cli.answers import show_answer

        show_answer(answer, trace)
    raise Exit(0 if answer.status == "answered" else 1)
