from pathlib import Path
from typing import Literal

from pydantic import Field

from text2sql import Attempt, Node, NodeSettings, State
from text2sql.awel.threads import in_thread
from text2sql.knowledge.examples import question_key, read_examples, similar
from text2sql.knowledge.linking import link_schema
from text2sql.run.conversation import wordings
from text2sql.run.state import EXAMPLE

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
        samples: bool = Field(True, description="Show the values of columns that have few, and a date's format.")
        raw: bool = Field(False, description="Show the database's own CREATE statements.")
        examples: Path | None = Field(None, description="A file of verified examples.")
        max_examples: int = Field(3, ge=0, description="Similar examples to show.")

    provides = ("schema",)

    async def map(self, state: State) -> State:
        return await in_thread(self._linked, state)

    def _linked(self, state: State) -> State:
        settings = self.settings
        if settings.examples and settings.examples.exists() and not state.attempts:
            state = self._with_examples(state)
        failed = [attempt for attempt in state.attempts if attempt.has_run]
        text = " ".join(
            [
                state.task.text,
                *(example.sql for example in state.examples),
                *(f"{attempt.sql} {attempt.error or ''}" for attempt in failed),
            ]
        )
        wider = 1 + state.strategies.count("schema_linking")
        tables = TABLES[settings.matching_rate]
        linked = link_schema(
            self.db,
            text,
            max_tokens=(settings.max_tokens or self.schema_tokens) * (wider + 1) // 2,
            max_tables=tables and tables * wider,
            max_values=settings.max_values * wider,
            examples=settings.samples,
            raw=settings.raw,
            listener=self.run.listener,
        )
        total = len(self.db.known_catalog)
        examples = f", {len(state.examples)} verified examples" if state.examples else ""
        self.report(f"{len(linked.tables)} of {total} tables, {len(linked.values)} stored values{examples}")
        return state.replace(linked=linked).with_warning(*linked.warnings)

    def _with_examples(self, state: State) -> State:
        task, catalog = state.task, self.db.known_catalog
        known = {example.key: example for example in read_examples(self.settings.examples)}
        keys = [question_key(wording, task.evidence) for wording in wordings(task.question, task.history)]
        same = next((known[key] for key in reversed(keys) if key in known), None)
        usable = [
            one for one in known.values() if not (task.is_a_test and one.key[0] == question_key(task.question, "")[0])
        ]
        state = state.replace(examples=tuple(similar(task.question, usable, catalog, self.settings.max_examples)))
        if same and not task.is_a_test and same.still_answers(catalog, self.settings_of("date_parser")):
            return state.replace(prepared=Attempt(sql=same.sql, origin=EXAMPLE, is_trusted=True))
        return state
