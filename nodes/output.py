from text2sql.node import Node, RunContext, State, write_files


class Output(Node):
    """Ends the run. With an output folder it writes the .sql, .csv and .json files."""

    requires = ("query",)
    is_last = True

    async def run(self, state: State, context: RunContext) -> State:
        mend = state.failure is None
        if state.candidates:
            guarded = [await context.guard(one, mend=mend) for one in state.candidates]
            state = state.replace(candidates=tuple(guarded))
        elif state.attempts:
            state = state.with_last(await context.guard(state.attempts[-1], mend=mend))
        return await write_files(state, context)
