"""What a run keeps beside its state. Its branches share it."""

from dataclasses import dataclass, field
from pathlib import Path

from text2sql.base.events import Listener
from text2sql.llm.budget import Budget
from text2sql.llm.cache import ReplyCache
from text2sql.run.attempt import Attempt
from text2sql.run.journal import Journal
from text2sql.run.step import StepRecord


@dataclass
class Run:
    id: str
    plan: str
    budget: Budget
    listener: Listener
    out: Path | None = None
    cache: ReplyCache | None = None
    journal: Journal = field(default_factory=Journal)
    steps: list[StepRecord] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """About its calls, whichever attempt wins."""
    scans: list[int] = field(default_factory=list)
    """The bytes of each query, on an engine that charges for them."""
    executed: list[Attempt] = field(default_factory=list)
    """Each query that a node or a tool has run, for the audit trail."""
