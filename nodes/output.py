from text2sql import Node, State
from text2sql.answer.files import save
from text2sql.awel.threads import in_thread_until_cancelled
from text2sql.run.execution import handed_over


class Output(Node):
    """Ends the run. With an output folder it writes the .sql, .csv and .json files."""

    requires = ("query",)
    is_last = True

    async def map(self, state: State) -> State:
        settings = self.settings_of("execute_sql")
        settings = settings.replace(check=False) if state.failure else settings
        if state.candidates:
            checked = [await handed_over(one, self.db, settings) for one in state.candidates]
            state = state.replace(candidates=tuple(checked))
        elif state.attempts:
            state = state.with_last(await handed_over(state.attempts[-1], self.db, settings))
        run = self.run
        if run.out:
            return await in_thread_until_cancelled(lambda cancelled: save(state, run, self.db, cancelled))
        return state
