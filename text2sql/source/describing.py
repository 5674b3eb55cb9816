"""Has a model draft descriptions of the tables and columns that have none."""

from collections.abc import Sequence

from text2sql.base.events import Event, Listener
from text2sql.errors import ModelError
from text2sql.llm.model import Message, Model, Request
from text2sql.source.view import View
from text2sql.sql.catalog import Table
from text2sql.sql.describe import describe
from text2sql.sql.extract import json_objects, without_thoughts

MAX_TABLES = 50
MAX_LENGTH = 300
REQUEST = """{table}

Describe this table and each of its columns in one short sentence, for an analyst who is new to it. Say only what the \
names and comments support, and leave out a column that you cannot explain. Reply with JSON alone:
{{"description": "...", "columns": {{"NAME": "..."}}}}"""


async def draft_descriptions(
    view: View, tables: Sequence[Table], model: Model, listener: Listener
) -> tuple[dict[str, str], list[str]]:
    """By the full name of a table or a column, with any warnings. It takes a call a table, the most used first."""
    wanted = [table for table in tables if not (table.comment and all(column.comment for column in table.columns))]
    wanted.sort(key=lambda table: -table.standing)
    warnings = [f"Only {MAX_TABLES} of {len(wanted)} tables were described."] if len(wanted) > MAX_TABLES else []
    found: dict[str, str] = {}
    await model.prepare(listener)
    for number, table in enumerate(wanted[:MAX_TABLES]):
        listener(Event("progress", "Drafting descriptions", number, min(len(wanted), MAX_TABLES)))
        prompt = REQUEST.format(table=describe(view.for_prompt(table), view.known_catalog))
        try:
            reply = await model.complete(Request(messages=(Message(role="user", content=prompt),)), listener)
        except ModelError as error:
            return found, [*warnings, f"The drafts end before {table.full_name}. {error}"]
        if not (own := _descriptions_in(reply.text, table)):
            warnings.append(f"The model's reply about {table.full_name} held no descriptions.")
        found |= own
    return found, warnings


def _descriptions_in(reply: str, table: Table) -> dict[str, str]:
    data = next((one for one in json_objects(without_thoughts(reply)) if {"description", "columns"} & one.keys()), {})
    said = {table.full_name: data.get("description")}
    if isinstance(columns := data.get("columns"), dict):
        said |= {f"{table.full_name}.{own.name}": text for name, text in columns.items() if (own := table.column(name))}
    return {name: text.strip()[:MAX_LENGTH] for name, text in said.items() if isinstance(text, str) and text.strip()}
