"""Who is asking."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Annotated

from pydantic import AllowInfNan, Field, StringConstraints

from text2sql.base.frozen import Frozen

Scalar = bool | int | Annotated[float, AllowInfNan(False)] | Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]
Attributes = dict[str, Scalar | tuple[Scalar, ...] | None]


class User(Frozen):
    """A person or a script. Its roles are those under `service.roles`, and its attributes fill their row rules."""

    name: str = Field(pattern=r"^[^\x00-\x1f]{1,200}$")
    roles: tuple[str, ...] = ()
    attributes: Attributes = Field(default_factory=dict)


acting_user: ContextVar[User | str | None] = ContextVar("text2sql_user", default=None)
"""For whom the present request or flow runs. A text is a name under `service.users`."""


@contextmanager
def acting_as(user: User | str | None) -> Iterator[None]:
    token = acting_user.set(user)
    try:
        yield
    finally:
        acting_user.reset(token)
