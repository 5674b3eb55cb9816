"""What people say of answers waits here for a reviewer. Only what is approved reaches the examples and the notes."""

from dataclasses import dataclass
from typing import Any

from text2sql.answer.answer import Answer
from text2sql.answer.formats import formats_of
from text2sql.answer.verifying import example_behind, examples_file
from text2sql.db.result import to_json
from text2sql.errors import AccessDenied, ConfigError, QueryError
from text2sql.knowledge.examples import verified
from text2sql.run.attempt import Attempt
from text2sql.run.checked import check_query
from text2sql.run.conversation import standing_alone
from text2sql.run.request import Task, new_task
from text2sql.source.view import View
from text2sql.sql.explanation import explain
from text2sql.store.records import timestamp
from text2sql.store.storage import QuerySpec
from text2sql.store.team import Proposal
from text2sql.team.accounting import OPERATOR, Accounting
from text2sql.team.landing import land

MOST_LISTED = 500
ROWS_SHOWN = 50


class UnknownProposal(ConfigError):
    """None has this id, or it is not for this reviewer."""


def _is_a_correction(later: Proposal, earlier: Proposal) -> bool:
    """To call the same query right after all is none."""
    if earlier.kind == "wrong":
        return later.sql != earlier.sql
    return earlier.kind == "corrected" and (later.sql == earlier.sql or later.kind == "corrected")


@dataclass(frozen=True)
class Review:
    """The queue of one database, as one caller has it."""

    accounting: Accounting
    view: View

    def propose(self, kind: str, answer: Answer, comment: str = "", note: str = "") -> Proposal:
        question = standing_alone(answer.question, answer.restated, answer.history)
        proposal = Proposal.model_validate(
            {
                "db": self.accounting.db,
                "kind": kind,
                "by": self._name,
                "scope": self.view.scope,
                "run_id": answer.run_id,
                "task": Task(
                    question=question, evidence=answer.evidence, today=answer.today or self.view.calendar.today()
                ),
                "sql": answer.sql or "" if answer.is_one_query else "",
                "note": note,
                "comment": comment,
                "withdraws": example_behind(answer, self.view) if kind == "wrong" else None,
            }
        )
        store = self.accounting.store
        with store.transaction():
            same = QuerySpec({"db": proposal.db, "status": "open", "topic": proposal.topic})
            # "This is wrong" and then a corrected query are one matter.
            for earlier in store.proposals.query(same) if kind in ("corrected", "right") else ():
                if _is_a_correction(proposal, earlier):
                    proposal = proposal.replace(
                        kind="corrected", comment=comment or earlier.comment, withdraws=earlier.withdraws
                    )
            store.proposals.delete_all(same)
            store.proposals.save(proposal)
            self.accounting.note("feedback", status=kind, run_id=answer.run_id, question=answer.question)
        return proposal

    def listed(self, status: str = "open") -> list[Proposal]:
        self._check_reviewer()
        spec = QuerySpec({"db": self.accounting.db, "status": status}, MOST_LISTED, newest_first="created")
        return list(filter(self._may_see, self.accounting.store.proposals.query(spec)))

    def shown(self, id: str, sql: str | None = None) -> dict[str, Any]:
        """With the first rows that its query, or another, now gives under the reviewer's own rights, and any doubts."""
        proposal = self._get(id)
        tried = Attempt(sql=sql or proposal.sql)
        if tried.sql:
            try:
                tried = tried.replace(result=self.view.query_as_asked(tried.sql, ROWS_SHOWN, self.view.limits.timeout))
            except QueryError as error:
                tried = tried.replace(error=str(error))
            self.accounting.note_queries("query", [tried], self.view.catalog, detail=f"proposal {id}")
        result = tried.result
        return proposal.to_dict() | {
            "columns": list(result.columns) if result else [],
            "rows": [list(map(to_json, row)) for row in result.rows] if result else [],
            "formats": formats_of(result, tried.sql) if result else [],
            "truncated": bool(result and result.truncated),
            "error": tried.error,
            "explanation": explain(tried.sql, self.view.known_catalog).text if result else "",
            "doubts": [one.message for one in check_query(tried.sql, self.view).findings] if result else [],
        }

    def approve(self, id: str, question: str = "", sql: str = "", note: str = "", reason: str = "") -> Proposal:
        """With any edits. To approve `wrong` withdraws the example behind it, and an edited query takes its place."""
        proposal = self._get(id)
        task = new_task(question, proposal.task.evidence, proposal.task.today) if question else proposal.task
        is_edited = sql.strip() not in ("", proposal.sql.strip())
        adds_example = proposal.kind in ("right", "corrected") or (proposal.kind == "wrong" and is_edited)
        proposal = proposal.replace(task=task, sql=sql or proposal.sql, note=note.strip() or proposal.note)
        if adds_example:
            examples_file(self.view)
            verified(task.question, proposal.sql, task.evidence, self.view, task.today)
        approved = self._decide(proposal.replace(status="approved", reason=reason, adds_example=adds_example))
        try:
            land(approved, self.view)
        except (ConfigError, OSError):
            self.accounting.store.proposals.update(proposal)
            raise
        return approved

    def reject(self, id: str, reason: str = "") -> Proposal:
        return self._decide(self._get(id).replace(status="rejected", reason=reason))

    @property
    def _name(self) -> str:
        return self.accounting.member.user.name if self.accounting.member else OPERATOR

    def _check_reviewer(self) -> None:
        member = self.accounting.member
        if member and not member.may_review(self.accounting.db):
            raise AccessDenied("Only a reviewer of this database can do that.")

    def _may_see(self, proposal: Proposal) -> bool:
        """A question may quote its author's rows, so a reviewer under a row rule sees only those of their like."""
        if proposal.scope == self.view.scope:
            return True
        return not self.view.limits_rows and (not proposal.sql or self.view.may_show(proposal.sql))

    def _get(self, id: str) -> Proposal:
        self._check_reviewer()
        found = self.accounting.store.proposals.look_up(id)
        if found is None or found.db != self.accounting.db or not self._may_see(found):
            raise UnknownProposal(f"There is no proposal '{id[:80]}' for you.")
        return found

    def _decide(self, proposal: Proposal) -> Proposal:
        store = self.accounting.store
        decided = proposal.replace(reviewer=self._name, decided=timestamp(), tells_author=True)
        with store.transaction():
            if not store.proposals.update(decided, status="open"):
                raise ConfigError("This proposal has been decided already, or its author has replaced it.")
            self.accounting.note(
                "review", status=decided.status, run_id=decided.run_id, detail=f"proposal {decided.id}"
            )
        return decided
