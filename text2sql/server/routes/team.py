"""The review queue, usage and the audit trail."""

import datetime as dt
from collections.abc import Iterator
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from text2sql.errors import AccessDenied
from text2sql.server.bodies import ApprovalBody, Json, PreviewBody, RejectionBody
from text2sql.server.downloads import attachment, draft_file
from text2sql.server.service import Service
from text2sql.store.team import AuditRecord
from text2sql.team.limits import uses
from text2sql.team.reports import export_audit, start_of, usage_of

DAYS_OF_USAGE = 30

Since = Annotated[dt.date | None, Query(description="The first day, in UTC.")]
Until = Annotated[dt.date | None, Query(description="The day after the last.")]


def team_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["team"])

    def records(since: dt.date | None, until: dt.date | None, user: str | None) -> Iterator[AuditRecord]:
        if user and not user.isprintable():
            return iter(())
        return service.team_store.audit.records(start_of(since), start_of(until), user)

    @router.get("/proposals")
    def proposals(status: Literal["open", "approved", "rejected"] = "open") -> Response:
        """Those about the databases that the caller reviews, the newest first."""
        if not service.reviewed:
            raise AccessDenied("Only a reviewer can see the proposals.")
        found = [one for db in service.reviewed for one in service.review(db).listed(status)]
        return Json({"proposals": [one.to_dict() for one in sorted(found, key=lambda one: one.created, reverse=True)]})

    @router.get("/proposals/{id}")
    def proposal(id: str) -> Response:
        """With the rows that its query gives the reviewer."""
        return Json(service.review_of(id).shown(id))

    @router.post("/proposals/{id}/preview")
    def preview(id: str, body: PreviewBody) -> Response:
        """The same, for an edited query."""
        return Json(service.review_of(id).shown(id, body.sql))

    @router.post("/proposals/{id}/approve")
    def approve(id: str, body: ApprovalBody | None = None) -> Response:
        """With any edits. It lands in the examples or the notes."""
        return Json(service.review_of(id).approve(id, **(body.model_dump() if body else {})).to_dict())

    @router.post("/proposals/{id}/reject")
    def reject(id: str, body: RejectionBody | None = None) -> Response:
        return Json(service.review_of(id).reject(id, body.reason if body else "").to_dict())

    @router.get("/usage")
    def usage(since: Since = None, until: Until = None) -> Response:
        """By user, with the questions that fail most, by default for 30 days; and the caller's own limits.

        Only an admin sees others' usage.
        """
        member, now = service.member, dt.datetime.now(dt.UTC)
        since = since or now.date() - dt.timedelta(DAYS_OF_USAGE - 1)
        own = member.user.name if member and not member.is_admin else None
        found = uses(member.limits if member else (), service.team_store.audit, now)
        limits = [one._asdict() | {"until": one.until.isoformat()} for one in found]
        return Json(usage_of(records(since, until, own)) | {"since": since.isoformat(), "limits": limits})

    @router.get("/audit")
    def audit(
        since: Since = None, until: Until = None, user: str | None = None, format: Literal["jsonl", "csv"] = "jsonl"
    ) -> Response:
        """The audit trail, the oldest record first. It is for admins."""
        service.check_admin()
        with draft_file(f"audit.{format}") as path:
            export_audit(records(since, until, user), path)
            service.note("download", detail="the audit trail")
            return attachment(path)

    return router
