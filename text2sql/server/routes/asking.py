"""Starting, following and stopping runs."""

import json
from collections.abc import AsyncIterator
from dataclasses import asdict
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent

from text2sql.answer.answer import Answer, result_of
from text2sql.answer.rows_behind import ROWS_BEHIND, counted_once, rows_behind
from text2sql.answer.shape import Shape, title
from text2sql.api import Text2SQL
from text2sql.awel.threads import in_thread
from text2sql.awel.triggers.http import until_client_leaves
from text2sql.base.events import Listener, ignore
from text2sql.errors import ConfigError, Text2SQLError
from text2sql.run.request import RunRequest
from text2sql.server.bodies import AnswerReply, AskBody, ChoiceBody, Json, RowBody, SqlBody
from text2sql.server.events import stream_events
from text2sql.server.jobs import Jobs
from text2sql.server.monitoring import Monitor
from text2sql.server.runs import Runs
from text2sql.store.records import RUNNING

Prepared = tuple[str, Text2SQL, RunRequest]
"""With the name of its database."""


def asking_routes(runs: Runs, jobs: Jobs, monitor: Monitor) -> APIRouter:
    router, service = APIRouter(tags=["asking"]), runs.service

    async def answer(db: str, agent: Text2SQL, request: RunRequest, listener: Listener) -> Answer:
        result = None
        try:
            with monitor.running.track_inprogress():
                result = await runs.answer(agent, request, listener)
        finally:
            monitor.ended(db, request.plan or "sql", result)
        return result

    async def awaited(request: Request, prepared: Prepared) -> Response:
        return Json((await until_client_leaves(request, answer(*prepared, ignore))).to_dict())

    async def detached(db: str, agent: Text2SQL, run: RunRequest) -> Response:
        await agent.resources.check_limits(run)
        return Json(runs.about(await jobs.start(agent.resources.as_saved(run), partial(answer, db, agent, run))), 202)

    @router.post("/ask", response_model=AnswerReply)
    async def ask(body: AskBody, request: Request) -> Response:
        """Answers a question. A client that leaves cancels the run, unless that is detached."""

        def prepare() -> Prepared:
            db, earlier, follows = runs.followed(body.follows, body.db)
            uploads = tuple(earlier.uploads if earlier and body.uploads is None else body.uploads or ())
            agent = service.agent_with(db, body.model, uploads)
            run = agent.request(
                body.question, evidence=body.evidence, today=body.today, plan=body.plan, follows=follows
            )
            if earlier and not follows:
                run = run.replace(follows=earlier.id)
            return db, agent, run.replace(uploads=uploads)

        db, agent, run = prepared = await in_thread(prepare)
        if body.detach:
            return await detached(*prepared)
        if body.stream or EventSourceResponse.media_type in request.headers.get("accept", ""):
            await agent.resources.check_limits(run)  # Once a stream has begun, it can no longer be a 429.
            request.state.work = partial(answer, db, agent, run)
            return await stream_events(request)
        return await awaited(request, prepared)

    @router.post("/sql", response_model=AnswerReply)
    async def sql(body: SqlBody, request: Request) -> Response:
        """Runs a query as it is written, behind the guard."""

        def prepare() -> Prepared:
            db, earlier = runs.earlier(body.instead_of, body.db)
            uploads = earlier.saved.uploads if earlier else ()
            agent = service.agent_with(db, None, uploads)
            return (
                db,
                agent,
                agent.sql_request(body.sql, instead_of=earlier and earlier.answer).replace(uploads=uploads),
            )

        return await awaited(request, await in_thread(prepare))

    @router.post("/runs/{run_id}/choose", response_model=AnswerReply)
    async def choose(run_id: str, body: ChoiceBody, request: Request) -> Response:
        """Takes an option of the answer's `clarify`, or another reading, with no model call."""

        def prepare() -> Prepared:
            saved, earlier = runs.answered(run_id)
            if body.option not in range(1, len(earlier.rivals) + 1):
                raise ConfigError(f"This answer has no reading {body.option}.")
            agent = service.agent_of(saved)
            run = agent.sql_request(earlier.rivals[body.option - 1].sql, instead_of=earlier)
            return service.name_of(saved), agent, run.replace(how="reading", uploads=saved.uploads)

        if body.reading:
            return await awaited(request, await in_thread(prepare))
        return Json((await until_client_leaves(request, runs.choose(run_id, body.option, body.keep))).to_dict())

    @router.post("/runs/{run_id}/rows_behind", status_code=202)
    async def behind(run_id: str, body: RowBody) -> Response:
        """Starts a detached follow-up for the rows that one row adds up. The model writes it only if no rule can."""

        def prepare() -> Prepared:
            saved, earlier = runs.answered(run_id)
            if body.row >= len(earlier.rows) or (body.column or 0) >= len(earlier.columns) or not earlier.sql:
                raise ConfigError("This answer has no such row.")
            agent, row = service.agent_of(saved), earlier.rows[body.row]
            shape = Shape.of(result_of(earlier), earlier.sql)
            named = shape.label_of(row) or "this number"
            if body.column is not None and len(shape.measures) > 1:
                named += f" ({title(earlier.columns[body.column])})"
            if once := counted_once(earlier.sql, agent.view.dialect, body.column):
                named += f", of which each {once} was counted once"
            run = agent.request(f"{ROWS_BEHIND} {named}", follows=earlier, today=earlier.today)
            if query := rows_behind(earlier.sql, row, agent.view, body.column):
                run = run.replace(sql=query, plan=None, how="detail")
            elif not agent.view.shares_values:
                raise ConfigError("No rule can find the rows behind this one, and the model is not shown values.")
            return service.name_of(saved), agent, run.replace(uploads=saved.uploads)

        return await detached(*await in_thread(prepare))

    @router.post("/runs/{run_id}/resume", response_model=AnswerReply)
    async def resume(run_id: str, request: Request, detach: bool = False) -> Response:
        """Finishes a run that was interrupted or failed."""
        saved = await in_thread(runs.own, run_id)
        if detach and jobs.is_running(run_id):
            return Json(runs.about(saved), 202)
        agent = await in_thread(service.agent_of, saved)
        try:
            owner, run, ended = await in_thread(agent.resumption, run_id)
        except ConfigError:
            latest = await in_thread(runs.own, run_id)
            if detach and (latest.standing == RUNNING or latest.status != saved.status):  # Another tab was quicker.
                return Json(runs.about(latest), 202)
            raise
        if ended:
            return Json(runs.about(saved), 202) if detach else Json(ended.to_dict())
        prepared = service.name_of(saved), owner, run
        return await (detached(*prepared) if detach else awaited(request, prepared))

    def own_id(run_id: str) -> str:
        return run_id if jobs.has(run_id, service.owner) else runs.own(run_id).id

    @router.get("/runs/{run_id}/events", response_class=EventSourceResponse)
    async def events(run_id: Annotated[str, Depends(own_id)]) -> AsyncIterator[ServerSentEvent]:
        """The events of a detached run from its start, and last `end` or `error`."""
        try:
            async for event in jobs.events(run_id):
                yield ServerSentEvent(event=event.kind, raw_data=json.dumps(asdict(event)))
            yield ServerSentEvent(event="end", raw_data="{}")
        except Text2SQLError as error:
            yield ServerSentEvent(event="error", raw_data=json.dumps({"detail": str(error)}))

    @router.post("/runs/{run_id}/stop", status_code=204)
    async def stop(run_id: Annotated[str, Depends(own_id)]) -> None:
        """Stops a detached run, on whichever server it is."""
        if jobs.is_running(run_id) or (await in_thread(runs.own, run_id)).status == RUNNING:
            await jobs.stop(run_id)

    return router
