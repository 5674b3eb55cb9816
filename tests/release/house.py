"""Nodes as the manual of the release teaches them. Never edit this file."""

from pydantic import Field

from text2sql import Attempt, Node, NodeSettings, State


class HouseRule(Node):
    class Settings(NodeSettings):
        text: str = "Leave out cancelled orders."

    async def map(self, state: State) -> State:
        self.report(f"{self.name} added the house rule")
        return state.with_note(self.settings.text)


class Writer(Node):
    """Asks the model, runs its query, and falls back on a query of its own."""

    class Settings(NodeSettings):
        tone: str = Field("plain")

    requires = ("schema",)
    provides = ("query",)
    template = "writer.j2"
    template_variables = ("tone",)

    async def map(self, state: State) -> State:
        reply = await self.ask(state, tone=self.settings.tone)
        attempt = self.attempt_from(reply)
        if attempt is None:
            return state.failed(f"No query in: {reply.text}")
        attempt = await self.execute(attempt)
        if attempt.error or attempt.findings:
            fallback = await self.execute(Attempt(sql="SELECT count(*) FROM orders", origin=self.name))
            return state.with_attempt(attempt).with_attempt(fallback).with_warning("The fallback was used.")
        return state.with_attempt(attempt)


class Sizes(Node):
    """A plain function in place of a coroutine."""

    requires = ("query",)

    def map(self, state):
        result, task = state.best.result, state.task
        self.report(f"{len(state.attempts)} attempts, {len(result.rows)} x {len(result.columns)}, {result.truncated}")
        return state.with_warning(f"{task.question} | {task.evidence} | {task.today}")
