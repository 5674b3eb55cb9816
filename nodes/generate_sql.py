import math
from typing import Any, Literal

from pydantic import Field

from text2sql.node import (
    Attempt,
    Message,
    Node,
    NodeSettings,
    ParsedReply,
    Reply,
    ReplyCutOff,
    RunContext,
    State,
    absent_names,
    asks_why,
    in_thread,
    is_disproved,
)

AGAIN = "That reply held no query. Do not answer from memory: reply with one SELECT statement in an sql fence."
TRY = "If the tables can answer it after all, write the query."
SURE_TO_DECLINE = 0.7
LIKELIEST = 2
UNCHANGED = "That is the earlier query, unchanged. Change what it selects, filters or groups by, so that it answers:"


class GenerateSql(Node):
    """Has the model write a query for the database's dialect."""

    class Settings(NodeSettings):
        retries: int = Field(1, ge=0, description="After a reply that holds no SQL.")
        layout: Literal["list", "narrow"] | None = Field(
            None,
            description="For a small model, in place of sampling: the schema as a short list with its joins, or the "
            "likeliest tables once more beside the question.",
        )

    requires = ("schema",)
    provides = ("query",)
    template = "generate_sql.j2"

    async def run(self, state: State, context: RunContext) -> State:
        if state.prepared:
            context.report(f"took the query from {state.prepared.origin}")
            return state.with_attempt(state.prepared)
        after = await self._write_query(state, context)
        return await _decline_if_absent(after, context) if _must_decline_for_model(state, context) else after

    async def _write_query(self, state: State, context: RunContext) -> State:
        history: list[Message] = []
        layout = await self._layout(state, context)
        temperature = 0.0 if any(layout.values()) else None
        for _ in range(self.settings.retries + 1):
            try:
                reply = await context.call_model(
                    state, wants_sql=True, history=history, temperature=temperature, **layout
                )
            except ReplyCutOff as error:
                return state.failed(str(error))
            if (terms := ParsedReply(reply).terms_to_look_up()) and not context.attempt_from(reply):
                return await _look_up(state, context, terms)
            after = context.apply_reply(state, reply)
            declined = after.failure.message if after and after.failure else ""
            if declined and not history and self.settings.retries and _may_be_mistaken(declined, reply, context):
                history += [Message(role="assistant", content=reply.text), Message(role="user", content=TRY)]
                continue
            if after and not _repeats_last_turn(after, context):
                return after
            if after and (history or not self.settings.retries):
                return after.with_warning("The model kept the last query as it was. Try asking the question in full.")
            said = ParsedReply(reply).text or "(nothing)"
            again = f"{UNCHANGED} {state.task.question}" if after else AGAIN
            history += [Message(role="assistant", content=said[:2000]), Message(role="user", content=again)]
        return state.failed(f"The model wrote no SQL in {self.settings.retries + 1} replies.")

    async def _layout(self, state: State, context: RunContext) -> dict[str, Any]:
        """Another view of the schema leads a small model to other mistakes, which a vote can then put right."""
        linked, view = state.linked, context.view
        wanted = self.settings.layout if linked and not context.profile.follows_rules else None
        names = await in_thread(view.likeliest_tables, state.task.text, LIKELIEST) if wanted == "narrow" else []
        return {
            "listed_schema": linked.as_list(view.known_catalog) if linked and wanted == "list" else "",
            "likeliest_tables": linked.as_list(view.known_catalog, names) if linked and names else "",
        }


def _may_be_mistaken(reason: str, reply: Reply, context: RunContext) -> bool:
    """In declining, which a small model does with its first token."""
    if context.profile.declines:
        return False
    is_unsure = bool(reply.tokens) and math.exp(reply.tokens[0][1]) < SURE_TO_DECLINE
    return is_unsure or is_disproved(reason, context.view.known_catalog)


async def _look_up(state: State, context: RunContext, terms: list[str]) -> State:
    context.report(f"looked up {', '.join(terms)}")
    state = await context.look_up(state, terms)
    return state if state.failure else state.replace(text=await context.in_language_of_question(state, state.text))


def _repeats_last_turn(state: State, context: RunContext) -> bool:
    """Whether a new question of a conversation got the query of the one before it."""
    if state.failure or not state.task.history:
        return False
    if state.task.asked and context.profile.ignores_distractions:  # It may well have the same answer.
        return False
    last = state.task.history[-1]
    is_new = last.in_full.casefold() != state.task.question.casefold()
    return is_new and state.attempts[-1].repeats([Attempt(sql=last.sql)], context.view.dialect)


def _must_decline_for_model(state: State, context: RunContext) -> bool:
    """A small model does not always decline. It names a column that is not there, and if told so takes any other.

    No rule can decline for it where a word of the question may be defined outside the schema.
    """
    view = context.view
    has_definitions = state.notes or state.parts or state.examples or state.task.evidence or state.task.history
    if has_definitions or view.known_catalog.rules or view.has_documents or asks_why(state.task.question):
        return False
    return not context.profile.declines and view.limits.check


async def _decline_if_absent(state: State, context: RunContext) -> State:
    """Declines if the query fails on names made up from the question.

    Asked "What is the weather in Oslo?" of a shop, a model reads a table `weather`, which does not exist.
    """
    question, catalog = state.task.question, context.view.known_catalog
    if state.is_final or state.failure or not absent_names(state.attempts[-1].sql, question, catalog):
        return state
    attempt = await context.execute(state.attempts[-1])
    state = state.with_last(attempt)
    if attempt.error and (names := absent_names(attempt.sql, question, catalog)):
        return state.unanswerable(f"No table or column of the database is about {' or '.join(names)}.")
    return state
