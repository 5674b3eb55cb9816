"""What a question knows of those before it."""

from collections.abc import Sequence

from text2sql.base.frozen import Frozen
from text2sql.base.tokens import estimate_tokens

MAX_TOKENS = 3000
MAX_TOKENS_A_PART = 1000
MAX_QUESTION = 1000


class Turn(Frozen):
    question: str
    """As it was asked."""
    sql: str = ""
    metrics: tuple[str, ...] = ()
    restated: str = ""
    """As it would stand alone, if it followed another."""
    shown: str = ""
    """The first rows of its answer, or its prose."""
    asked_back: str = ""
    """The answer's question, with the options."""

    @property
    def in_full(self) -> str:
        return self.restated or self.question

    def without_values(self) -> "Turn":
        return self.replace(shown="")


def within_budget(turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """The latest that fit. Rows are given up first. Of a long query or result, only the question stays."""
    kept: list[Turn] = []
    room = MAX_TOKENS
    for turn in reversed(turns):
        too_long = {name: "" for name in ("sql", "shown") if estimate_tokens(getattr(turn, name)) > MAX_TOKENS_A_PART}
        turn = turn.replace(question=turn.question[:MAX_QUESTION], restated=turn.restated[:MAX_QUESTION], **too_long)
        if room < MAX_TOKENS // 2:
            turn = turn.replace(shown="")
        room -= estimate_tokens(turn.question + turn.restated + turn.sql + turn.shown + turn.asked_back)
        if room < 0 and kept:
            break
        kept.insert(0, turn)
    return tuple(kept)


def standing_alone(question: str, restated: str, history: Sequence[Turn]) -> str:
    """A question that was not restated may lean on any earlier one, so it stands after them."""
    if restated or not history:
        return restated or question
    *before, last = history
    return f"{standing_alone(last.question, last.restated, before).rstrip('.?! ')}. {question}"
