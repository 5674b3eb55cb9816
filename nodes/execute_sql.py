from text2sql.node import Node, NodeSettings, QuerySettings, RunContext, State


class ExecuteSql(Node):
    """Runs the latest query, read-only, under a deadline and a row cap."""

    class Settings(NodeSettings, QuerySettings):
        pass

    requires = ("query",)

    async def run(self, state: State, context: RunContext) -> State:
        state = await context.execute_latest(state)
        context.report(state.attempts[-1].outcome)
        return state
