"""A model's question back is passed on only if its readings give different results, and no note settles it."""

from text2sql.db.compare import same_rows
from text2sql.db.result import Result
from text2sql.run.attempt import Attempt
from text2sql.run.context import RunContext
from text2sql.run.remarks import OPTION_ROWS, Option
from text2sql.run.state import State


async def with_readings_run(state: State, context: RunContext) -> State:
    best = state.best
    # A query that was corrected answers the same question, so the earlier doubt about its meaning stands.
    asking = next((one for one in (best, *reversed(state.attempts)) if one and one.remarks.clarify), None)
    if state.failure or state.text or not (best and best.result and asking and (clarify := asking.remarks.clarify)):
        return state
    first, *others = clarify.options
    readings = [(first, best)]
    for option in others:
        attempt = await context.execute(
            Attempt(sql=option.sql, origin=asking.origin, takes_guesses=asking.takes_guesses)
        )
        has_the_corrected_fault = asking is not best and _doubts(attempt) & (_doubts(asking) - _doubts(best))
        is_new = attempt.result and not any(_agree(attempt.result, one.result) for _, one in readings)
        if is_new and not has_the_corrected_fault:
            readings.append((option, attempt))
    for option, attempt in readings:
        if clarify.as_note(option) in context.view.known_catalog.rules:
            chosen = attempt.replace(remarks=attempt.remarks.replace(assumptions=(clarify.as_note(option),)))
            return state.superseded_by(chosen)
    options = tuple(_with_first_rows(option, attempt) for option, attempt in readings)
    return state.replace(clarify=clarify.replace(options=options)) if len(options) > 1 else state


def _doubts(attempt: Attempt) -> set[str]:
    return {doubt.rule for doubt in attempt.doubts}


def _agree(first: Result, second: Result | None) -> bool:
    return second is not None and same_rows(first.rows, second.rows)


def _with_first_rows(option: Option, attempt: Attempt) -> Option:
    result = attempt.result
    if result and len(result.rows) > OPTION_ROWS:
        result = result.replace(rows=result.rows[:OPTION_ROWS], truncated=True)
    return option.replace(sql=attempt.sql, result=result)
