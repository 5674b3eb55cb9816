"""A run as a flow with JSON in and JSON out, which a `WorkflowRunner` can send elsewhere."""

import json
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from text2sql.answer.answer import Answer
from text2sql.asking.answerer import Answerer
from text2sql.asking.streaming import events_then_answer
from text2sql.awel import DAG, StreamifyAbsOperator, WorkflowRunner
from text2sql.awel.threads import in_thread
from text2sql.base.events import Event, Listener
from text2sql.base.files import stamp
from text2sql.config.origin import Origin
from text2sql.errors import ConfigError
from text2sql.run.journal import as_data, from_data
from text2sql.store.records import SavedRun
from text2sql.store.storage import StorageError
from text2sql.workers.choice import choose_runner

Json = dict[str, Any]
ADVICE = "Name it in an agent.yml that the workers read, with the secret in a ${VARIABLE}."


class _Ask(StreamifyAbsOperator[Json, Json]):
    may_repeat = True
    """A worker that takes over reports the steps again, with other times."""

    async def streamify(self, job: Json) -> AsyncIterator[Json]:
        saved = SavedRun(**job)
        arguments = Origin(**saved.origin).arguments(ADVICE, config=self.current_dag_context.variables.get("config"))
        version = arguments["config"] and stamp(Path(arguments["config"]))
        answerer = await in_thread(_opened, json.dumps(arguments), version)
        # Another worker may have died on it.
        async with aclosing(events_then_answer(lambda listener: answerer.answer(saved, listener, False))) as items:
            async for item in items:
                yield {"event": asdict(item)} if isinstance(item, Event) else {"answer": as_data(Answer, item)}


@lru_cache(32)
def _opened(arguments: str, version: object) -> Answerer:
    return Answerer(**json.loads(arguments))


with DAG("text2sql.ask") as ASK:
    _ask = _Ask(task_name="ask")


def runner_named(name: str | WorkflowRunner | None, answerer: Answerer) -> WorkflowRunner | None:
    runner = name if isinstance(name, WorkflowRunner) else choose_runner(name, answerer.config)
    if runner:
        answerer.origin.arguments(ADVICE)
    return runner


async def answer_on(runner: WorkflowRunner, answerer: Answerer, saved: SavedRun, listener: Listener) -> Answer:
    context = await runner.execute_workflow(_ask, saved.model_dump(mode="json"), streaming_call=True)
    async with aclosing(context.output) as items:
        async for item in items:
            if "answer" in item:
                return await _kept(from_data(Answer, item["answer"]), answerer, saved)
            listener(Event(**item["event"]))
    raise ConfigError("The runner gave no answer. It must pass on every item of a streaming call.")


async def _kept(answer: Answer, answerer: Answerer, saved: SavedRun) -> Answer:
    """The worker's store may be another than ours."""
    with suppress(StorageError):
        if store := answerer.store:
            await in_thread(store.finish, saved, answer)
        return answer
    return replace(answer, warnings=[*answer.warnings, "The run was not saved on this machine."])
