from pydantic import Field

from text2sql import Node, NodeSettings, State
from text2sql.errors import ModelError
from text2sql.llm.failures import ToolsRejected
from text2sql.llm.model import Message, Reply
from text2sql.run.tools import Tool, database_tools, observation, use, written_call

FINISH = "Reply now with the final query in an sql fence."
MAX_CALLS_A_TURN = 8


class Reasoning(Node):
    """An agent that explores the database with tools, then writes a query."""

    class Settings(NodeSettings):
        max_turns: int = Field(8, ge=1, description="Model calls.")

    provides = ("query", "schema")
    template = "reasoning.j2"
    template_variables = ("written_tools",)

    async def map(self, state: State) -> State:
        state = await self.with_schema(state)
        tools = database_tools(self.db, self.execute, self.name)
        history: list[Message] = []
        used: list[tuple[str, str]] = []
        failed = list(state.attempts)
        is_last = False
        for turn in range(1, self.settings.max_turns + 1):
            is_last = is_last or turn == self.settings.max_turns
            if is_last and history:
                history[-1] = history[-1].replace(content=f"{history[-1].content}\n\n{FINISH}")
            reply = await self._turn(state, tools, history, is_last)
            written = None if reply.tool_calls else written_call(reply.text)
            history.append(reply.as_message().replace(content=reply.text or ("" if reply.tool_calls else "(nothing)")))
            calls = [written] if written else reply.tool_calls
            self.report(f"{turn} turns; tools: {', '.join(name for name, _ in used) or 'none'}")
            if not calls and (after := self.taking(reply, state)):
                if after.failure:
                    return after
                attempt = await self.execute(after.attempts[-1])
                if attempt.result or attempt.refused or is_last or attempt.repeats(failed, self.db.dialect):
                    return after.with_last(attempt)
                failed.append(attempt)
                history.append(Message(role="user", content=observation(self.for_prompt(attempt))))
                continue
            if is_last:
                break
            is_last = not calls or all((call.name, call.arguments) in used for call in calls)
            for number, call in enumerate(calls):
                used.append((call.name, call.arguments))
                output = await use(call, tools) if number < MAX_CALLS_A_TURN else "Too many calls in one turn."
                history.append(Message(role="user" if written else "tool", content=output, tool_call_id=call.id))
            if not calls:
                history.append(Message(role="user", content="That was neither a tool call nor a query."))
        raise ModelError(f"reasoning wrote no final query in {turn} turns.")

    async def _turn(self, state: State, tools: list[Tool], history: list[Message], is_last: bool) -> Reply:
        if self.model.supports_tools():
            try:
                return await self.ask(state, history=history, tools=[t.definition for t in tools], written_tools=())
            except ToolsRejected:
                history.clear()
        return await self.ask(state, history=history, wants_sql=is_last, written_tools=tools)
