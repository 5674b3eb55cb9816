"""`link` and `index`."""

import json
import math
import sys
from typing import Annotated

from typer import Argument, Option

from text2sql.cli.options import AsFormat, ConfigFile, Db, Dbt, Format, QueryLog


def link(
    question: Annotated[str, Argument(help="With -, a question a line is read, and a JSON object a line is printed.")],
    db: Db = None,
    config: ConfigFile = None,
    dbt: Dbt = None,
    query_log: QueryLog = None,
    top: Annotated[int, Option(min=1, metavar="N", help="Tables to show.")] = 10,
    output: AsFormat = Format.text,
) -> None:
    """Show the tables that a question needs and why, with no language model."""
    from text2sql import Text2SQL
    from text2sql.cli.terminal import live_status, print_json, print_table, say

    agent = Text2SQL(db, config=config, dbt=dbt, query_log=query_log)
    if question == "-":
        for line in sys.stdin.buffer:
            text = line.decode("utf-8-sig", errors="replace").strip()
            print(json.dumps(agent.link(text, top=top).to_dict() if text else {"tables": []}), flush=True)
        return
    with live_status() as listener:
        choice = agent.link(question, top=top, listener=listener)
    if output is Format.json:
        print_json(choice.to_dict())
        return
    rows = []
    for one in choice.tables:
        others = f" (and {len(one.family) - 1} like it)" if len(one.family) > 1 else ""
        rows.append((one.table.full_name + others, "; ".join(one.reasons)))
    print_table(("Table", "Why"), rows)
    for value in choice.values:
        say(f"Stored value: {value.table}.{value.column} = {value.value}", "cyan")
    for warning in choice.warnings:
        say(f"Warning: {warning}", "yellow")


def index(db: Db = None, config: ConfigFile = None, output: AsFormat = Format.text) -> None:
    """Build or update the index of a large schema, with the values of all its tables."""
    from text2sql import Text2SQL
    from text2sql.cli.terminal import live_status, print_json, say
    from text2sql.knowledge.schema.index import MIN_STORED, build_index

    view = Text2SQL(db, config=config).view
    with live_status() as listener:
        tables = len(view.catalog)
        built = build_index(view.catalog, view, listener, math.inf) if tables >= MIN_STORED else None
    updated, warnings = (dict(built.learnt.made), list(built.warnings)) if built else ({}, [])
    if output is Format.json:
        print_json({"tables": tables, "updated": updated, "warnings": warnings})
        return
    made = ", ".join(f"{count:,} {kind}" for kind, count in updated.items())
    if made:
        say(f"{tables:,} tables. Indexed {made}.")
    else:
        say(f"{tables:,} tables. {'The index is up to date' if built else 'So few need no index'}.")
    for warning in warnings:
        say(f"Warning: {warning}", "yellow")
