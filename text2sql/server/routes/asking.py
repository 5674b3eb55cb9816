from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.sse import EventSourceResponse

from text2sql.answer.answer import Answer
from text2sql.api import Text2SQL
from text2sql.awel.threads import in_thread
from text2sql.awel.triggers.http import until_client_leaves
from text2sql.base.events import Listener, ignore
from text2sql.run.request import RunRequest
from text2sql.server.bodies import AnswerReply, AskBody, Json, SqlBody
from text2sql.server.events import stream_events
from text2sql.server.monitoring import Monitor
from text2sql.server.service import Service


def asking_routes(service: Service, monitor: Monitor) -> APIRouter:
    router = APIRouter(tags=["asking"])

    async def answer(db: str, agent: Text2SQL, request: RunRequest, listener: Listener) -> Answer:
        result = None
        try:
            with monitor.running.track_inprogress():
                result = await service.answer(agent, request, listener)
        finally:
            monitor.ended(db, request.plan or "sql", result)
        return result

    @router.post("/ask", response_model=AnswerReply)
    async def ask(body: AskBody, request: Request) -> Response:
        """Answers a question. A client that leaves cancels the run."""

        def prepared() -> tuple[str, Text2SQL, RunRequest]:
            db, follows = service.earlier(body.follows, body.db)
            agent = service.agent(db, body.model)
            return (
                db,
                agent,
                agent.request(body.question, evidence=body.evidence, today=body.today, plan=body.plan, follows=follows),
            )

        db, agent, run = await in_thread(prepared)
        work = request.state.work = partial(answer, db, agent, run)
        if body.stream or EventSourceResponse.media_type in request.headers.get("accept", ""):
            await agent.resources.check_limits(run)  # Once a stream has begun, it can no longer be a 429.
            return await stream_events(request)
        return Json((await until_client_leaves(request, work(ignore))).to_dict())

    @router.post("/sql", response_model=AnswerReply)
    async def sql(body: SqlBody, request: Request) -> Response:
        """Runs a query as it is written, behind the guard."""
        db, instead_of = await in_thread(service.earlier, body.instead_of, body.db)
        agent = await in_thread(service.agent, db)
        work = answer(db, agent, agent.sql_request(body.sql, instead_of=instead_of), ignore)
        return Json((await until_client_leaves(request, work)).to_dict())

    return router
