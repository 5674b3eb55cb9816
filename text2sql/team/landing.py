"""Writes approved proposals into the examples and notes files, on every server of the team."""

import hashlib
import logging
import time
from contextlib import suppress
from pathlib import Path

from text2sql.answer.verifying import examples_file, notes_file
from text2sql.base.appending import locked
from text2sql.base.files import data_dir, make_dir, read_text, write_text
from text2sql.errors import Text2SQLError
from text2sql.knowledge.examples import Approval, Example, add_examples, columns_digest, withdraw_example
from text2sql.knowledge.notes import add_rule
from text2sql.source.view import View
from text2sql.store.records import timestamp
from text2sql.store.runs import RunStore
from text2sql.store.storage import QuerySpec
from text2sql.store.team import Proposal

SECONDS_BETWEEN_LOOKS = 2.0
SECONDS_AFTER_A_FAILURE = 60.0
DAYS_OF_OVERLAP = 0.01
"""The servers' clocks may differ."""

log = logging.getLogger("text2sql.server")


def land(proposal: Proposal, view: View) -> None:
    """Nothing is written twice, since servers may share their files. Raises ConfigError or OSError."""
    path = notes_file(view) if proposal.kind == "choice" else examples_file(view)
    approval = Approval(
        proposal=proposal.id, proposed_by=proposal.by, by=proposal.reviewer, at=proposal.decided[:19] + "Z"
    )
    with locked(_record_of(proposal.db, view)):
        if not (path.exists() and proposal.id in read_text(path)):
            _write(proposal, approval, path, view)
        record = _record_of(proposal.db, view)
        write_text(make_dir(record.parent) / record.name, "\n".join([*_landed(record), proposal.id]))


class Follower:
    """Lands what was approved on other servers. What this machine has landed once stays gone if someone deletes it."""

    def __init__(self, store: RunStore, db: str, view: View) -> None:
        self._store, self._db, self._view = store, db, view
        self._since, self._next_look = "", 0.0

    def catch_up(self) -> None:
        """A failure is logged, and tried again later. It costs no answer."""
        if time.monotonic() < self._next_look:
            return
        self._next_look, since = time.monotonic() + SECONDS_BETWEEN_LOOKS, timestamp(DAYS_OF_OVERLAP)
        try:
            spec = QuerySpec({"db": self._db, "status": "approved"}, above={"decided": self._since})
            approved = self._store.proposals.query(spec)
            landed = set(_landed(_record_of(self._db, self._view))) if approved else set()
            for proposal in sorted(approved, key=lambda one: one.decided):
                if proposal.id not in landed:
                    land(proposal, self._view)
            self._since = since
        except (Text2SQLError, OSError) as error:
            self._next_look += SECONDS_AFTER_A_FAILURE
            log.error("Approved proposals about %s cannot be written here: %s", self._db, error)


def _write(proposal: Proposal, approval: Approval, path: Path, view: View) -> None:
    task = proposal.task
    if proposal.kind == "choice":
        add_rule(path, proposal.note, approval.model_dump())
    if proposal.withdraws:
        withdraw_example(path, proposal.withdraws[0], task.evidence, proposal.withdraws[1], approval)
    if proposal.adds_example:
        example = Example(
            question=task.question,
            sql=proposal.sql.strip(),
            evidence=task.evidence,
            columns=columns_digest(proposal.sql, view.catalog),
            verified_on=task.today,
            approved=approval,
        )
        add_examples(path, [example])


def _record_of(db: str, view: View) -> Path:
    """The file that lists the proposals which this machine has landed."""
    place = db, view.source.settings.examples and view.source.settings.examples.resolve()
    return data_dir() / "landed" / f"{hashlib.sha256(ascii(place).encode()).hexdigest()[:16]}-v1.txt"


def _landed(record: Path) -> list[str]:
    with suppress(FileNotFoundError):
        return record.read_text(encoding="utf-8").split()
    return []
