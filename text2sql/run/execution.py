"""The path of an attempt, whichever node wrote it: guard, mend, run, check."""

import threading

from text2sql.awel.threads import in_thread_until_cancelled
from text2sql.errors import DatabaseUnavailable, QueryError, QueryNotAllowed, QueryRefused, QueryTimeout
from text2sql.knowledge.probe import SECONDS_A_QUERY, DatabaseProbe
from text2sql.llm.budget import Budget
from text2sql.run.attempt import Attempt
from text2sql.run.state import State
from text2sql.source.view import View
from text2sql.sql.asked import Asked, NamedPeriod, NamedValue
from text2sql.sql.check import check
from text2sql.sql.mend import Mended, mend, unmended


async def run_attempt(attempt: Attempt, state: State, view: View, budget: Budget) -> Attempt:
    if attempt.has_run:
        return attempt
    if budget.seconds_left <= 0:
        raise budget.out_of_time()

    def work(cancelled: threading.Event) -> Attempt:
        with view.kept_open():
            return _run(attempt, state, view, budget, cancelled)

    return await in_thread_until_cancelled(work)


async def guard_attempt(attempt: Attempt, view: View, may_mend: bool) -> Attempt:
    """For a query that ends a plan without being run. It is guarded and mended all the same."""

    def work(cancelled: threading.Event) -> Attempt:
        with view.kept_open():
            mended = _mended(attempt, view, cancelled)[0] if may_mend else attempt
        try:
            view.guard(mended.sql)
        except QueryError as error:
            return _failed(mended, error)
        return mended

    return attempt if attempt.has_run else await in_thread_until_cancelled(work)


def _run(attempt: Attempt, state: State, view: View, budget: Budget, cancelled: threading.Event) -> Attempt:
    attempt, mended = _mended(attempt, view, cancelled)
    if cancelled.is_set():
        return attempt
    try:
        if mended and mended.query and mended.query.misread_name and attempt.origin and not attempt.is_trusted:
            raise QueryError(mended.query.misread_name)
        seconds = min(view.limits.timeout, budget.seconds_left)
        result = view.query_as_asked(attempt.sql, view.limits.max_rows, seconds, cancelled)
    except DatabaseUnavailable as error:  # No model can mend that, so the run ends, and can be resumed.
        raise DatabaseUnavailable(f"The database {view.name} is not available: {error}") from error
    except QueryTimeout as error:
        return _failed(attempt, error)  # Its parts would be as slow.
    except QueryError as error:
        attempt = _failed(attempt, error)
    else:
        attempt = attempt.replace(result=result)
    if mended is None or attempt.refused:
        return attempt
    if attempt.is_trusted and attempt.result:
        found = check(mended, None, view.limits.rules.about_the_data(), _asked(state, view))
        return attempt.replace(findings=found)
    rules = view.limits.rules.without_judgement() if attempt.metrics else view.limits.rules
    rows, asked = attempt.result.rows if attempt.result else None, _asked(state, view) if attempt.origin else None
    findings = check(mended, rows, rules, asked, can_judge=not attempt.takes_guesses)
    attempt = attempt.replace(findings=findings, is_checked=True)
    dismissed = {one.message: one.dismissal for earlier in state.attempts for one in earlier.findings if one.dismissal}
    return _with_result_as_written(attempt.dismissing(dismissed), view, cancelled)


def _asked(state: State, view: View) -> Asked:
    task, values = state.task, state.linked.values if state.linked else ()
    ranges = state.dates or view.read_dates(task.question, task.today).ranges
    return Asked(
        question=task.question,
        evidence=task.evidence,
        today=task.today,
        values=tuple(NamedValue(one.table, one.column, one.value) for one in values),
        periods=tuple(NamedPeriod(one.text, one.start, one.end) for one in ranges),
    )


def _with_result_as_written(attempt: Attempt, view: View, cancelled: threading.Event) -> Attempt:
    guess = next((repair for repair in attempt.repairs if repair.is_guess), None)
    if guess is None or attempt.result is None:
        return attempt
    try:
        return attempt.replace(as_written=view.query(guess.before, view.limits.max_rows, SECONDS_A_QUERY, cancelled))
    except QueryError:
        return attempt


def _mended(attempt: Attempt, view: View, cancelled: threading.Event) -> tuple[Attempt, Mended | None]:
    """A user's own query, a verified one and a compiled one stay as they are."""
    if not view.limits.check:
        return attempt, None
    may_change = view.limits.repair and attempt.origin and not attempt.is_trusted
    probe = DatabaseProbe(view, view.limits.timeout, cancelled)
    rules = view.limits.rules
    mended = mend(attempt.sql, probe, rules, attempt.takes_guesses) if may_change else unmended(attempt.sql, probe)
    return attempt.replace(sql=mended.sql, repairs=(*attempt.repairs, *mended.repairs)), mended


def _failed(attempt: Attempt, error: QueryError) -> Attempt:
    # A harmless query from a model is a slip to correct, not a request to turn down.
    is_slip = isinstance(error, QueryNotAllowed) and bool(attempt.origin)
    return attempt.replace(error=str(error), refused=isinstance(error, QueryRefused) and not is_slip)
