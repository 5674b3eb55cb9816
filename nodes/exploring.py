"""The loop of every agent: the model calls tools, reads their output, and ends with a reply."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from pydantic import Field

from text2sql import Attempt, Node, NodeSettings, State
from text2sql.agents.database import database_tools, observation
from text2sql.agents.memory import remembered
from text2sql.agents.tools import Tool, use
from text2sql.agents.written import written_call
from text2sql.errors import ModelError
from text2sql.llm.failures import ToolsRejected
from text2sql.llm.model import Message, Reply

MAX_CALLS_A_TURN = 8


class Exploring(Node):
    class Settings(NodeSettings):
        max_turns: int = Field(8, ge=1, description="Model calls.")
        memory_tokens: int | None = Field(
            None, ge=200, description="For its earlier turns. By default, as much as for the schema."
        )

    wants_sql = True
    finish = "Reply now with the final query in an sql fence."

    @cached_property
    def tools(self) -> list[Tool]:
        return database_tools(self.db, self.execute, self.name)

    @property
    def variables(self) -> dict[str, Any]:
        return {}

    async def concluded(self, reply: Reply, state: State, failed: list[Attempt], is_last: bool) -> State | str | None:
        """The state to end with, or what to tell the model, or None for a reply of no use."""
        after = self.taking(reply, state)
        if after is None or after.failure:
            return after
        attempt = await self.execute(after.attempts[-1])
        if attempt.result or attempt.refused or is_last or attempt.repeats(failed, self.db.dialect):
            return after.with_last(attempt)
        failed.append(attempt)
        return observation(self.for_prompt(attempt))

    async def map(self, state: State) -> State:
        state = await self.with_schema(state)
        history: list[Message] = []
        used: list[tuple[str, str]] = []
        failed = list(state.attempts)
        is_last = False
        for turn in range(1, self.settings.max_turns + 1):
            is_last = is_last or turn == self.settings.max_turns
            history = remembered(history, self.settings.memory_tokens or self.model.schema_tokens)
            if is_last and history:
                history[-1] = history[-1].replace(content=f"{history[-1].content}\n\n{self.finish}")
            reply = await self._turn(state, self.tools, history, is_last)
            written = None if reply.tool_calls or not self.tools else written_call(reply.text)
            history.append(reply.as_message().replace(content=reply.text or ("" if reply.tool_calls else "(nothing)")))
            calls = [written] if written else reply.tool_calls
            self.report(f"{turn} turn{'s' * (turn > 1)}; tools: {', '.join(name for name, _ in used) or 'none'}")
            if not calls and (outcome := await self.concluded(reply, state, failed, is_last)):
                if isinstance(outcome, State):
                    return outcome
                history.append(Message(role="user", content=outcome))
                continue
            if is_last:
                break
            is_last = not calls or all((call.name, call.arguments) in used for call in calls)
            for number, call in enumerate(calls):
                used.append((call.name, call.arguments))
                output = await use(call, self.tools) if number < MAX_CALLS_A_TURN else "Too many calls in one turn."
                history.append(Message(role="user" if written else "tool", content=output, tool_call_id=call.id))
            if not calls:
                history.append(Message(role="user", content="That was neither a tool call nor a final reply."))
        raise ModelError(f"{self.name} wrote no final {'query' if self.wants_sql else 'reply'} in {turn} turns.")

    async def _turn(self, state: State, tools: Sequence[Tool], history: list[Message], is_last: bool) -> Reply:
        if tools and self.model.supports_tools():
            try:
                definitions = [tool.definition for tool in tools]
                return await self.ask(state, history=history, tools=definitions, written_tools=(), **self.variables)
            except ToolsRejected:
                history.clear()
        wants_sql = self.wants_sql and (is_last or not tools)
        return await self.ask(state, history=history, wants_sql=wants_sql, written_tools=tools, **self.variables)
