"""The caller's side."""

import asyncio
import hashlib
import json
import time
import uuid
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Any

import redis.asyncio
from kombu.exceptions import OperationalError
from pydantic_core import PydanticSerializationError, to_jsonable_python

from text2sql.awel import SKIP_DATA, BaseOperator, DAGContext, DAGError, WorkflowRunner
from text2sql.awel.context import Variables
from text2sql.awel.threads import in_thread
from text2sql.base.identity import acting_user
from text2sql.errors import AccessDenied, ConfigError, LimitReached, Text2SQLError
from text2sql.workers import protocol
from text2sql.workers.data import packed
from text2sql.workers.protocol import ANY_WORKER, BEAT_SECONDS, LEASE_SECONDS, QUEUE, RedisKeys

MAX_SENDS = 3


class WorkerError(Text2SQLError):
    """The broker or the workers failed, or the flow did on a worker."""


class CeleryRunner(WorkflowRunner):
    """Sends each call to a worker that has a DAG of the same id. The data, the variables and the output are JSON.

    A call whose worker dies is sent again. Its stream goes on where it stopped, or fails if it began otherwise.
    """

    def __init__(self, broker: str) -> None:
        self._broker, self._app = broker, protocol.celery_app(broker)

    async def execute_workflow(
        self,
        node: BaseOperator[Any],
        call_data: Any = None,
        streaming_call: bool = False,
        exist_dag_ctx: DAGContext | None = None,
        dag_variables: Variables | None = None,
    ) -> DAGContext:
        if node.dag is None:
            raise DAGError(f"'{node}' is in no DAG, so no worker can know it.")
        context = DAGContext(call_data, dag_variables, streaming_call)
        place = list(node.dag.node_map.values()).index(node)
        message: dict[str, Any] = {"version": 1, "dag": node.dag.dag_id, "node": node.node_name or place}
        if user := acting_user.get():
            message |= {"version": protocol.FORMAT_VERSION, "user": to_jsonable_python(user)}
        try:
            message |= to_jsonable_python({"variables": context.variables, "stream": streaming_call})
            message |= packed(node.dag, call_data)
        except PydanticSerializationError as error:
            raise DAGError(f"A call to a worker must be JSON. {error}") from None
        context.output = self._items(message, may_repeat=not streaming_call or getattr(node, "may_repeat", False))
        await anext(context.output)
        if not streaming_call:
            async with aclosing(context.output) as items:
                context.output = [item async for item in items][-1]
        return context

    async def _items(self, message: dict[str, Any], may_repeat: bool) -> AsyncGenerator[Any, None]:
        """Yields None first, once a worker has replied, so that a failure to start can become an HTTP status."""
        has_begun, given = False, _Given()
        try:
            async with redis.asyncio.from_url(self._broker, **protocol.SOCKET) as client:
                for _ in range(MAX_SENDS):
                    given.begin_again()
                    async with aclosing(self._replies(client, message)) as replies:
                        async for reply in replies:
                            if "error" in reply:
                                raise _error_in(reply)
                            if not has_begun:
                                has_begun = True
                                yield None
                            is_new = may_repeat or given.is_new(reply)
                            if "item" not in reply:
                                return
                            if is_new:
                                yield SKIP_DATA if reply.get("is_skipped") else reply["item"]
        except (redis.RedisError, OperationalError) as error:
            raise WorkerError(protocol.unreachable(self._broker, error)) from None
        raise WorkerError(f"{MAX_SENDS} workers in a row died on this call.")

    async def _replies(self, client: Any, message: dict[str, Any]) -> AsyncGenerator[dict[str, Any], None]:
        """Ends if the call is lost."""
        keys = RedisKeys.of(call := uuid.uuid4().hex)
        await client.set(keys.wanted, 1, ex=3 * LEASE_SECONDS)
        beating = asyncio.create_task(_keep_wanted(client, keys))
        try:
            await in_thread(lambda: self._app.send_task(protocol.TASK, [call, message], task_id=call, argsrepr="()"))
            last_seen = time.monotonic()
            while True:
                if found := await client.blpop([keys.replies], BEAT_SECONDS):
                    yield json.loads(found[1])
                elif not await client.exists(keys.working):
                    is_waiting = any(call.encode() in queued for queued in await client.lrange(QUEUE, 0, -1))
                    if not (is_waiting and await client.exists(ANY_WORKER)):
                        if time.monotonic() - last_seen < (LEASE_SECONDS if is_waiting else 3 * BEAT_SECONDS):
                            continue
                        if is_waiting:
                            raise WorkerError("No worker is running. Start one with `text2sql worker`.")
                        return
                last_seen = time.monotonic()
        finally:
            beating.cancel()
            with suppress(redis.RedisError):
                await client.delete(keys.wanted, keys.replies)


def _error_in(reply: dict[str, Any]) -> Text2SQLError:
    if reply.get("seconds_to_wait") is not None:
        return LimitReached(reply["error"], reply["seconds_to_wait"])
    if reply.get("is_denied"):
        return AccessDenied(reply["error"])
    return ConfigError(reply["error"]) if reply["is_mistake"] else WorkerError(reply["error"])


class _Given:
    """How much of a stream was passed on before its worker died, and a digest of that."""

    def __init__(self) -> None:
        self._count, self._digest, self._before = 0, hashlib.sha256(), (0, b"")

    def begin_again(self) -> None:
        self._before = max(self._before, (self._count, self._digest.digest()))
        self._count, self._digest = 0, hashlib.sha256()

    def is_new(self, reply: dict[str, Any]) -> bool:
        self._count += 1
        self._digest.update(json.dumps(reply.get("item"), sort_keys=True).encode() + b"\n")
        count, digest = self._before
        if self._count > count:
            return True
        if "item" not in reply or (self._count == count and self._digest.digest() != digest):
            raise WorkerError("A worker died during this stream, and on the next one it began with other items.")
        return False


async def _keep_wanted(client: Any, keys: RedisKeys) -> None:
    while True:
        await asyncio.sleep(BEAT_SECONDS)
        with suppress(redis.RedisError):
            await client.expire(keys.wanted, 3 * LEASE_SECONDS)
