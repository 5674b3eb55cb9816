"""The worker's side."""

import asyncio
import json
import threading
import time
import uuid
from collections.abc import Mapping
from contextlib import aclosing, suppress
from typing import Any

import redis
from pydantic_core import to_jsonable_python

from text2sql.awel import DAG, SKIP_DATA, BaseOperator, DefaultWorkflowRunner
from text2sql.awel.context import Variables
from text2sql.awel.streams import StreamCall, is_stream
from text2sql.base.identity import User, acting_user
from text2sql.base.imports import installed
from text2sql.errors import AccessDenied, ConfigError, LimitReached, Text2SQLError
from text2sql.llm.failures import redact
from text2sql.workers import protocol
from text2sql.workers.data import unpacked
from text2sql.workers.protocol import ANY_WORKER, BEAT_SECONDS, LEASE_SECONDS, RedisKeys


class Worker:
    """Runs the installed flows and these. `variables` are the worker's own, and override a call's."""

    def __init__(self, broker: str, flows: list[DAG], variables: Variables) -> None:
        built_in = [point.load() for point in installed("text2sql.flows").values()]
        self._flows = {dag.dag_id: dag for dag in [*flows, *built_in]}
        self._variables, self._app = variables, protocol.celery_app(broker)
        self._redis: Any = redis.Redis.from_url(broker, **protocol.SOCKET)
        try:
            self._redis.set(ANY_WORKER, 1, ex=LEASE_SECONDS)
        except redis.RedisError as error:
            raise ConfigError(protocol.unreachable(broker, error)) from None

    def run(self, concurrency: int) -> None:
        """Threads, so that the calls share one local model and one index."""

        def execute(call: str, message: dict[str, Any]) -> None:
            keys = RedisKeys.of(call)
            if self._redis.exists(keys.wanted) and self._redis.set(keys.working, 1, ex=LEASE_SECONDS, nx=True):
                asyncio.run(self._while_wanted(keys, message))

        self._app.task(name=protocol.TASK)(execute)
        threading.Thread(target=self._show_life, daemon=True).start()
        flags = ["--pool=threads", f"--concurrency={concurrency}", f"--hostname={uuid.uuid4().hex[:8]}@%h"]
        self._app.worker_main(
            ["--quiet", "worker", *flags, "--without-gossip", "--without-mingle", "--without-heartbeat"]
        )

    def _show_life(self) -> None:
        while True:
            with suppress(redis.RedisError):
                self._redis.set(ANY_WORKER, 1, ex=LEASE_SECONDS)
            time.sleep(BEAT_SECONDS)

    async def _while_wanted(self, keys: RedisKeys, message: dict[str, Any]) -> None:
        work, loop, ended = (
            asyncio.create_task(self._execute(keys, message)),
            asyncio.get_running_loop(),
            threading.Event(),
        )

        def beat() -> None:  # In a thread, so that an operator which blocks the loop is not taken for dead.
            while not ended.wait(BEAT_SECONDS):
                with suppress(redis.RedisError, RuntimeError):
                    self._redis.expire(keys.working, LEASE_SECONDS)
                    if not self._redis.exists(keys.wanted):
                        loop.call_soon_threadsafe(work.cancel)
                        return

        threading.Thread(target=beat, daemon=True).start()
        await asyncio.wait([work])
        ended.set()

    async def _execute(self, keys: RedisKeys, message: dict[str, Any]) -> None:
        def reply(**data: Any) -> None:
            text = json.dumps(to_jsonable_python(data))
            self._redis.pipeline().rpush(keys.replies, text).expire(keys.replies, 30 * LEASE_SECONDS).execute()

        async def output() -> Any:
            variables = {**message["variables"], **self._variables}
            runner, node = DefaultWorkflowRunner(), self._node(message)
            data = unpacked(self._flows[message["dag"]], message)
            value = (await runner.execute_workflow(node, data, message["stream"], None, variables)).output
            return [item async for item in value] if is_stream(value) and not message["stream"] else value

        try:
            user = message.get("user")
            acting_user.set(User(**user) if isinstance(user, dict) else user)  # This task has a context of its own.
            async with aclosing(StreamCall[Any](output)) as items:
                async for item in items:
                    reply(item=item, is_skipped=item is SKIP_DATA)
            reply()
        except Exception as error:  # It is the caller's to report.
            said = str(error) if isinstance(error, Text2SQLError) else f"{type(error).__name__}: {error}"
            with suppress(redis.RedisError):
                reply(
                    error=redact(f"On the worker: {said}"),
                    is_mistake=isinstance(error, ConfigError),
                    is_denied=isinstance(error, AccessDenied),
                    seconds_to_wait=error.seconds_to_wait if isinstance(error, LimitReached) else None,
                )

    def _node(self, message: Mapping[str, Any]) -> BaseOperator[Any]:
        if message["version"] > protocol.FORMAT_VERSION:
            raise ConfigError("The call comes from a later release. Upgrade text2sql.")
        dag = self._flows.get(message["dag"])
        for place, node in enumerate(dag.node_map.values() if dag else ()):
            if message["node"] == (node.node_name or place):
                return node
        raise ConfigError(f"There is no flow '{message['dag']}' with that node. Start the worker with --flows.")
