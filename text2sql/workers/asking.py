"""Has a `WorkflowRunner` do a run elsewhere. `flows/ask.py` is the other side."""

from contextlib import aclosing, suppress
from dataclasses import replace

from text2sql.answer.answer import Answer
from text2sql.awel import DAG, WorkflowRunner
from text2sql.awel.threads import in_thread
from text2sql.base.events import Event, Listener
from text2sql.base.imports import load
from text2sql.errors import ConfigError
from text2sql.run.stored import from_data
from text2sql.store.records import SavedRun
from text2sql.store.runs import RunStore
from text2sql.store.storage import StorageError

ADVICE = "Name it in an agent.yml that the workers read, with the secret in a ${VARIABLE}."


async def answer_on(runner: WorkflowRunner, saved: SavedRun, store: RunStore | None, listener: Listener) -> Answer:
    flow: DAG = load("ask", "flow", "text2sql.flows")
    context = await runner.execute_workflow(flow.leaf_nodes[0], saved.model_dump(mode="json"), streaming_call=True)
    async with aclosing(context.output) as items:
        async for item in items:
            if "answer" in item:
                return await _save(from_data(Answer, item["answer"]), saved, store)
            listener(Event(**item["event"]))
    raise ConfigError("The runner gave no answer. It must pass on every item of a streaming call.")


async def _save(answer: Answer, saved: SavedRun, store: RunStore | None) -> Answer:
    """The worker's store may be another than ours."""
    with suppress(StorageError):
        if store:
            await in_thread(lambda: store.finish(store.in_conversation(saved), answer))
        return answer
    return replace(answer, warnings=[*answer.warnings, "The run was not saved on this machine."])
