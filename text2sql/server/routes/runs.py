"""Saved runs and conversations, and what can be done with an answer."""

import codecs
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from text2sql.answer.answer import Answer
from text2sql.answer.next_questions import next_questions
from text2sql.awel.threads import in_thread, in_thread_until_cancelled
from text2sql.awel.triggers.http import until_client_leaves
from text2sql.errors import ConfigError, UnreadableDatabase
from text2sql.server.bodies import ChartBody, Json, ShareBody, TitleBody
from text2sql.server.charting import chart_for
from text2sql.server.conversations import Conversations
from text2sql.server.downloads import attachment, draft_file
from text2sql.server.feedback import give_feedback, review_of, standing_of
from text2sql.server.jobs import Jobs
from text2sql.server.paging import Paging, page_reply
from text2sql.server.runs import Runs, Whose
from text2sql.server.showing import for_readers
from text2sql.store.records import Feedback, SavedRun, timestamp

Limit = Annotated[int, Query(ge=1, le=500)]
Offset = Annotated[int, Query(ge=0, le=10**9)]


def run_routes(runs: Runs, jobs: Jobs) -> APIRouter:
    router, service = APIRouter(prefix="/runs", tags=["runs"]), runs.service

    @router.get("")
    def list_runs(
        limit: Limit = 50,
        offset: Offset = 0,
        db: str | None = None,
        whose: Annotated[
            Whose | None, Query(description="By default an admin's are all, and anyone else's own.")
        ] = None,
    ) -> Response:
        """The newest first."""
        found, total = runs.latest(limit, offset, db, whose)
        return Json({"runs": list(map(runs.about, found)), "total": total})

    @router.get("/{run_id}")
    def show_run(run_id: str, prompts: bool = True) -> Response:
        """The answer with its prompts, its summary and its charts; or how far an unfinished run has got.

        A run that was shared with the caller runs again under their rights, and the reply is that new run.
        """
        saved, answer = runs.seen(run_id)
        about = runs.about(saved) | {"how": saved.how, "uploads": list(saved.uploads)}
        if answer is None:
            steps = service.store.steps(run_id) if service.store and runs.may_see(saved) else []
            return Json(about | {"trace": [one.to_dict(prompts) for one in steps], "stopped": jobs.was_stopped(run_id)})
        return Json(about | answer.to_dict(prompts) | for_readers(answer, saved.chart) | from_database(saved, answer))

    def from_database(saved: SavedRun, answer: Answer) -> dict[str, object]:
        """A saved answer opens even while its database is away, or its upload is gone."""
        try:
            agent = service.agent_of(saved)
            offered = next_questions(answer, agent.view.known_catalog)
            return {
                "next_questions": offered,
                "standing": standing_of(saved, answer, agent),
                "review": review_of(saved, agent),
            }
        except (ConfigError, UnreadableDatabase):
            return {"next_questions": [], "standing": None, "review": None}

    @router.delete("/{run_id}", status_code=204)
    def delete_run(run_id: str) -> None:
        runs.delete(runs.own(run_id))

    @router.post("/{run_id}/feedback")
    def feedback(run_id: str, body: Feedback) -> Response:
        """`right` saves a verified example, and `wrong` withdraws it. With accounts, either goes to the reviewers."""
        saved, answer = runs.answered(run_id)
        done = give_feedback(body, saved, answer, service.agent(service.name_of(saved)))
        runs.change(saved, feedback=body)
        return Json({"verdict": body.verdict, **done})

    @router.post("/{run_id}/share")
    def share(run_id: str, body: ShareBody) -> Response:
        """Lets others open the run. They see its question and its query, and get rows under their own rights."""
        return Json(runs.about(runs.share(run_id, body.readers)))

    @router.post("/{run_id}/select", status_code=204)
    def select(run_id: str) -> None:
        """Makes this version of a turn the one that its conversation shows."""
        runs.change(runs.own(run_id), chosen=timestamp())

    @router.post("/{run_id}/chart")
    async def chart(run_id: str, body: ChartBody, request: Request) -> Response:
        """Changes the answer's chart, and keeps that. A wish that no rule understands costs a model call."""
        saved, answer = await in_thread(runs.answered, run_id)
        agent = await in_thread(service.agent_of, saved)
        found = await until_client_leaves(request, chart_for(body, saved, answer, agent))
        await in_thread(lambda: runs.change(saved, chart=found["choice"]))
        return Json(found)

    @router.get("/{run_id}/rows")
    async def rows(run_id: str, request: Request, paging: Annotated[Paging, Query()]) -> Response:
        """A page of the whole result, past the row cap. The query runs again. `total` is null while it is not known."""
        saved, answer = await in_thread(runs.answered, run_id)
        return await page_reply(request, paging, answer, await in_thread(service.agent_of, saved))

    @router.get("/{run_id}/download")
    async def download(
        run_id: str,
        request: Request,
        format: Literal["csv", "xlsx"] = "csv",
        bom: Annotated[bool, Query(description="Begin a CSV with the mark by which Excel knows UTF-8.")] = False,
    ) -> Response:
        """All rows, past the row cap. No cell is a formula."""
        saved, answer = await in_thread(runs.answered, run_id)
        if not answer.columns:
            raise ConfigError(f"The run {run_id} has no rows to download.")
        uploads = saved.uploads if answer.truncated else ()  # Saved rows need no file.
        agent = await in_thread(service.agent_with, service.name_of(saved), None, uploads)
        with draft_file(f"{answer.run_id}.{format}") as path:
            work = in_thread_until_cancelled(lambda cancelled: agent.export(answer, path, cancelled))
            await until_client_leaves(request, work)
            return attachment(path, codecs.BOM_UTF8 if bom and format == "csv" else b"")

    return router


def conversation_routes(runs: Runs) -> APIRouter:
    router, conversations = APIRouter(prefix="/conversations", tags=["runs"]), Conversations(runs)

    @router.get("")
    def list_conversations(
        search: Annotated[str, Query(max_length=200)] = "", db: str | None = None, limit: Limit = 50, offset: Offset = 0
    ) -> Response:
        """The caller's own, the latest first."""
        found, total = conversations.listed(search, db, limit, offset)
        return Json({"conversations": found, "total": total})

    @router.get("/{id}")
    def show_conversation(id: str) -> Response:
        """With its turns, each of which names its runs."""
        return Json(conversations.shown(id))

    @router.patch("/{id}")
    def rename_conversation(id: str, body: TitleBody) -> Response:
        return Json(conversations.rename(id, body.title))

    @router.delete("/{id}", status_code=204)
    def delete_conversation(id: str) -> None:
        conversations.delete(id)

    return router
