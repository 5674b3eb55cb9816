"""The loop of every agent: the model calls tools, reads their output, and ends with a reply."""

from collections.abc import Sequence
from typing import Any, ClassVar

from pydantic import Field

from text2sql.agents.database import database_tools, observation
from text2sql.agents.memory import remembered
from text2sql.agents.tools import Tool, use
from text2sql.agents.written import written_call
from text2sql.language.english.common import counted
from text2sql.llm.failures import ToolsRejected
from text2sql.node import Attempt, Message, ModelError, Node, NodeSettings, Reply, RunContext, State

MAX_CALLS_A_TURN = 8


class Explorer(Node):
    """Subclass it with a `template`, which is given `written_tools` if the model has no native tool calls."""

    class Settings(NodeSettings):
        max_turns: int = Field(8, ge=1, description="Model calls.")
        memory_tokens: int | None = Field(
            None, ge=200, description="For its earlier turns. By default, as much as for the schema."
        )

    template_variables: ClassVar[tuple[str, ...]] = ("written_tools",)

    @property
    def wants_sql(self) -> bool:
        return True

    @property
    def last_request(self) -> str:
        """What the model is told in its last turn."""
        return "Reply now with the final query in an sql fence."

    @property
    def variables(self) -> dict[str, Any]:
        """For the template."""
        return {}

    def tools(self, context: RunContext) -> list[Tool]:
        return database_tools(context, self.name)

    async def conclude(
        self, state: State, context: RunContext, reply: Reply, failed: list[Attempt], is_last: bool
    ) -> State | str | None:
        """Gets a reply that calls no tool. Gives the state to end with, what to tell the model, or None."""
        after = context.apply_reply(state, reply)
        if after is None or after.failure:
            return after
        attempt = await context.execute(after.attempts[-1])
        if attempt.result or attempt.refused or is_last or attempt.repeats(failed, context.view.dialect):
            return after.with_last(attempt)
        failed.append(attempt)
        return observation(context.view.for_prompt(attempt))

    async def run(self, state: State, context: RunContext) -> State:
        state, tools = await context.with_schema(state), self.tools(context)
        history: list[Message] = []
        used: list[tuple[str, str]] = []
        failed = list(state.attempts)
        is_last = False
        for turn in range(1, self.settings.max_turns + 1):
            is_last = is_last or turn == self.settings.max_turns
            history = remembered(history, self.settings.memory_tokens or context.model.schema_tokens)
            if is_last and history:
                history[-1] = history[-1].replace(content=f"{history[-1].content}\n\n{self.last_request}")
            reply = await self._take_turn(state, context, tools, history, is_last)
            history.append(_as_message(reply))
            written = written_call(reply.text) if tools and not reply.tool_calls else None
            calls = [written] if written else reply.tool_calls
            context.report(f"{counted(turn, 'turn')}; tools: {', '.join(name for name, _ in used) or 'none'}")
            if not calls and (outcome := await self.conclude(state, context, reply, failed, is_last)):
                if isinstance(outcome, State):
                    return outcome
                history.append(Message(role="user", content=outcome))
                continue
            if is_last:
                break
            # A model that is stuck, or calls nothing new, gets one more turn.
            is_last = all((call.name, call.arguments) in used for call in calls)
            for number, call in enumerate(calls):
                used.append((call.name, call.arguments))
                output = await use(call, tools) if number < MAX_CALLS_A_TURN else "Too many calls in one turn."
                context.report_tool(call.name, call.arguments, output)
                history.append(Message(role="user" if written else "tool", content=output, tool_call_id=call.id))
            if not calls:
                history.append(Message(role="user", content="That was neither a tool call nor a final reply."))
        raise ModelError(f"{self.name} wrote no final {'query' if self.wants_sql else 'reply'} in {turn} turns.")

    async def _take_turn(
        self, state: State, context: RunContext, tools: Sequence[Tool], history: list[Message], is_last: bool
    ) -> Reply:
        if tools and context.model.supports_tools():
            try:
                definitions = [tool.definition for tool in tools]
                return await context.call_model(
                    state, history=history, tools=definitions, written_tools=(), **self.variables
                )
            except ToolsRejected:
                history.clear()
        wants_sql = self.wants_sql and (is_last or not tools)
        return await context.call_model(
            state, history=history, wants_sql=wants_sql, written_tools=tools, **self.variables
        )


def _as_message(reply: Reply) -> Message:
    """Services reject a message that is empty."""
    message = reply.as_message()
    return message if reply.text or reply.tool_calls else message.replace(content="(nothing)")
