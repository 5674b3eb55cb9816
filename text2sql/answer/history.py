"""An answer as a turn of its conversation."""

import re
from collections.abc import Sequence

from text2sql.answer.answer import Answer, result_of
from text2sql.run.attempt import QUOTED, Attempt
from text2sql.run.conversation import Turn, within_budget
from text2sql.source.view import View

ROWS_SHOWN = (20, 5)
"""As many as fit."""
MAX_SHOWN = 2500
MAX_CELL = 40


def history_after(answer: Answer, view: View) -> tuple[Turn, ...]:
    """A question that got no answer stays in the conversation, without its query. A refused one does not."""
    turns = [*answer.history, *([] if answer.status == "refused" else [_turn_of(answer, view)])]
    return within_budget(turns_within(view, turns, answer.scope))


def turns_within(view: View, turns: Sequence[Turn], scope: str) -> tuple[Turn, ...]:
    """Of turns from another view, such as one from before a column was hidden, only what this one may show."""
    if view.scope in ("", scope):
        return tuple(turns)
    return tuple(
        Turn(question=turn.question, sql=turn.sql if turn.sql and view.may_show(turn.sql, turn.question) else "")
        for turn in turns
    )


def _turn_of(answer: Answer, view: View) -> Turn:
    turn = Turn(question=answer.question or "(a query of my own)", restated=answer.restated)
    if answer.status == "answered":
        turn = turn.replace(shown=_shown(answer), metrics=tuple(answer.metrics), asked_back=_asked_back(answer))
    if answer.status == "answered" and answer.sql and answer.is_one_query:
        turn = turn.replace(sql=_query_for_prompt(answer, view))
    return view.for_prompt(turn)


def _query_for_prompt(answer: Answer, view: View) -> str:
    """An example's parameters are spelt as they are stored, and a chosen option may have been mended."""
    sql = view.for_prompt(Attempt(sql=answer.sql or "", repairs=tuple(answer.repairs))).sql
    was_chosen = bool(answer.assumptions) and not answer.usage.calls
    if view.shares_values or not (answer.from_example or was_chosen):
        return sql
    said = f"{answer.question} {answer.restated}"
    return QUOTED.sub(lambda text: text[0] if text[1] in said or not re.search(r"[^\W\d]", text[1]) else "'…'", sql)


def _shown(answer: Answer) -> str:
    if answer.text or not answer.columns:
        return answer.text[:MAX_SHOWN]
    previews = (result_of(answer).preview(rows, MAX_CELL) for rows in ROWS_SHOWN)
    return next((preview for preview in previews if len(preview) <= MAX_SHOWN), "")


def _asked_back(answer: Answer) -> str:
    if answer.clarify is None:
        return ""
    options = (f"({number}) {option.label}" for number, option in enumerate(answer.clarify.options, 1))
    return " ".join([answer.clarify.question, *options])
