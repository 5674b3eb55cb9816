"""The tools with which a model explores a database."""

import re

from text2sql.agents.tools import Tool
from text2sql.errors import suggest
from text2sql.language.words import terms
from text2sql.run.attempt import Attempt
from text2sql.run.context import RunContext
from text2sql.sql.describe import literal
from text2sql.sql.rules import NEED_JUDGEMENT

MAX_TABLES = 200
MAX_VALUES = 15
DATABASE_TOOLS = ("list_tables", "describe_table", "search_values", "run_query")


def database_tools(context: RunContext, origin: str) -> list[Tool]:
    view = context.view

    def list_tables(words: str = "") -> str:
        """Lists the tables, those with these words first."""
        wanted = set(terms(words))
        names = sorted((table.full_name for table in view.catalog), key=lambda name: -len(wanted & set(terms(name))))
        more = f", and {len(names) - MAX_TABLES} more; give words to find them" if len(names) > MAX_TABLES else ""
        return ", ".join(names[:MAX_TABLES]) + more

    def describe_table(table: str) -> str:
        """Shows a table's columns, keys and comments."""
        catalog = view.catalog
        found = catalog.table(table) or catalog.table(re.sub(r"[\"'`\[\];]", "", table))
        if found is None:
            return f"There is no table {table}. {suggest(table, (one.full_name for one in catalog))}"
        return view.describe_table(found, context.profile.reads_profile)

    def search_values(text: str) -> str:
        """Finds stored values like this text, and their columns."""
        found = view.search_values(text, MAX_VALUES)
        return (
            "\n".join(f"{one.table}.{one.column} = {literal(one.value)}" for one in found)
            or "No stored value is alike."
        )

    async def run_query(sql: str) -> str:
        """Runs a SELECT and shows its first rows."""
        takes_guesses = not context.profile.weighs_doubts
        attempt = await context.execute(
            Attempt(sql=sql.strip().rstrip(";"), origin=origin, takes_guesses=takes_guesses)
        )
        return observation(view.for_prompt(attempt))

    tools = map(Tool, (list_tables, describe_table, search_values, run_query))
    return [tool for tool in tools if view.shares_values or tool.name != "search_values"]


def observation(attempt: Attempt) -> str:
    outcome = attempt.result.preview() if attempt.result else f"Error: {attempt.error}"
    mended = [f"The query was mended, and run as: {attempt.sql}"] if attempt.repairs else []
    # A look at the data need not use all of the question, nor the team's filters.
    found = [one for one in attempt.findings if one.rule == "empty_result" or one.rule not in NEED_JUDGEMENT]
    return "\n".join([*mended, outcome, *(f"Problem: {finding.message}" for finding in found)])
