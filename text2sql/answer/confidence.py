"""How sure an answer is, from the findings, the vote and the query's own signals. No model is asked for its opinion."""

from typing import Any, Literal

from text2sql.answer.signals import HIGH, chance_of_right
from text2sql.base.frozen import Frozen
from text2sql.db.result import Result, to_json
from text2sql.run.attempt import Attempt
from text2sql.run.state import SECOND_CANDIDATE, State
from text2sql.run.sureness import SURE
from text2sql.sql.catalog import Catalog

Confidence = Literal["high", "medium", "low"]

LEVELS = ("low", "medium", "high")
RIVAL_ROWS = 5


class Rival(Frozen):
    """Another reading of the question, with another result."""

    sql: str
    votes: int
    result: Result
    warnings: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        rows = [[to_json(cell) for cell in row] for row in self.result.rows[:RIVAL_ROWS]]
        about = {"sql": self.sql, "votes": self.votes, "warnings": list(self.warnings)}
        return about | {"columns": list(self.result.columns), "rows": rows}


def confidence_in(best: Attempt, state: State, calls: int, catalog: Catalog) -> Confidence | None:
    if best.result is None or not best.origin:
        return None
    if not best.is_clean or best.rejected:
        return "low"
    if best.is_trusted and not calls:
        return "medium" if best.findings else "high"
    is_spotless = best.is_checked and all(finding.dismissal for finding in best.findings)
    if best.sureness is not None and not state.votes:
        was_mended = any(repair.rule != "unasked_column" for repair in best.repairs)
        if best.is_unsure:
            return "low"
        return "high" if best.sureness >= SURE and is_spotless and not was_mended else "medium"
    if not state.votes:
        is_likely = is_spotless and not best.takes_guesses and chance_of_right(best, catalog) >= HIGH
        return "high" if is_likely else "medium"
    agreeing = next((len(group) for group in state.votes if _holds(group, best)), 0)
    total = sum(map(len, state.votes))
    # A model that needed mending on every try was unsure of the schema. Dropping an extra column is no such mending.
    is_sound = is_spotless and any(set(rules) <= {"unasked_column"} for rules in _repairs(state))
    if SECOND_CANDIDATE in state.strategies:  # Its two prompts are so alike that agreeing tells little.
        return "low"
    if agreeing == total and total > 1 and is_sound:
        return "high"
    return "medium" if 2 * agreeing > total else "low"


def rivals_of(best: Attempt, state: State) -> list[Rival]:
    """The other results of a vote, and the query as it was before a rule's guess."""
    guess = next((repair for repair in best.repairs if repair.is_guess), None)
    as_written = []
    if guess and best.as_written:
        as_written = [Rival(sql=guess.before, votes=0, result=best.as_written, warnings=(guess.message,))]
    return [
        Rival(
            sql=group[0].sql,
            votes=len(group),
            result=group[0].result,
            warnings=tuple(f.message for f in group[0].findings),
        )
        for group in state.votes
        if group[0].result is not None and not _holds(group, best)
    ] + as_written


def _repairs(state: State) -> list[list[str]]:
    return [[repair.rule for repair in one.repairs] for group in state.votes for one in group]


def _holds(group: tuple[Attempt, ...], best: Attempt) -> bool:
    return any(member.sql == best.sql for member in group)
