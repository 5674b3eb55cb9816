from text2sql import Node, State
from text2sql.awel.threads import in_thread_until_cancelled
from text2sql.run.execution import guarded
from text2sql.run.saving import save


class Output(Node):
    """Ends the run. With an output folder it writes the .sql, .csv and .json files."""

    requires = ("query",)
    is_last = True

    async def map(self, state: State) -> State:
        if state.candidates:  # A query that is handed over without running must pass the guard too.
            state = state.replace(candidates=tuple(guarded(one, self.db) for one in state.candidates))
        elif state.attempts:
            state = state.with_last(guarded(state.attempts[-1], self.db))
        run = self.run
        if run.out:
            return await in_thread_until_cancelled(lambda cancelled: save(state, run, self.db, cancelled))
        return state
