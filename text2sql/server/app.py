"""Puts the HTTP server together."""

import asyncio
import logging
import warnings
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.routing import Route

from text2sql.awel import DAG, DAGError, Trigger
from text2sql.awel.flow.body import WrongInput
from text2sql.awel.threads import in_thread
from text2sql.config.sections import ServiceSettings
from text2sql.errors import (
    AccessDenied,
    BrokenRole,
    ConfigError,
    DatabaseUnavailable,
    LimitReached,
    QueryError,
    Text2SQLError,
    UnreadableDatabase,
)
from text2sql.server.boards import Boards, UnknownBoard
from text2sql.server.bodies import Json
from text2sql.server.gate import MCP, Gate, HostPages
from text2sql.server.jobs import Jobs
from text2sql.server.mcp import over_http
from text2sql.server.monitoring import Monitor
from text2sql.server.routes.asking import asking_routes
from text2sql.server.routes.boards import board_routes
from text2sql.server.routes.catalog import catalog_routes
from text2sql.server.routes.page import page_routes
from text2sql.server.routes.runs import conversation_routes, run_routes
from text2sql.server.routes.signing_in import sign_in_routes
from text2sql.server.routes.team import team_routes
from text2sql.server.routes.uploads import upload_routes
from text2sql.server.runs import Runs
from text2sql.server.service import Service
from text2sql.server.uploads import UnknownUpload
from text2sql.store.runs import UnknownRun
from text2sql.team.review import UnknownProposal

API = "/api/v1"
FLOWS = f"{API}/awel/trigger"
STATUSES = {
    UnknownRun: 404,
    UnknownProposal: 404,
    UnknownBoard: 404,
    UnknownUpload: 404,
    AccessDenied: 403,
    BrokenRole: 503,
    LimitReached: 429,
    UnreadableDatabase: 503,
    DatabaseUnavailable: 503,
    ConfigError: 400,
    QueryError: 400,
    WrongInput: 422,
    Text2SQLError: 503,
    OSError: 503,
}

log = logging.getLogger("text2sql.server")


def create_app(
    service: Service, settings: ServiceSettings, flows: Sequence[DAG] = (), is_exposed: bool = False
) -> FastAPI:
    """An exposed server has a token or accounts, and answers under any host name unless the settings list some."""
    # FastAPI hides this one itself, but by a filter that another thread can take away.
    warnings.filterwarnings("ignore", "The 'alias' attribute with value 'body'")
    service.is_gated = True
    runs, jobs = Runs(service), Jobs(service.store, settings.max_concurrent)
    boards, tools = Boards(runs, settings), over_http(runs, settings.max_body)
    flows = [*flows, boards.flow()] if settings.deliveries else flows
    triggers = [node for dag in flows for node in dag.trigger_nodes if isinstance(node, Trigger)]

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        listening = [asyncio.create_task(_listen(trigger)) for trigger in triggers]
        async with tools.run():
            yield
        await jobs.close()
        for task in listening:
            task.cancel()
        await asyncio.gather(*listening, return_exceptions=True)

    # FastAPI's own pages of documentation load their scripts from the internet.
    app = FastAPI(
        title="text2sql",
        version=version("text2sql"),
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        max_body_size=settings.max_body,
    )
    monitor = Monitor()
    routers = [
        asking_routes(runs, jobs, monitor),
        run_routes(runs, jobs),
        conversation_routes(runs),
        board_routes(boards),
    ]
    routers += [catalog_routes(service), upload_routes(service, settings.max_upload), team_routes(service)]
    for router in routers:
        app.include_router(router, prefix=API)
    app.include_router(sign_in_routes(service, settings.public_url))
    app.router.routes.append(Route(MCP, StreamableHTTPASGIApp(tools)))
    app.include_router(_flow_routes(triggers))
    app.include_router(page_routes())

    @app.get("/metrics", tags=["monitoring"])
    def metrics() -> Response:
        """For Prometheus."""
        service.check_admin()
        return Response(generate_latest(monitor.registry), media_type=CONTENT_TYPE_LATEST)

    async def explained(request: Request, error: Exception) -> Response:
        if isinstance(error, AccessDenied):
            await in_thread(service.note_refusal, error)
        return _explained(error)

    for kind in (*STATUSES, RequestValidationError, Exception):
        app.add_exception_handler(kind, explained)
    app.add_middleware(Gate, service, settings, is_exposed)
    app.add_middleware(HostPages, service)
    return app


def _flow_routes(triggers: list[Trigger]) -> APIRouter:
    router = APIRouter()
    try:
        for trigger in triggers:
            trigger.mount_to_router(router, FLOWS)
    except DAGError as error:
        raise ConfigError(str(error)) from error
    return router


async def _listen(trigger: Trigger) -> None:
    try:
        await trigger.listen()
    except Exception as error:
        log.error("The trigger %s has stopped: %r", trigger, error)


def _explained(error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        problems = (f"{'.'.join(map(str, one['loc'][1:])) or 'The body'}: {one['msg']}." for one in error.errors()[:5])
        return Json({"detail": " ".join(problems)}, 422)
    status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), None)
    detail = str(error) if status else f"The request failed with {type(error).__name__}. The server's log has more."
    headers = {"Retry-After": str(error.seconds_to_wait)} if isinstance(error, LimitReached) else None
    return Json({"detail": detail}, status or 500, headers)
