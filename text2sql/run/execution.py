"""The path of an attempt, whichever node wrote it: guard, mend, run, check."""

import threading

from pydantic import Field

from text2sql.awel.threads import in_thread_until_cancelled
from text2sql.base.frozen import Frozen
from text2sql.db.database import DEFAULT_MAX_ROWS, DEFAULT_TIMEOUT, Database
from text2sql.db.probe import DatabaseProbe
from text2sql.errors import DatabaseUnavailable, QueryError, QueryRefused, QueryTimeout, SeveralStatements
from text2sql.llm.budget import Budget
from text2sql.run.state import Attempt
from text2sql.sql.check import check
from text2sql.sql.mend import Mended, mend, unmended


class QuerySettings(Frozen):
    timeout: float = Field(DEFAULT_TIMEOUT, gt=0, description="Seconds before a query is interrupted.")
    max_rows: int = Field(DEFAULT_MAX_ROWS, gt=0, lt=2**31 - 1, description="Rows to fetch. Exports have them all.")
    check: bool = Field(True, description="Check and mend each query.")
    repair: bool = Field(True, description="With false, faults are found but not mended.")


async def run_attempt(attempt: Attempt, db: Database, settings: QuerySettings, budget: Budget) -> Attempt:
    if attempt.has_run:
        return attempt
    if budget.seconds_left <= 0:
        raise budget.out_of_time()

    def work(cancelled: threading.Event) -> Attempt:
        with db.kept_open():
            return _run(attempt, db, settings, budget, cancelled)

    return await in_thread_until_cancelled(work)


async def handed_over(attempt: Attempt, db: Database, settings: QuerySettings) -> Attempt:
    """For a query that ends a plan without being run. It is guarded and mended all the same."""

    def work(cancelled: threading.Event) -> Attempt:
        with db.kept_open():
            mended, _ = _mended(attempt, db, settings, cancelled)
        try:
            db.guard(mended.sql)
        except QueryError as error:
            return _failed(mended, error)
        return mended

    return attempt if attempt.has_run else await in_thread_until_cancelled(work)


def _run(
    attempt: Attempt, db: Database, settings: QuerySettings, budget: Budget, cancelled: threading.Event
) -> Attempt:
    attempt, mended = _mended(attempt, db, settings, cancelled)
    if cancelled.is_set():
        return attempt
    try:
        result = db.query(attempt.sql, settings.max_rows, min(settings.timeout, budget.seconds_left), cancelled)
    except DatabaseUnavailable as error:  # No model can mend that, so the run ends, and can be resumed.
        raise DatabaseUnavailable(f"The database {db.name} is not available: {error}") from error
    except QueryTimeout as error:
        return _failed(attempt, error)  # Its parts would be as slow.
    except QueryError as error:
        attempt = _failed(attempt, error)
    else:
        attempt = attempt.replace(result=result)
    if mended is None or attempt.refused or (attempt.is_trusted and attempt.result):
        return attempt
    return attempt.replace(findings=check(mended, attempt.result.rows if attempt.result else None))


def _mended(
    attempt: Attempt, db: Database, settings: QuerySettings, cancelled: threading.Event
) -> tuple[Attempt, Mended | None]:
    """A user's own query, a verified one and a compiled one stay as they are."""
    if not settings.check:
        return attempt, None
    may_change = settings.repair and attempt.origin and not attempt.is_trusted
    mended = (mend if may_change else unmended)(attempt.sql, DatabaseProbe(db, settings.timeout, cancelled))
    return attempt.replace(sql=mended.sql, repairs=(*attempt.repairs, *mended.repairs)), mended


def _failed(attempt: Attempt, error: QueryError) -> Attempt:
    # Two harmless statements from a model are a slip to correct, not a request to turn down.
    is_slip = isinstance(error, SeveralStatements) and bool(attempt.origin)
    return attempt.replace(error=str(error), refused=isinstance(error, QueryRefused) and not is_slip)
