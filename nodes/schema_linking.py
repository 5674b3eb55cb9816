from typing import Literal

from pydantic import Field

from text2sql import Node, NodeSettings, State
from text2sql.awel.threads import in_thread
from text2sql.knowledge.linking import link_schema

# Datus's `from_llm` has a model choose the tables. Here the token budget alone then bounds them.
TABLES = {"fast": 5, "medium": 10, "slow": 20, "from_llm": None, None: None}


class SchemaLinking(Node):
    """Chooses the tables, columns and stored values that the prompts show."""

    class Settings(NodeSettings):
        matching_rate: Literal["fast", "medium", "slow", "from_llm"] | None = Field(
            None, description="At most 5, 10 or 20 tables of a schema that does not fit whole."
        )
        max_tokens: int | None = Field(None, ge=100, description="For the schema. By default the model decides.")
        max_values: int = Field(10, ge=0, description="Stored values that the question mentions.")
        examples: bool = Field(True, description="Show the values of columns that have few, and a date's format.")
        raw: bool = Field(False, description="Show the database's own CREATE statements.")

    provides = ("schema",)

    async def map(self, state: State) -> State:
        settings = self.settings
        failed = [attempt for attempt in state.attempts if attempt.has_run]
        text = " ".join([state.task.text, *(f"{attempt.sql} {attempt.error or ''}" for attempt in failed)])
        wider = 1 + state.strategies.count("schema_linking")
        tables = TABLES[settings.matching_rate]
        linked = await in_thread(
            lambda: link_schema(
                self.db,
                text,
                max_tokens=(settings.max_tokens or self.schema_tokens) * (wider + 1) // 2,
                max_tables=tables and tables * wider,
                max_values=settings.max_values * wider,
                examples=settings.examples,
                raw=settings.raw,
            )
        )
        total = len(linked.tables) + len(linked.left_out)
        self.report(f"{len(linked.tables)} of {total} tables, {len(linked.values)} stored values")
        return state.replace(linked=linked)
