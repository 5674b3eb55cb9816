"""What a run is asked to do. Every front end makes one of these."""

import datetime as dt
import re
import uuid
from typing import Literal

from pydantic import Field

from text2sql.base.frozen import Frozen
from text2sql.errors import ConfigError
from text2sql.run.conversation import Turn

MAX_QUESTION = 100_000
STRING = re.compile(r"'[^']*'")


class Task(Frozen):
    question: str
    today: dt.date
    evidence: str = ""
    is_a_test: bool = False
    """A benchmark asks, so a verified example of this very question must not be used."""
    history: tuple[Turn, ...] = ()
    asked: str = ""
    """The user's own words, once `question` has been restated so that it stands alone."""
    choice: str = ""
    """For a query that the user chose when asked back: the question, and the option."""

    @property
    def stands_alone(self) -> bool:
        """Otherwise no shortcut may go by its words."""
        return bool(self.asked) or not self.history

    @property
    def changes_last_query(self) -> bool:
        """It had to be restated, so it builds on the last turn, whose query a model wrote."""
        last = self.history[-1] if self.history else None
        return bool(last and last.sql and not last.metrics) and self.asked not in ("", self.question)

    @property
    def text(self) -> str:
        """To search the schema with. A follow-up often needs the tables of the last query."""
        own = f"{self.question} {self.evidence}".strip()
        if self.asked and self.history:
            return f"{own} {STRING.sub('', self.history[-1].sql)}".strip()
        return own + "".join(f" {turn.in_full} {turn.sql}" for turn in self.history[-2:])


def new_run_id() -> str:
    return f"{dt.datetime.now():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:8]}"


def is_empty(value: object) -> bool:
    return not value


class RunRequest(Frozen):
    id: str = Field(default_factory=new_run_id)
    task: Task
    plan: str | None = None
    sql: str | None = None
    """A query to run as it is written, in place of a plan."""
    out: str | None = None
    """The folder for the answer's files."""
    follows: str = Field("", exclude_if=is_empty)
    """The run whose answer its question builds on."""
    replaces: str = Field("", exclude_if=is_empty)
    """The run of which it is another version."""
    how: Literal["", "edited", "option", "reading", "rerun", "detail"] = Field("", exclude_if=is_empty)
    """How its query came about, if no plan wrote it."""
    uploads: tuple[str, ...] = Field((), exclude_if=is_empty)
    """The ids of the user's files that it reads beside the database."""


def new_task(question: str, evidence: str, today: dt.date | str) -> Task:
    """From a caller's arguments. Raises ConfigError."""
    if not isinstance(question, str) or not question.strip():
        raise ConfigError("The question is empty. Ask it as text.")
    if (size := len(question) + len(evidence or "")) > MAX_QUESTION:
        raise ConfigError(f"The question and its evidence have {size:,} characters; the limit is {MAX_QUESTION:,}.")
    question, evidence = (text.strip().encode(errors="replace").decode() for text in (question, evidence or ""))
    return Task(question=question, evidence=evidence, today=read_day(today) or dt.date.today())


def read_day(day: dt.date | str | None) -> dt.date | None:
    if not isinstance(day, str):
        return day.date() if isinstance(day, dt.datetime) else day
    try:
        return dt.date.fromisoformat(day.strip())
    except ValueError:
        raise ConfigError(f"'{day}' is not a date. Write it as YYYY-MM-DD.") from None
