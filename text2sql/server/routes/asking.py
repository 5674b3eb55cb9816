import json
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import aclosing
from dataclasses import asdict
from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from text2sql.answer.answer import Answer
from text2sql.api import Text2SQL
from text2sql.asking.streaming import events_then_answer
from text2sql.awel.threads import in_thread
from text2sql.awel.triggers.http import until_client_leaves
from text2sql.base.events import Event, Listener, ignore
from text2sql.errors import Text2SQLError
from text2sql.server.bodies import AnswerReply, AskBody, Json, SqlBody
from text2sql.server.monitoring import Monitor
from text2sql.server.service import Service
from text2sql.store.records import SavedRun

EVENTS = "text/event-stream"


def asking_routes(service: Service, monitor: Monitor) -> APIRouter:
    router = APIRouter(tags=["asking"])

    async def answer(db: str, agent: Text2SQL, saved: SavedRun, listener: Listener) -> Answer:
        result = None
        try:
            with monitor.running.track_inprogress():
                result = await agent._answer(saved, listener)
        finally:
            monitor.ended(db, saved.plan or "sql", result)
        service.hold_if_unsaved(saved, result)
        return result

    @router.post("/ask", response_model=AnswerReply)
    async def ask(body: AskBody, request: Request) -> Response:
        """Answers a question. A client that leaves cancels the run."""

        def prepared() -> tuple[str, Text2SQL, SavedRun]:
            db, follows = service.earlier(body.follows, body.db)
            agent = service.agent(db, body.model)
            return db, agent, agent._answerer.asking(body.question, body.evidence, body.today, body.plan, None, follows)

        work = partial(answer, *await in_thread(prepared))
        if body.stream or EVENTS in request.headers.get("accept", ""):
            return _Events(_events(work), media_type=EVENTS, headers={"X-Accel-Buffering": "no"})
        return Json((await until_client_leaves(request, work(ignore))).to_dict())

    @router.post("/sql", response_model=AnswerReply)
    async def sql(body: SqlBody, request: Request) -> Response:
        """Runs a query as it is written, behind the guard."""
        db, instead_of = await in_thread(service.earlier, body.instead_of, body.db)
        agent = await in_thread(service.agent, db)
        saved = agent._answerer.querying(body.sql, None, instead_of)
        return Json((await until_client_leaves(request, answer(db, agent, saved, ignore))).to_dict())

    return router


class _Events(StreamingResponse):
    async def __call__(self, *arguments: Any) -> None:
        """Starlette leaves a stream open if the client goes between two events, and the run would go on."""
        async with aclosing(self.body_iterator):  # type: ignore[type-var]
            await super().__call__(*arguments)


async def _events(work: Callable[[Listener], Coroutine[Any, Any, Answer]]) -> AsyncIterator[str]:
    try:
        async with aclosing(events_then_answer(work)) as items:
            async for item in items:
                kind, data = (item.kind, asdict(item)) if isinstance(item, Event) else ("answer", item.to_dict())
                yield f"event: {kind}\ndata: {json.dumps(data)}\n\n"
    except Text2SQLError as error:
        yield f"event: error\ndata: {json.dumps({'detail': str(error)})}\n\n"
