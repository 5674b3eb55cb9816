"""What a follow-up question knows of those before it."""

import re
from collections.abc import Sequence

from text2sql.frozen import Frozen
from text2sql.tokens import estimate_tokens

MAX_TOKENS = 1500
MAX_QUESTION = 1000
OPENING = r"now|only|just|and|also|but|then|same|(?:what|how) about|by|per|for|in|without|excluding|sort(?:ed)?|add"
POINTING = r"instead|those|these|them|the same|as well|that one|of that|break (?:it|that|this)"
LEANING = re.compile(rf"(?i)\A\W*(?:{OPENING})\b|\b(?:{POINTING})\b")


class Turn(Frozen):
    question: str
    sql: str = ""
    metrics: tuple[str, ...] = ()


def within_budget(turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """The latest that fit. A query too long for the budget is left out, and its question stays."""
    kept: list[Turn] = []
    room = MAX_TOKENS
    for turn in reversed(turns):
        turn = turn.replace(question=turn.question[:MAX_QUESTION])
        if estimate_tokens(turn.question + turn.sql) > MAX_TOKENS:
            turn = turn.replace(sql="")
        room -= estimate_tokens(turn.question + turn.sql)
        if room < 0:
            break
        kept.insert(0, turn)
    return tuple(kept)


def in_full(question: str, history: Sequence[Turn]) -> str:
    """The question, after the earlier ones that its English wording leans on."""
    questions = [question]
    for turn in reversed(history):
        if not LEANING.search(questions[0]):
            break
        questions.insert(0, turn.question.rstrip(".?! "))
    return ". ".join(questions)
