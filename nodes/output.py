from text2sql.node import Attempt, Node, Part, RunContext, State, with_readings_run, write_files


class Output(Node):
    """Ends the run, and tries the readings of a question back. With an output folder it writes the files."""

    requires = ("query",)
    is_last = True

    async def run(self, state: State, context: RunContext) -> State:
        mend = state.failure is None
        if state.candidates:
            guarded = [await context.guard(one, mend=mend) for one in state.candidates]
            state = state.replace(candidates=tuple(guarded))
        elif state.attempts:
            state = state.with_last(await context.guard(state.attempts[-1], mend=mend))
        return await write_files(await with_readings_run(await _with_other_parts(state, context), context), context)


async def _with_other_parts(state: State, context: RunContext) -> State:
    """In a plan without `reflect`, the parts of a question are run as they were written."""
    best = state.best
    if state.failure or state.parts or not (best and best.result and best.remarks.parts):
        return state
    first, *others = best.remarks.parts
    parts = [Part(question=first.label, answer=best)]
    for part in others:
        attempt = await context.execute(Attempt(sql=part.sql, origin=best.origin), asked=part.label)
        if attempt.error:
            state = state.with_warning(f'The part "{part.label}" has no answer. {attempt.error}')
        parts.append(Part(question=part.label, answer=None if attempt.error else attempt))
    return state.replace(parts=tuple(parts))
