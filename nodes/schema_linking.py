from typing import Literal

from pydantic import Field

from text2sql.node import EXAMPLE, Attempt, ExampleSettings, Node, NodeSettings, RunContext, State, View, in_thread

# Datus's `from_llm` has a model choose the tables. Here the token budget alone then bounds them.
TABLES = {"fast": 5, "medium": 10, "slow": 20, "from_llm": None, None: None}


class SchemaLinking(Node):
    """Chooses the tables, columns and stored values that the prompts show."""

    class Settings(ExampleSettings, NodeSettings):
        matching_rate: Literal["fast", "medium", "slow", "from_llm"] | None = Field(
            None, description="At most 5, 10 or 20 tables of a schema that does not fit whole."
        )
        max_tokens: int | None = Field(None, ge=100, description="For the schema. By default the model decides.")
        max_values: int = Field(10, ge=0, description="Stored values that the question mentions.")
        samples: bool = Field(
            True, description="Show what columns hold: the profile, or for a small model a few values."
        )
        raw: bool = Field(False, description="Show the database's own CREATE statements.")
        max_examples: int = Field(3, ge=0, description="Similar examples to show.")

    provides = ("schema",)

    async def run(self, state: State, context: RunContext) -> State:
        return await in_thread(self._link, state, context)

    def _link(self, state: State, context: RunContext) -> State:
        settings, view = self.settings, context.view
        if not state.attempts:
            state = self._with_examples(state, view)
        failed = [attempt for attempt in state.attempts if attempt.has_run]
        text = " ".join(
            [
                state.task.text,
                *(example.sql for example in state.examples),
                *(f"{attempt.sql} {attempt.error or ''}" for attempt in failed),
            ]
        )
        # Each time that `reflect` asks for more, the schema grows by half of its first size.
        wider = 1 + state.strategies.count("schema_linking")
        tables = TABLES[settings.matching_rate]
        linked = view.link_schema(
            text,
            max_tokens=(settings.max_tokens or context.schema_tokens) * (wider + 1) // 2,
            max_tables=tables and tables * wider,
            max_values=settings.max_values * wider,
            samples=settings.samples,
            raw=settings.raw,
            profiled=context.wants_profile,
            listener=context.listener,
        )
        total = len(view.known_catalog)
        examples = f", {len(state.examples)} verified examples" if state.examples else ""
        context.report(f"{len(linked.tables)} of {total} tables, {len(linked.values)} stored values{examples}")
        return state.replace(linked=linked).with_warning(*linked.warnings)

    def _with_examples(self, state: State, view: View) -> State:
        """Shows the verified examples that are like the question. One of this very question answers it."""
        task, catalog, known = state.task, view.known_catalog, view.examples()
        if not known:
            return state
        usable = known.without(task.question) if task.is_a_test else known
        state = state.replace(examples=tuple(usable.similar(task.question, catalog, self.settings.max_examples)))
        same = next(filter(None, (known.of(wording, task.evidence) for wording in reversed(task.wordings))), None)
        if same and not task.is_a_test and same.still_answers(catalog, view.calendar):
            return state.replace(prepared=Attempt(sql=same.sql, origin=EXAMPLE, is_trusted=True))
        return state
