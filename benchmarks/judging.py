"""From a question and a query to an outcome."""

import re
from collections.abc import Mapping
from itertools import takewhile

from text2sql.db.result import Result
from text2sql.errors import DatabaseUnavailable, QueryError, QueryRefused
from text2sql.source.view import View

from .outcome import SAMPLE_ROWS, Outcome, Sample, Verdict
from .question import Question
from .scorers.base import Scorer

ERRORS = {
    "unknown column": r"no such column|column .* not found|does not have a column",
    "ambiguous column": r"ambiguous",
    "unknown table": r"no such table|table with name",
    "syntax error": r"does not parse|syntax error",
    "time limit": r"time limit",
}


def scorer_for(question: Question, kind: type[Scorer], databases: Mapping[str, View]) -> Scorer | Outcome:
    """An outcome, if the question cannot be scored."""
    if question.db not in databases:
        return _outcome(question, "no_database").replace(error=f"The database {question.db} was not found.")
    try:
        return kind(question, databases[question.db])
    except DatabaseUnavailable:
        raise
    except QueryError as error:
        return _outcome(question, "gold_failed").replace(error=str(error))


def judged(scorer: Scorer, sql: str | None, status: str | None = None, error: str | None = None) -> Outcome:
    """A run that did not end in an answer is wrong, whatever its query gives."""
    wrong = _outcome(scorer.question, "wrong").replace(sql=sql, status=status, gold=Sample.of(scorer.gold))
    if scorer.question.is_unanswerable:
        declined = wrong.replace(verdict="right", error=error)
        return declined if status == "unanswerable" else wrong.replace(failure="not declined", error=error)
    if status not in (None, "answered") or not (sql and sql.strip()):
        if status in ("refused", "unanswerable"):
            return wrong.replace(failure=status, error=error)
        return wrong.replace(failure=_error_kind(error or "") if sql else "no query", error=error)
    try:
        is_right, ours = scorer.judge(sql)
    except DatabaseUnavailable:
        raise
    except QueryError as caught:
        kind = "refused" if isinstance(caught, QueryRefused) else _error_kind(str(caught))
        return wrong.replace(failure=kind, error=str(caught))
    outcome = wrong.replace(result=Sample.of(ours))
    if is_right:
        return outcome.replace(verdict="right")
    same = sum(1 for _ in takewhile(lambda rows: rows[0] == rows[1], zip(ours.rows, scorer.gold.rows, strict=False)))
    if same >= SAMPLE_ROWS:  # Their starts would be two equal tables.
        outcome = outcome.replace(result=Sample.of(ours, same), gold=Sample.of(scorer.gold, same))
    return outcome.replace(failure=_difference(ours, scorer.gold), has_gold_columns=scorer.has_gold_columns(ours))


def with_first(outcome: Outcome, scorer: Scorer, first_sql: str | None) -> Outcome:
    if first_sql is None:
        return outcome
    return outcome.replace(first_sql=first_sql, first_was_right=judged(scorer, first_sql).is_right)


def _outcome(question: Question, verdict: Verdict) -> Outcome:
    return Outcome(
        id=question.id,
        db=question.db,
        question=question.text,
        difficulty=question.difficulty,
        gold_sql=question.gold_sql,
        verdict=verdict,
        conversation=question.conversation,
    )


def _error_kind(message: str) -> str:
    return next((kind for kind, sign in ERRORS.items() if re.search(sign, message, re.IGNORECASE)), "other error")


def _difference(ours: Result, gold: Result) -> str:
    if not ours.rows and not ours.truncated:
        return "empty result"
    if gold.columns and len(ours.columns) != len(gold.columns):
        return "extra columns" if len(ours.columns) > len(gold.columns) else "missing columns"
    return "wrong number of rows" if ours.truncated or len(ours.rows) != len(gold.rows) else "wrong values or order"
