"""The setting `exact_columns`, for a model that adds columns whatever it is told."""

from text2sql.llm.model import Reply
from text2sql.llm.profiles import ModelProfile
from text2sql.run.attempt import Attempt
from text2sql.run.state import State
from text2sql.run.sureness import chances_of_columns
from text2sql.source.view import View
from text2sql.sql.extra_columns import drop_extra_columns, drop_unlikely_columns


def with_exact_columns(attempt: Attempt, reply: Reply, state: State, view: View, profile: ModelProfile) -> Attempt:
    if profile.omits_extra_columns or not (view.exact_columns and view.limits.check and view.limits.repair):
        return attempt
    if reply.tokens:
        said = " ".join([*(turn.in_full for turn in state.task.history), state.task.question])
        repair = drop_unlikely_columns(attempt.sql, chances_of_columns(reply.tokens), said, view.dialect)
    else:
        repair = drop_extra_columns(attempt.sql, state.task.question, view.dialect)
    return attempt.replace(sql=repair.after, repairs=(repair,)) if repair else attempt
