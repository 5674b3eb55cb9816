"""The tools with which a model explores a database, and the two ways in which it calls them."""

import json
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from text2sql.awel.threads import in_thread
from text2sql.db.database import Database
from text2sql.errors import suggest
from text2sql.knowledge.values import value_index
from text2sql.llm.model import ToolCall
from text2sql.run.state import Attempt
from text2sql.sql.describe import describe, literal
from text2sql.sql.extract import json_objects, without_thoughts
from text2sql.words import terms

ACTION = re.compile(r"^[\s*`]*ACTION[\s*]*:[\s*`]*(?P<name>\w+)[ \t*`:]*(?P<argument>.*)", re.I | re.M | re.S)
MAX_TABLES = 200
MAX_OUTPUT = 12_000


@dataclass(frozen=True)
class Tool:
    name: str
    parameter: str
    description: str
    function: Callable[[str], Awaitable[str]]
    is_optional: bool = False

    @property
    def definition(self) -> dict[str, Any]:
        required = [] if self.is_optional else [self.parameter]
        parameters = {"type": "object", "properties": {self.parameter: {"type": "string"}}, "required": required}
        function = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}


def database_tools(db: Database, execute: Callable[[Attempt], Awaitable[Attempt]], origin: str) -> list[Tool]:
    async def list_tables(words: str) -> str:
        wanted = set(terms(words))
        names = sorted((table.full_name for table in db.catalog), key=lambda name: -len(wanted & set(terms(name))))
        more = f", and {len(names) - MAX_TABLES} more; give words to find them" if len(names) > MAX_TABLES else ""
        return ", ".join(names[:MAX_TABLES]) + more

    async def describe_table(name: str) -> str:
        catalog = db.catalog
        table = catalog.table(name) or catalog.table(re.sub(r"[\"'`\[\];]", "", name))
        if table is None:
            return f"There is no table {name}. {suggest(name, (table.full_name for table in catalog))}"
        return describe(table, catalog)

    async def search_values(text: str) -> str:
        found = await in_thread(lambda: value_index(db).search(text, 15, loose=True))
        return (
            "\n".join(f"{one.table}.{one.column} = {literal(one.value)}" for one in found)
            or "No stored value is alike."
        )

    async def run_query(sql: str) -> str:
        attempt = await execute(Attempt(sql=sql.strip().rstrip(";"), origin=origin))
        return observation(attempt if db.options.share_values else attempt.without_values())

    tools = [
        Tool("list_tables", "words", "Lists the tables, those with these words first.", list_tables, is_optional=True),
        Tool("describe_table", "table", "Shows a table's columns, keys and comments.", describe_table),
        Tool("search_values", "text", "Finds stored values like this text, and their columns.", search_values),
        Tool("run_query", "sql", "Runs a SELECT and shows its first rows.", run_query),
    ]
    return [tool for tool in tools if db.options.share_values or tool.name != "search_values"]


def observation(attempt: Attempt) -> str:
    outcome = attempt.result.preview() if attempt.result else f"Error: {attempt.error}"
    mended = [f"The query was mended, and run as: {attempt.sql}"] * bool(attempt.repairs)
    return "\n".join([*mended, outcome, *(f"Problem: {finding.message}" for finding in attempt.findings)])


async def use(call: ToolCall, tools: Sequence[Tool]) -> str:
    """The tool's output. A wrong call gets its mistake back, for the model to mend."""
    tool = next((tool for tool in tools if tool.name == call.name), None)
    if tool is None:
        return f"There is no tool {call.name}. {suggest(call.name, (tool.name for tool in tools))}"
    try:
        arguments = json.loads(call.arguments)
    except ValueError:
        return "The arguments are not valid JSON."
    if isinstance(arguments, dict):  # Each tool has one parameter, so its name need not be right.
        arguments = arguments.get(tool.parameter, next(iter(arguments.values()), ""))
    if not (arguments or tool.is_optional):
        return f"{tool.name} needs `{tool.parameter}`."
    output = await tool.function(str(arguments or ""))
    return output if len(output) <= MAX_OUTPUT else f"{output[:MAX_OUTPUT]}\n… (the rest is cut)"


def written_call(reply: str) -> ToolCall | None:
    """A call in plain text: an ACTION line, or the JSON that many open models are trained to write."""
    text = without_thoughts(reply)
    if action := ACTION.search(text):
        rest = re.sub(r"\A\s*(```)?(sql\b|json\b)?", "", action["argument"])
        argument = re.split(r"```|\n\s*\n|\n(?=ACTION|Result|Observation)", rest.strip())[0].strip()
        if action["name"] != "run_query":
            argument = argument.partition("\n")[0].strip("`'\"() ")
        given = next(json_objects(argument), None) if argument.startswith("{") else None
        return ToolCall(name=action["name"], arguments=json.dumps(given or argument))
    for found in json_objects(text):
        if isinstance(name := found.get("tool") or found.get("name"), str) and "arguments" in found:
            return ToolCall(name=name, arguments=json.dumps(found["arguments"]))
    return None
