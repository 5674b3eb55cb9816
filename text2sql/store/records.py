"""What is stored of a run."""

import datetime as dt
import os
import socket
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

from pydantic import Field

from text2sql.base.frozen import Frozen
from text2sql.base.identity import User
from text2sql.config.homes import Home
from text2sql.errors import ConfigError
from text2sql.language.words import folded
from text2sql.run.request import RunRequest, is_empty
from text2sql.store.storage import StorageItemAdapter

FORMAT_VERSION = 1
RUNNING, INTERRUPTED = "running", "interrupted"
MOST_SEARCHED = 2000
JOURNAL_FIELDS = ["run_id", "kind"]


under_way: set[str] = set()
"""The runs of this process."""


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


def searchable(text: str) -> str:
    """Without case, accents and what a database would not take."""
    return folded(text[:MOST_SEARCHED]).replace("\0", "").encode(errors="ignore").decode().strip()


class Record(Frozen):
    """An item of the store. It is kept as JSON, but for the fields that have columns of their own."""

    fields: ClassVar[tuple[str, ...]] = ()
    derived: ClassVar[tuple[str, ...]] = ()
    """Properties that have a column too, to search by."""


class SavedRun(RunRequest, Record):
    """A request, with the database that it was put to, and how far it got."""

    fields, derived = ("created", "source", "status"), ("owner", "readers", "home", "thread", "words")

    created: str = Field(default_factory=timestamp)
    source: str
    status: str = RUNNING
    """Or `interrupted`, or its answer's."""
    origin: dict[str, Any]
    process: tuple[str, int] = Field(default_factory=this_process)
    feedback: Feedback | None = None
    user: User | None = Field(None, exclude_if=is_empty)
    """None for a run without accounts, which only admins then see."""
    scope: str = Field("", exclude_if=is_empty)
    """That of the view in which it ran."""
    shared_with: tuple[str, ...] = Field((), exclude_if=is_empty)
    """Users, `role:NAME`, or `*` for everyone."""

    stored_for: Home | None = Field(None, exclude_if=is_empty)
    conversation: str = Field("", exclude_if=is_empty)
    """The id of its conversation's first run, unless it is that one."""
    title: str = Field("", exclude_if=is_empty)
    """The conversation's, if it was renamed."""
    chosen: str = Field("", exclude_if=is_empty)
    """When the user last went back to this version of a turn."""
    chart: dict[str, Any] | None = Field(None, exclude_if=is_empty)

    @property
    def whose_home(self) -> Home:
        return self.stored_for or Home(self.source)

    @property
    def home(self) -> str:
        return self.whose_home.as_text()

    @property
    def thread(self) -> str:
        return self.conversation or self.id

    @property
    def words(self) -> str:
        return searchable(f"{self.title} {self.task.asked} {self.task.question or self.sql}")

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
        if (
            self.status == RUNNING and self.process == this_process()
        ):  # A container's process has the same id each time.
            return RUNNING if self.id in under_way else INTERRUPTED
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
            "conversation": self.thread,
            "shared_with": list(self.shared_with),
        }


class JournalRow(NamedTuple):
    id: str
    run_id: str
    kind: Literal["step", "reply", "answer", "stop"]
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
