"""What a run keeps beside its state: the budget, and a record of each step."""

import uuid
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from text2sql.base.events import Listener, ignore
from text2sql.llm.budget import Budget
from text2sql.llm.cache import ReplyCache
from text2sql.run.journal import Journal
from text2sql.run.step import Step


def new_run_id() -> str:
    return f"{datetime.now():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:8]}"


@dataclass
class Run:
    budget: Budget
    listener: Listener = ignore
    out: Path | None = None
    cache: ReplyCache | None = None
    id: str = field(default_factory=new_run_id)
    journal: Journal = field(default_factory=Journal)
    plan: str = ""
    steps: list[Step] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)


current_run: ContextVar[Run] = ContextVar("text2sql_run")
current_step: ContextVar[Step] = ContextVar("text2sql_step")
