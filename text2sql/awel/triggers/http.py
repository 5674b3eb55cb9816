"""FastAPI is imported only once a trigger is mounted."""

import asyncio
import inspect
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing
from typing import TYPE_CHECKING, Annotated, Any, TypeVar
from urllib.parse import quote

from pydantic import BaseModel

from text2sql.awel.context import SKIP_DATA
from text2sql.awel.dag import DAGError
from text2sql.awel.streams import StreamCall
from text2sql.awel.triggers.trigger import Trigger

if TYPE_CHECKING:
    from fastapi import APIRouter, Request

T = TypeVar("T")
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
CLIENT_LEFT = 499


class HttpTrigger(Trigger):
    """Runs its DAG for a request, and replies with the output of its one leaf.

    The data is a `request_body`, read from the query parameters for GET and DELETE; without one, it is a dict.
    """

    def __init__(
        self,
        endpoint: str,
        methods: str | Sequence[str] = "GET",
        request_body: type[Any] | None = None,
        streaming_response: bool = False,
        streaming_predict_func: Callable[[Any], bool] | None = None,
        response_model: type[Any] | None = None,
        response_media_type: str | None = None,
        status_code: int = 200,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.endpoint = endpoint
        self.methods = [method.upper() for method in ([methods] if isinstance(methods, str) else methods)]
        if unknown := set(self.methods) - set(METHODS):
            raise DAGError(f"'{min(unknown)}' is not an HTTP method. Choose from: {', '.join(METHODS)}.")
        self.data_type = request_body
        self._streams = streaming_predict_func or (lambda _: streaming_response)
        self._media_type = response_media_type
        self._route = {"response_model": response_model, "status_code": status_code}

    def mount_to_router(self, router: "APIRouter", global_prefix: str | None = None) -> None:
        self._dag._check()
        for method in self.methods:
            add_route(self, router, global_prefix, self.endpoint, method, self._respond, **self._route)

    async def _respond(self, request: "Request", data: Any) -> Any:
        from fastapi.responses import Response, StreamingResponse

        if self._streams(data):
            items = await until_client_leaves(request, self._dag.leaf_nodes[0].call_stream(data))
            return StreamingResponse(_chunks(items), media_type=self._media_type or "text/event-stream")
        output = await until_client_leaves(request, self.trigger(data))
        is_raw = self._media_type and isinstance(output, str | bytes)
        return Response(output, media_type=self._media_type) if is_raw else output

    def _check_wiring(self) -> None:
        super()._check_wiring()
        if len(leaves := self._dag.leaf_nodes) != 1:
            names = ", ".join(map(str, leaves))
            raise DAGError(f"DAG '{self._dag.dag_id}' has the leaves {names}; an HTTP flow replies with one.")


def add_route(
    trigger: Trigger,
    router: "APIRouter",
    prefix: str | None,
    endpoint: str,
    method: str,
    respond: Callable[["Request", Any], Awaitable[Any]],
    **options: Any,
) -> None:
    from fastapi import Body, Query, Request

    dag_id, body = trigger._dag.dag_id, trigger.data_type
    path = f"{(prefix or '').rstrip('/')}/{endpoint.replace('{dag_id}', quote(dag_id, safe='')).lstrip('/')}"
    for route in router.routes:
        if getattr(route, "path", None) == router.prefix + path and method in getattr(route, "methods", ()):
            raise DAGError(f"DAG '{dag_id}' wants {method} {path}, which another flow has.")
    in_query = method in ("GET", "DELETE")
    is_model = isinstance(body, type) and issubclass(body, BaseModel)

    async def handle(request: Request, data: Any = None) -> Any:
        if not is_model and (in_query or data is None):
            data = dict(request.query_params)
        return await respond(request, data | request.path_params if isinstance(data, dict) else data)

    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [inspect.Parameter("request", keyword, annotation=Request)]
    if is_model or not in_query:
        kind = Annotated[body or dict[str, Any] | None, Query() if in_query else Body()]  # type: ignore[valid-type]
        parameters += [
            inspect.Parameter("data", keyword, annotation=kind, default=parameters[0].empty if body else None)
        ]
    handle.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    router.add_api_route(path, handle, methods=[method], name=dag_id, tags=["flows"], **options)


async def until_client_leaves(request: "Request", work: Awaitable[T]) -> T:
    """Cancels the work if the client goes away. The request's body must have been read."""
    from fastapi import HTTPException

    async def gone() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    task, watch = asyncio.ensure_future(work), asyncio.create_task(gone())
    try:
        await asyncio.wait([task, watch], return_when=asyncio.FIRST_COMPLETED)
    finally:
        watch.cancel()
        if task.cancel():
            await asyncio.wait([task])
    if task.cancelled():
        raise HTTPException(CLIENT_LEFT, "The client left.")
    return task.result()


async def _chunks(items: StreamCall[Any]) -> AsyncIterator[str | bytes]:
    """Text is sent as it is, and anything else as a server-sent event of JSON."""
    from fastapi.encoders import jsonable_encoder
    from fastapi.sse import format_sse_event

    async with aclosing(items):
        async for item in items:
            if isinstance(item, str | bytes):
                yield item
            elif item is not SKIP_DATA:
                yield format_sse_event(data_str=json.dumps(jsonable_encoder(item)))
