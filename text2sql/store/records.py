"""What is stored of a run."""

import datetime as dt
import os
import socket
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

from pydantic import Field

from text2sql.base.frozen import Frozen
from text2sql.base.identity import User
from text2sql.errors import ConfigError
from text2sql.run.request import RunRequest
from text2sql.store.storage import StorageItemAdapter

FORMAT_VERSION = 1
RUNNING, INTERRUPTED = "running", "interrupted"
JOURNAL_FIELDS = ["run_id", "kind"]


def timestamp(days_ago: float = 0) -> str:
    return (dt.datetime.now(dt.UTC) - dt.timedelta(days_ago)).isoformat(timespec="microseconds")


def this_process() -> tuple[str, int]:
    return socket.gethostname(), os.getpid()


class Feedback(Frozen):
    verdict: Literal["right", "wrong"]
    comment: str = Field("", max_length=10_000)


def as_listed(names: Iterable[str]) -> str:
    """For a column in which to look for one of them, as `as_listed([name])`."""
    return "".join(f"\n{name}\n" for name in names)


class Record(Frozen):
    """An item of the store. It is kept as JSON, but for the fields that have columns of their own."""

    fields: ClassVar[tuple[str, ...]] = ()
    derived: ClassVar[tuple[str, ...]] = ()
    """Properties that have a column too, to search by."""


class SavedRun(RunRequest, Record):
    """A request, with the database that it was put to, and how far it got."""

    fields, derived = ("created", "source", "status"), ("owner", "readers")

    created: str = Field(default_factory=timestamp)
    source: str
    status: str = RUNNING
    """Or `interrupted`, or its answer's."""
    origin: dict[str, Any]
    process: tuple[str, int] = Field(default_factory=this_process)
    feedback: Feedback | None = None
    user: User | None = Field(None, exclude_if=lambda user: user is None)
    """None for a run without accounts, which only admins then see."""
    scope: str = Field("", exclude_if=lambda scope: not scope)
    """That of the view in which it ran."""
    shared_with: tuple[str, ...] = Field((), exclude_if=lambda names: not names)
    """Users, `role:NAME`, or `*` for everyone."""

    @property
    def owner(self) -> str:
        return self.user.name if self.user else ""

    @property
    def readers(self) -> str:
        return as_listed(self.shared_with)

    @property
    def standing(self) -> str:
        """The status, but `interrupted` if the run's process on this machine has died."""
        host, pid = self.process
        if self.status == RUNNING and host == this_process()[0] and os.name == "posix":
            try:
                os.kill(pid, 0)
            except ProcessLookupError:
                return INTERRUPTED
            except PermissionError:
                pass
        return self.status

    def check_ended(self) -> None:
        """Whether a process on another machine lives cannot be told."""
        if self.standing == RUNNING and self.process[0] == this_process()[0]:
            raise ConfigError(f"The run {self.id} is still under way, in process {self.process[1]}.")

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "run_id": self.id,
            "created": self.created,
            "status": self.standing,
            "question": self.task.question or self.sql,
            "db": self.origin["db"],
            "plan": self.plan,
            "feedback": self.feedback and self.feedback.model_dump(),
            "user": self.owner or None,
            "shared_with": list(self.shared_with),
        }


class JournalRow(NamedTuple):
    id: str
    run_id: str
    kind: Literal["step", "reply", "answer"]
    data: Any


R = TypeVar("R", bound=Record)


class RecordAdapter(StorageItemAdapter[R]):
    def __init__(self, kind: type[R]) -> None:
        self._kind = kind

    def to_storage_format(self, item: R) -> dict[str, Any]:
        data = item.model_dump(mode="json")
        row = {name: data.pop(name) for name in ("id", *item.fields)}
        return row | {name: getattr(item, name) for name in item.derived} | {"data": data}

    def from_storage_format(self, row: Mapping[str, Any]) -> R:
        return self._kind(**{name: row[name] for name in ("id", *self._kind.fields)}, **row["data"])


class JournalRowAdapter(StorageItemAdapter[JournalRow]):
    def to_storage_format(self, item: JournalRow) -> dict[str, Any]:
        return item._asdict()

    def from_storage_format(self, row: Mapping[str, Any]) -> JournalRow:
        return JournalRow(**row)
