from pydantic import Field

from text2sql import Node, NodeSettings, State
from text2sql.llm.model import Message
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
                return after
            said = without_thoughts(reply.text) or "(nothing)"
            history += [Message(role="assistant", content=said[:2000]), Message(role="user", content=AGAIN)]
        return state.failed(f"The model wrote no SQL in {self.settings.retries + 1} replies.")
