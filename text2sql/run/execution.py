"""The path of an attempt, whichever node wrote it: guard, mend, run, check."""

from pydantic import Field

from text2sql.awel.threads import in_thread
from text2sql.db.database import DEFAULT_MAX_ROWS, DEFAULT_TIMEOUT, Database
from text2sql.db.probe import DatabaseProbe
from text2sql.errors import DatabaseUnavailable, QueryError, QueryRefused, QueryTimeout, SeveralStatements
from text2sql.frozen import Frozen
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
    attempt, mended = await in_thread(_mended, attempt, db, settings)
    try:
        result = await db.aquery(attempt.sql, settings.max_rows, min(settings.timeout, budget.seconds_left))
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
    return await in_thread(_checked, attempt, mended, db)


def handed_over(attempt: Attempt, db: Database, settings: QuerySettings) -> Attempt:
    """For a query that ends a plan without being run. It is guarded and mended all the same."""
    if attempt.has_run:
        return attempt
    attempt, _ = _mended(attempt, db, settings)
    try:
        db.guard(attempt.sql)
    except QueryError as error:
        return _failed(attempt, error)
    return attempt


def _mended(attempt: Attempt, db: Database, settings: QuerySettings) -> tuple[Attempt, Mended | None]:
    """A user's own query, a verified one and a compiled one stay as they are."""
    if not settings.check:
        return attempt, None
    may_change = settings.repair and attempt.origin and not attempt.is_trusted
    with db.kept_open():
        mended = (mend if may_change else unmended)(attempt.sql, DatabaseProbe(db, settings.timeout))
    return attempt.replace(sql=mended.sql, repairs=(*attempt.repairs, *mended.repairs)), mended


def _checked(attempt: Attempt, mended: Mended, db: Database) -> Attempt:
    with db.kept_open():
        return attempt.replace(findings=check(mended, attempt.result.rows if attempt.result else None))


def _failed(attempt: Attempt, error: QueryError) -> Attempt:
    # Two harmless statements from a model are a slip to correct, not a request to turn down.
    is_slip = isinstance(error, SeveralStatements) and bool(attempt.origin)
    return attempt.replace(error=str(error), refused=isinstance(error, QueryRefused) and not is_slip)
