"""What a follow-up question knows of those before it."""

from collections.abc import Sequence

from sqlglot import exp

from text2sql.base.frozen import Frozen
from text2sql.base.tokens import estimate_tokens
from text2sql.language.english.questions import FOLLOW_UP
from text2sql.language.words import terms
from text2sql.sql.parse import parse_query

MAX_TOKENS = 1500
MAX_QUESTION = 1000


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


def wordings(question: str, history: Sequence[Turn]) -> list[str]:
    """The question after ever more of the earlier ones, from the fewest that its English wording needs."""
    questions = [*(turn.question for turn in history), question]
    firsts = [at for at in reversed(range(len(questions))) if not at or not FOLLOW_UP.search(questions[at])]
    return [_joined(questions[first:]) for first in firsts]


def self_contained(turns: Sequence[Turn], dialect: str) -> str:
    """The last question, after each earlier one that its wording or its query leans on."""
    first = len(turns) - 1
    while first and (FOLLOW_UP.search(turns[first].question) or _inherits(turns[first], turns[first - 1], dialect)):
        first -= 1
    return _joined([turn.question for turn in turns[first:]])


def _inherits(turn: Turn, before: Turn, dialect: str) -> bool:
    """Whether the query keeps a table, column or value of the one before that its own question does not name."""
    trees = [parse_query(one.sql, dialect) for one in (turn, before)]
    own, earlier = (_mentions(tree) if tree else None for tree in trees)
    said = set(terms(turn.question))
    return own is None or earlier is None or any(said.isdisjoint(terms(kept)) for kept in own & earlier)


def _mentions(tree: exp.Expr) -> set[str]:
    named = (node for node in tree.find_all(exp.Table, exp.Column, exp.Literal) if not node.is_star)
    return {node.name.lower() for node in named if isinstance(node, exp.Table) or not node.find_ancestor(exp.Join)}


def _joined(questions: Sequence[str]) -> str:
    return ". ".join([*(one.rstrip(".?! ") for one in questions[:-1]), questions[-1]])
