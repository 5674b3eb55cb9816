"""The path of an attempt, whichever node wrote it: guard, run, check."""

from pydantic import Field

from text2sql.awel.threads import in_thread
from text2sql.db.database import DEFAULT_MAX_ROWS, DEFAULT_TIMEOUT, Database
from text2sql.errors import QueryError, QueryRefused, SeveralStatements
from text2sql.frozen import Frozen
from text2sql.llm.budget import Budget
from text2sql.run.state import Attempt
from text2sql.sql.check import check


class QuerySettings(Frozen):
    timeout: float = Field(DEFAULT_TIMEOUT, gt=0, description="Seconds before a query is interrupted.")
    max_rows: int = Field(DEFAULT_MAX_ROWS, gt=0, lt=2**31 - 1, description="Rows to fetch. Exports have them all.")
    check: bool = Field(True, description="Check each query against the catalog.")


async def run_attempt(attempt: Attempt, db: Database, settings: QuerySettings, budget: Budget) -> Attempt:
    if attempt.has_run:
        return attempt
    if budget.seconds_left <= 0:
        raise budget.out_of_time()
    try:
        result = await db.aquery(attempt.sql, settings.max_rows, min(settings.timeout, budget.seconds_left))
    except QueryError as error:
        attempt = _failed(attempt, error)
    else:
        attempt = attempt.replace(result=result)
    if not settings.check or attempt.refused or (attempt.is_trusted and attempt.result):
        return attempt
    findings = await in_thread(lambda: check(attempt.sql, db.catalog, ran=attempt.result is not None))
    return attempt.replace(findings=findings)


def guarded(attempt: Attempt, db: Database) -> Attempt:
    """For a query that is handed over without being run."""
    if attempt.has_run:
        return attempt
    try:
        db.guard(attempt.sql)
    except QueryError as error:
        return _failed(attempt, error)
    return attempt


def _failed(attempt: Attempt, error: QueryError) -> Attempt:
    # Two harmless statements from a model are a slip to correct, not a request to turn down.
    is_slip = isinstance(error, SeveralStatements) and bool(attempt.origin)
    return attempt.replace(error=str(error), refused=isinstance(error, QueryRefused) and not is_slip)
