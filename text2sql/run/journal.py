"""What a run writes down as it goes, so that it can be resumed: each step's changes to the state, and each reply."""

from typing import Any

from text2sql.llm.model import Reply, Request
from text2sql.run.attempt import Attempt
from text2sql.run.state import State
from text2sql.run.step import StepRecord
from text2sql.run.stored import as_data, from_data

Changes = dict[str, Any]
OF_ATTEMPTS = ("attempts", "candidates", "votes", "prepared")


class Journal:
    """This one keeps nothing."""

    is_held_up = False
    """A step failed for another reason than what the model wrote."""

    def finished_step(self, id: str, before: State) -> tuple[StepRecord, State] | None:
        """The step and the state after it, if an earlier process got that far."""
        return None

    def finished_call(self, step: StepRecord, request: Request) -> Reply | None:
        return None

    def write_step(self, step: StepRecord, before: State, after: State) -> None:
        """Does not wait."""

    async def write_reply(self, step: StepRecord, request: Request, reply: Reply) -> None:
        """Returns once the reply is safe."""


def changes_between(before: State, after: State) -> Changes:
    """As JSON data. An attempt that was there before is written as its position, which saves its rows."""
    positions = {id(attempt): position for position, attempt in enumerate(before.all_attempts)}

    def written(value: Any) -> Any:
        if isinstance(value, Attempt):
            return positions[id(value)] if id(value) in positions else as_data(Attempt, value)
        return None if value is None else list(map(written, value))

    return {
        name: written(value) if name in OF_ATTEMPTS else as_data(State.model_fields[name].annotation, value)
        for name, value in vars(after).items()
        if value is not getattr(before, name)
    }


def apply_changes(before: State, saved: Changes) -> State:
    known = before.all_attempts

    def read(data: Any) -> Any:
        if isinstance(data, list):
            return tuple(map(read, data))
        if isinstance(data, int):
            return known[data]
        return None if data is None else from_data(Attempt, data)

    fields = State.model_fields
    return before.replace(
        **{k: read(data) if k in OF_ATTEMPTS else from_data(fields[k].annotation, data) for k, data in saved.items()}
    )
