from pydantic import Field

from text2sql import Node, NodeSettings, State
from text2sql.knowledge.absent import absent_names
from text2sql.llm.model import Message
from text2sql.run.state import Failure
from text2sql.sql.extract import without_thoughts

AGAIN = "That reply held no query. Do not answer from memory: reply with one SELECT statement in an sql fence."


class GenerateSql(Node):
    """Has the model write a query for the database's dialect."""

    class Settings(NodeSettings):
        retries: int = Field(1, ge=0, description="After a reply that holds no SQL.")

    requires = ("schema",)
    provides = ("query",)
    template = "generate_sql.j2"

    async def map(self, state: State) -> State:
        if state.prepared:
            self.report(f"took the query from {state.prepared.origin}")
            return state.with_attempt(state.prepared)
        history: list[Message] = []
        for _ in range(self.settings.retries + 1):
            reply = await self.ask(state, wants_sql=True, history=history)
            if after := self.taking(reply, state):
                return await self._unless_absent(after)
            said = without_thoughts(reply.text) or "(nothing)"
            history += [Message(role="assistant", content=said[:2000]), Message(role="user", content=AGAIN)]
        return state.failed(f"The model wrote no SQL in {self.settings.retries + 1} replies.")

    async def _unless_absent(self, state: State) -> State:
        """A small model never declines. It names a column that is not there, and if told so takes any other."""
        is_defined = state.notes or state.task.evidence or state.task.history or self.settings_of("doc_search").path
        if state.failure or is_defined or not self.model.is_local or not self.settings_of("execute_sql").check:
            return state
        if not absent_names(state.attempts[-1].sql, state.task.question, self.db.catalog):
            return state
        attempt = await self.execute(state.attempts[-1])
        state = state.with_last(attempt)
        if attempt.error and (names := absent_names(attempt.sql, state.task.question, self.db.catalog)):
            reason = f"No table or column of the database is about {' or '.join(names)}."
            return state.replace(failure=Failure(message=reason, status="unanswerable"))
        return state
