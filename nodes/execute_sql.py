from text2sql import Node, NodeSettings, State
from text2sql.run.execution import QuerySettings


class ExecuteSql(Node):
    """Runs the latest query, read-only, under a deadline and a row cap."""

    class Settings(NodeSettings, QuerySettings):
        pass

    requires = ("query",)

    async def map(self, state: State) -> State:
        state = await self.settle(state)
        self.report(state.attempts[-1].outcome)
        return state
