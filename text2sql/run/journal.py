"""What a run writes down as it goes, so that it can be resumed: each step's changes to the state, and each reply."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter

from text2sql.db.cells import STORED
from text2sql.llm.model import Reply, Request
from text2sql.run.state import Attempt, State
from text2sql.run.step import Step

Changes = dict[str, Any]
OF_ATTEMPTS = ("attempts", "candidates", "votes", "prepared")


class Journal:
    """This one keeps nothing."""

    is_held_up = False
    """A step failed for another reason than what the model wrote."""

    def finished_step(self, id: str, before: State) -> tuple[Step, State] | None:
        """The step and the state after it, if an earlier process got that far."""
        return None

    def finished_call(self, step: Step, request: Request) -> Reply | None:
        return None

    def write_step(self, step: Step, before: State, after: State) -> None:
        """Does not wait."""

    async def write_reply(self, step: Step, request: Request, reply: Reply) -> None:
        """Returns once the reply is safe."""


def changes(before: State, after: State) -> Changes:
    """As JSON data. An attempt that was there before is written as its position, since joins go by identity."""
    positions = {id(attempt): position for position, attempt in enumerate(_attempts(before))}

    def written(value: Any) -> Any:
        if isinstance(value, Attempt):
            return positions[id(value)] if id(value) in positions else as_data(Attempt, value)
        return None if value is None else list(map(written, value))

    return {
        name: written(value) if name in OF_ATTEMPTS else as_data(State.model_fields[name].annotation, value)
        for name, value in vars(after).items()
        if value is not getattr(before, name)
    }


def changed(before: State, saved: Changes) -> State:
    known = _attempts(before)

    def read(data: Any) -> Any:
        if isinstance(data, list):
            return tuple(map(read, data))
        return None if data is None else known[data] if isinstance(data, int) else from_data(Attempt, data)

    fields = State.model_fields
    return before.replace(
        **{k: read(data) if k in OF_ATTEMPTS else from_data(fields[k].annotation, data) for k, data in saved.items()}
    )


def as_data(kind: Any, value: Any) -> Any:
    return _adapter(kind).dump_python(value, mode="json", exclude_defaults=True)


def from_data(kind: Any, data: Any) -> Any:
    return _adapter(kind).validate_python(data, context=STORED)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _attempts(state: State) -> list[Attempt | None]:
    return [*state.attempts, *state.candidates, *(one for group in state.votes for one in group), state.prepared]
