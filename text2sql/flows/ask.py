"""A run as a flow with JSON in and JSON out, which a worker does for its caller."""

import json
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from text2sql.answer.answer import Answer
from text2sql.answer.streaming import events_then_answer
from text2sql.api import Text2SQL
from text2sql.awel import DAG, StreamifyAbsOperator
from text2sql.awel.threads import in_thread
from text2sql.base.events import Event
from text2sql.base.files import stamp
from text2sql.config.origin import Origin
from text2sql.errors import ConfigError
from text2sql.run.stored import as_data
from text2sql.store.records import SavedRun
from text2sql.workers.asking import ADVICE

Json = dict[str, Any]


class _Ask(StreamifyAbsOperator[Json, Json]):
    may_repeat = True
    """A worker that takes over reports the steps again, with other times."""

    async def streamify(self, job: Json) -> AsyncIterator[Json]:
        saved = SavedRun(**job)  # Another worker may have died on it, and the store then has its first steps.
        arguments = Origin(**saved.origin).arguments(ADVICE, config=self.current_dag_context.variables.get("config"))
        version = arguments["config"] and stamp(Path(arguments["config"]))
        agent = await in_thread(_opened, json.dumps(arguments), version)
        agent = agent.as_user(saved.user)
        if saved.user and agent.view.scope != saved.scope:
            raise ConfigError("The worker's agent.yml gives this user other rights than the caller's does.")
        # The caller keeps the limits and the audit trail.
        async with aclosing(events_then_answer(lambda listener: agent.session(saved, listener).answer())) as items:
            async for item in items:
                yield {"event": asdict(item)} if isinstance(item, Event) else {"answer": as_data(Answer, item)}


@lru_cache(32)
def _opened(arguments: str, version: object) -> Text2SQL:
    return Text2SQL(**json.loads(arguments))


with DAG("text2sql.ask") as ASK:
    _Ask(task_name="ask")
