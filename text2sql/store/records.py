"""What is stored of a run."""

import datetime as dt
import os
import socket
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from pydantic import Field

from text2sql.base.frozen import Frozen
from text2sql.errors import ConfigError
from text2sql.run.request import RunRequest
from text2sql.store.storage import StorageItemAdapter

FORMAT_VERSION = 1
RUNNING, INTERRUPTED = "running", "interrupted"
RUN_FIELDS = ["created", "source", "status"]
JOURNAL_FIELDS = ["run_id", "kind"]


def timestamp(days_ago: float = 0) -> str:
    return (dt.datetime.now(dt.UTC) - dt.timedelta(days_ago)).isoformat(timespec="microseconds")


def this_process() -> tuple[str, int]:
    return socket.gethostname(), os.getpid()


class Feedback(Frozen):
    verdict: Literal["right", "wrong"]
    comment: str = Field("", max_length=10_000)


class SavedRun(RunRequest):
    """A request, with the database that it was put to, and how far it got."""

    created: str = Field(default_factory=timestamp)
    source: str
    status: str = RUNNING
    """Or `interrupted`, or its answer's."""
    origin: dict[str, Any]
    process: tuple[str, int] = Field(default_factory=this_process)
    feedback: Feedback | None = None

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
        }


class JournalRow(NamedTuple):
    id: str
    run_id: str
    kind: Literal["step", "reply", "answer"]
    data: Any


class RunAdapter(StorageItemAdapter[SavedRun]):
    def to_storage_format(self, item: SavedRun) -> dict[str, Any]:
        data = item.model_dump(mode="json")
        row = {name: data.pop(name) for name in ("id", *RUN_FIELDS)}
        return row | {"data": data}

    def from_storage_format(self, row: Mapping[str, Any]) -> SavedRun:
        return SavedRun(**{name: row[name] for name in ("id", *RUN_FIELDS)}, **row["data"])


class JournalRowAdapter(StorageItemAdapter[JournalRow]):
    def to_storage_format(self, item: JournalRow) -> dict[str, Any]:
        return item._asdict()

    def from_storage_format(self, row: Mapping[str, Any]) -> JournalRow:
        return JournalRow(**row)
