from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from text2sql.answer.answer import result_of
from text2sql.answer.charts import charts
from text2sql.awel.threads import in_thread, in_thread_until_cancelled
from text2sql.awel.triggers.http import until_client_leaves
from text2sql.errors import ConfigError
from text2sql.server.bodies import AnswerReply, ChoiceBody, Json, ShareBody
from text2sql.server.downloads import attachment, draft_file
from text2sql.server.service import Service, Whose
from text2sql.store.records import Feedback


def run_routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/runs", tags=["runs"])

    @router.get("")
    def list_runs(
        limit: Annotated[int, Query(ge=1, le=500)] = 50,
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
        db: str | None = None,
        whose: Annotated[
            Whose | None, Query(description="By default an admin's are all, and anyone else's own.")
        ] = None,
    ) -> Response:
        """The newest first."""
        runs, total = service.latest(limit, offset, db, whose)
        return Json({"runs": list(map(service.about, runs)), "total": total})

    @router.get("/{run_id}")
    def show_run(run_id: str) -> Response:
        """The answer with its prompts, its summary and the charts that fit; or how far an unfinished run has got.

        A run that was shared with the caller runs again under their rights, and the reply is that new run.
        """
        saved, answer = service.seen(run_id)
        if answer is None:
            steps = service.store.steps(run_id) if service.store and service.may_see(saved) else []
            return Json(service.about(saved) | {"trace": [step.to_dict(prompts=True) for step in steps]})
        shown = {"summary": answer.summary, "charts": charts(result_of(answer))}
        return Json(service.about(saved) | answer.to_dict(prompts=True) | shown)

    @router.delete("/{run_id}", status_code=204)
    def delete_run(run_id: str) -> None:
        service.delete(run_id)

    @router.post("/{run_id}/resume", response_model=AnswerReply)
    async def resume(run_id: str, request: Request) -> Response:
        """Finishes a run that was interrupted or failed."""
        saved, _ = await in_thread(service.own, run_id)
        model = saved.origin["model"] if saved.origin["model"] in service.config.models else None
        agent = await in_thread(service.agent, service.about(saved)["db"], model)
        return Json((await until_client_leaves(request, agent.aresume(run_id))).to_dict())

    @router.post("/{run_id}/choose", response_model=AnswerReply)
    async def choose(run_id: str, body: ChoiceBody, request: Request) -> Response:
        """Takes an option of the answer's `clarify`, with no model call."""
        return Json((await until_client_leaves(request, service.choose(run_id, body.option, body.keep))).to_dict())

    @router.post("/{run_id}/feedback")
    def feedback(run_id: str, body: Feedback) -> Response:
        """`right` saves a verified example, and `wrong` withdraws it. With accounts, either goes to the reviewers."""
        db, answer = service.answered(run_id)
        agent, is_reviewed = service.agent(db), service.member is not None
        is_example = (
            body.verdict == "right" and answer.status == "answered" and bool(answer.question) and answer.is_one_query
        )
        if is_example:
            agent.mark_right(answer, body.comment)
        is_withdrawn = body.verdict == "wrong" and agent.mark_wrong(answer, body.comment)
        if service.store:
            service.store.runs.upsert(service.own(answer.run_id)[0].replace(feedback=body))
        return Json(
            {
                "verdict": body.verdict,
                "saved_example": is_example and not is_reviewed,
                "withdrew_example": is_withdrawn,
                "proposed": is_reviewed and (is_example or body.verdict == "wrong"),
            }
        )

    @router.post("/{run_id}/share")
    def share(run_id: str, body: ShareBody) -> Response:
        """Lets others open the run. They see its question and its query, and get rows under their own rights."""
        return Json(service.about(service.share(run_id, body.readers)))

    @router.get("/{run_id}/download")
    async def download(run_id: str, request: Request, format: Literal["csv", "xlsx"] = "csv") -> Response:
        """All rows, past the row cap. No cell is a formula."""
        db, answer = await in_thread(service.answered, run_id)
        if not answer.columns:
            raise ConfigError(f"The run {run_id} has no rows to download.")
        agent = await in_thread(service.agent, db)
        with draft_file(f"{answer.run_id}.{format}") as path:
            work = in_thread_until_cancelled(lambda cancelled: agent.export(answer, path, cancelled))
            await until_client_leaves(request, work)
            return attachment(path)

    return router
