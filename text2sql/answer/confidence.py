"""How sure an answer is, from the vote and the findings. No model is asked for its opinion."""

from typing import Any, Literal

from text2sql.base.frozen import Frozen
from text2sql.db.result import Result, to_json
from text2sql.run.attempt import Attempt
from text2sql.run.state import State

Confidence = Literal["high", "medium", "low"]

RIVAL_ROWS = 5


class Rival(Frozen):
    """Another reading of the question, with another result."""

    sql: str
    votes: int
    result: Result

    def to_dict(self) -> dict[str, Any]:
        rows = [[to_json(cell) for cell in row] for row in self.result.rows[:RIVAL_ROWS]]
        return {"sql": self.sql, "votes": self.votes, "columns": list(self.result.columns), "rows": rows}


def confidence_in(best: Attempt, state: State, calls: int) -> Confidence | None:
    if best.result is None or not best.origin:
        return None
    if not best.is_clean or best.rejected:
        return "low"
    if best.is_trusted and not calls:
        return "high"
    if not state.votes:
        return "medium"
    agreeing = next((len(group) for group in state.votes if _holds(group, best)), 0)
    total = sum(map(len, state.votes))
    # A model that needed mending on every try was unsure of the schema. Dropping an extra column is no such mending.
    is_sound = not best.findings and any(set(rules) <= {"unasked_column"} for rules in _repairs(state))
    if agreeing == total and total > 1 and is_sound:
        return "high"
    return "medium" if 2 * agreeing > total else "low"


def rivals_of(best: Attempt, state: State) -> list[Rival]:
    return [
        Rival(sql=group[0].sql, votes=len(group), result=group[0].result)
        for group in state.votes
        if group[0].result is not None and not _holds(group, best)
    ]


def _repairs(state: State) -> list[list[str]]:
    return [[repair.rule for repair in one.repairs] for group in state.votes for one in group]


def _holds(group: tuple[Attempt, ...], best: Attempt) -> bool:
    return any(member.sql == best.sql for member in group)
