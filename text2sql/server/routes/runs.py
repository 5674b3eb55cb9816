import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from text2sql.answer.answer import result_of
from text2sql.answer.charts import charts
from text2sql.awel.threads import in_thread, in_thread_until_cancelled
from text2sql.awel.triggers.http import until_client_leaves
from text2sql.errors import ConfigError
from text2sql.server.bodies import AnswerReply, ChoiceBody, Json
from text2sql.server.service import Service
from text2sql.store.records import Feedback

MEDIA = {"csv": "text/csv; charset=utf-8", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}


def run_routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/runs", tags=["runs"])

    @router.get("")
    def list_runs(
        limit: Annotated[int, Query(ge=1, le=500)] = 50,
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
        db: str | None = None,
    ) -> Response:
        """The newest first."""
        runs, total = service.latest(limit, offset, db)
        return Json({"runs": list(map(service.about, runs)), "total": total})

    @router.get("/{run_id}")
    def show_run(run_id: str) -> Response:
        """The answer with its prompts, its summary and the charts that fit; or how far an unfinished run has got."""
        saved, answer = service.run(run_id)
        if answer is None:
            steps = service.store.steps(run_id) if service.store else []
            return Json(service.about(saved) | {"trace": [step.to_dict(prompts=True) for step in steps]})
        shown = {"summary": answer.summary, "charts": charts(result_of(answer))}
        return Json(service.about(saved) | answer.to_dict(prompts=True) | shown)

    @router.delete("/{run_id}", status_code=204)
    def delete_run(run_id: str) -> None:
        service.delete(run_id)

    @router.post("/{run_id}/resume", response_model=AnswerReply)
    async def resume(run_id: str, request: Request) -> Response:
        """Finishes a run that was interrupted or failed."""
        saved, _ = await in_thread(service.run, run_id)
        model = saved.origin["model"] if saved.origin["model"] in service.config.models else None
        agent = await in_thread(service.agent, service.about(saved)["db"], model)
        return Json((await until_client_leaves(request, agent.aresume(run_id))).to_dict())

    @router.post("/{run_id}/choose", response_model=AnswerReply)
    async def choose(run_id: str, body: ChoiceBody, request: Request) -> Response:
        """Takes an option of the answer's `clarify`, with no model call."""
        return Json((await until_client_leaves(request, service.choose(run_id, body.option, body.keep))).to_dict())

    @router.post("/{run_id}/feedback")
    def feedback(run_id: str, body: Feedback) -> Response:
        """`right` also saves the question and its query as a verified example, and `wrong` withdraws that."""
        db, answer = service.answered(run_id)
        is_example = (
            body.verdict == "right" and answer.status == "answered" and bool(answer.question) and answer.is_one_query
        )
        if is_example:
            service.agent(db).mark_right(answer)
        is_withdrawn = body.verdict == "wrong" and service.agent(db).mark_wrong(answer)
        if service.store:
            service.store.runs.upsert(service.run(run_id)[0].replace(feedback=body))
        return Json({"verdict": body.verdict, "saved_example": is_example, "withdrew_example": is_withdrawn})

    @router.get("/{run_id}/download")
    async def download(run_id: str, request: Request, format: Literal["csv", "xlsx"] = "csv") -> Response:
        """All rows, past the row cap. No cell is a formula."""
        db, answer = await in_thread(service.answered, run_id)
        if not answer.columns:
            raise ConfigError(f"The run {run_id} has no rows to download.")
        agent = await in_thread(service.agent, db)
        path = Path(tempfile.mkdtemp()) / f"{answer.run_id}.{format}"
        try:
            work = in_thread_until_cancelled(lambda cancelled: agent.export(answer, path, cancelled))
            await until_client_leaves(request, work)
            headers = {"Content-Disposition": f'attachment; filename="{path.name}"'}
            return StreamingResponse(_chunks(path.open("rb")), media_type=MEDIA[format], headers=headers)
        finally:
            shutil.rmtree(path.parent, ignore_errors=True)  # The open file outlives its name.

    return router


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        yield from iter(lambda: file.read(2**18), b"")
