"""What is stored for a team: sign-ins, proposals and the audit trail's records."""

import hashlib
import uuid
from typing import Any, Literal

from pydantic import Field

from text2sql.base.frozen import Frozen
from text2sql.run.request import Task
from text2sql.store.records import Record, timestamp

FORMAT_VERSION = 1

AuditKind = Literal["question", "query", "refusal", "download", "feedback", "review", "share", "upload"]


def new_id() -> str:
    return uuid.uuid4().hex[:20]


class SignIn(Record):
    fields = ("expires",)

    id: str
    """The digest of its cookie, so that the store holds nothing to sign in with."""
    expires: str
    claims: dict[str, Any]
    csrf_token: str


class Proposal(Record):
    fields, derived = ("created", "db", "status", "decided"), ("topic",)

    id: str = Field(default_factory=new_id)
    created: str = Field(default_factory=timestamp)
    db: str
    status: Literal["open", "approved", "rejected"] = "open"
    decided: str = ""
    kind: Literal["right", "corrected", "choice", "wrong"]
    by: str
    scope: str
    """That of its author's view."""
    run_id: str
    task: Task
    """With a question that stands alone."""
    sql: str
    note: str = ""
    """Of a choice, the rule that would join the notes."""
    comment: str = ""
    reviewer: str = ""
    reason: str = ""
    tells_author: bool = False
    """Its author may see the decision. A reason that was stored without this was meant for reviewers alone."""
    withdraws: tuple[str, str] | None = None
    """Once `wrong` is approved: the question and the query of the example that goes."""
    adds_example: bool = False

    @property
    def topic(self) -> str:
        """A later word of the same person on the same question replaces one that is still open."""
        about = self.by, self.task.question.casefold() or self.sql, self.task.evidence, self.kind == "choice"
        return hashlib.sha256(ascii(about).encode()).hexdigest()[:20]

    def to_dict(self) -> dict[str, Any]:
        own = self.model_dump(mode="json", exclude={"task", "scope", "withdraws", "adds_example", "tells_author"})
        return own | {"question": self.task.question, "evidence": self.task.evidence}


class AuditedQuery(Frozen):
    sql: str
    """Without its literals, which may be cells."""
    tables: tuple[str, ...]
    outcome: Literal["ran", "failed", "refused"]
    rows: int | None = None


class AuditRecord(Frozen):
    format_version: int = FORMAT_VERSION
    id: str = Field(default_factory=new_id)
    time: str = Field(default_factory=timestamp)
    user: str
    roles: tuple[str, ...] = ()
    kind: AuditKind
    status: str = ""
    db: str = ""
    run_id: str = ""
    question: str = ""
    detail: str = ""
    tables: tuple[str, ...] = ()
    rows: int | None = None
    queries: tuple[AuditedQuery, ...] = ()
    calls: int = 0
    tokens: int = 0
    cost: float | None = 0.0
    bytes_scanned: int | None = None
    seconds: float = 0.0
