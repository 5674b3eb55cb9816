import re
from typing import Literal

from pydantic import Field

from text2sql.node import (
    EXAMPLE,
    Attempt,
    ConfigError,
    DateRange,
    ExampleSettings,
    Node,
    NodeSettings,
    RunContext,
    State,
    in_thread,
    terms_asked_about,
)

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
        definitions: bool = Field(True, description="Show the glossary's entries for the terms that the question has.")
        describe: bool = Field(True, description='Answer "What does status mean?" and its kin with no model call.')

    provides = ("schema",)

    async def run(self, state: State, context: RunContext) -> State:
        task = state.task
        is_first = not state.attempts and not state.prepared
        may_skip_model = is_first and task.stands_alone and not task.is_a_test
        terms = terms_asked_about(task.question) if may_skip_model and self.settings.describe else []
        if terms and (described := await context.look_up(state, terms)).is_final:
            context.report(f"looked up {terms[0]}")
            return described
        state = await in_thread(self._link, state, context)
        return await _with_verified_query(state, context) if may_skip_model else state

    def _link(self, state: State, context: RunContext) -> State:
        settings, view = self.settings, context.view
        if not state.attempts and (known := view.examples()):
            question = state.task.question
            usable = known.without(question) if state.task.is_a_test else known
            usable = (
                usable if context.wants_profile or not context.wants_examples else usable.of_the_same_shape(question)
            )
            state = state.replace(examples=tuple(usable.similar(question, view.known_catalog, settings.max_examples)))
        if settings.definitions and not state.attempts:
            state = _with_definitions(state, context)
        failed = [attempt for attempt in state.attempts if attempt.has_run]
        text = " ".join(
            [
                state.task.text,
                *(passage.text for passage in state.passages),
                *(example.sql for example in state.examples),
                *(f"{attempt.sql} {attempt.error or ''}" for attempt in failed),
            ]
        )
        # Each time that `reflect` asks for more, the schema grows by half of its first size.
        wider = 1 + state.strategies.count("schema_linking")
        tables = TABLES[settings.matching_rate]
        # A small model reads a whole schema once, and a part of it again for each question.
        may_stretch = not (settings.max_tokens or context.wants_profile)
        linked = view.link_schema(
            text,
            max_tokens=(settings.max_tokens or context.schema_tokens) * (wider + 1) // 2,
            max_tables=tables and tables * wider,
            max_values=settings.max_values * wider,
            samples=settings.samples,
            raw=settings.raw,
            profiled=context.wants_profile,
            spare_tokens=context.schema_tokens // 3 if may_stretch else 0,
            listener=context.listener,
        )
        if context.wants_examples and not settings.raw:
            linked = view.with_worked_examples(linked)
            state = _with_dates(state, context) if any(one.dates for one in linked.worked_examples) else state
        total = len(view.known_catalog)
        examples = f", {len(state.examples)} verified examples" if state.examples else ""
        context.report(f"{len(linked.tables)} of {total} tables, {len(linked.values)} stored values{examples}")
        return state.replace(linked=linked).with_warning(*linked.warnings)


def _with_dates(state: State, context: RunContext) -> State:
    """A small model cannot work out "last quarter". A bare year it can, and that may be a number or part of a name."""
    task = state.task
    if state.dates or task.evidence:
        return state
    ranges = context.view.read_dates(task.question, task.today).ranges
    return state.replace(dates=tuple(one for one in ranges if not _is_bare_years(one)))


def _is_bare_years(period: DateRange) -> bool:
    ends = (day for day in (period.start, period.end) if day)
    return bool(re.search(r"\d{4}", period.text)) and all(day.month == day.day == 1 for day in ends)


def _with_definitions(state: State, context: RunContext) -> State:
    try:
        found = context.view.definitions_for(state.task.question)
    except ConfigError as error:
        return state.with_warning(f"The documents were not read. {error}")
    return state.replace(passages=tuple(dict.fromkeys((*state.passages, *found))))


async def _with_verified_query(state: State, context: RunContext) -> State:
    task = state.task
    reused = await in_thread(context.view.reuse_example, task.question, task.evidence, task.today)
    if reused is None:
        return state
    attempt = Attempt(sql=reused.sql, origin=EXAMPLE, is_trusted=True, example=reused.example.question)
    if reused.sql != reused.example.sql:
        attempt = await context.execute(attempt)
        # With `city = 'Lyon' AND country = 'France'`, Berlin finds nothing. The model then sees the example.
        rows = attempt.result.rows if attempt.result else ()
        is_void = not rows or not all(map(any, zip(*rows, strict=True)))
        if attempt.error or (reused.has_other_values and is_void):
            return state.replace(examples=tuple(dict.fromkeys((reused.example, *state.examples))))
    return state.replace(prepared=attempt, dates=reused.dates or state.dates)
