"""A model call within the run's budget, recorded in its trace."""

import asyncio
import time

from text2sql.base.faults import describe_fault
from text2sql.base.tokens import estimate_tokens
from text2sql.errors import ModelError, ModelUnavailable, ReplyCutOff, Text2SQLError
from text2sql.llm.model import Model, Reply, Request
from text2sql.run.run import Run
from text2sql.run.spans import span
from text2sql.run.step import ModelCall, StepRecord


async def call_with_room(model: Model, request: Request, run: Run, step: StepRecord) -> Reply:
    """A reply that was cut off may still parse and mean something else, so it is never returned."""
    reply = await _call(model, request, run, step)
    if not reply.cut_off:
        return reply
    reached = reply.output_tokens
    room = max(4 * reached, 4096) if model.profile.thinks_aloud else 2 * reached
    try:
        reply = await _call(model, request.replace(max_tokens=room), run, step)
    except ModelError as error:
        raise ModelError(
            f"The reply was cut off at the limit of {reached:,} tokens. With more room: {error}"
        ) from error
    if reply.cut_off:
        raise ReplyCutOff(
            f"The reply was cut off at the token limit twice, last with max_tokens {room:,}, so nothing was run. "
            "Raise the model's max_tokens."
        )
    return reply


async def _call(model: Model, request: Request, run: Run, step: StepRecord) -> Reply:
    before = time.monotonic()
    cached = run.journal.finished_call(step, request) or (run.cache.get(model, request) if run.cache else None)
    if not cached and await model.prepare(run.listener):
        run.budget.stop_clock_since(before)
    prompt_tokens = estimate_tokens(request.text)
    run.budget.reserve(prompt_tokens)
    record = ModelCall(model.name, request.messages, started=time.time())
    step.calls.append(record)
    started = time.monotonic()
    try:
        with span(f"chat {model.name}", {"gen_ai.operation.name": "chat", "gen_ai.request.model": model.name}) as live:
            async with asyncio.timeout(run.budget.seconds_left):
                reply = record.reply = cached or await _completed(model, request, run)
            live.set(
                {"gen_ai.usage.input_tokens": reply.input_tokens, "gen_ai.usage.output_tokens": reply.output_tokens}
            )
    except TimeoutError:
        record.error = "out of time"
        record.is_outage = time.monotonic() - started > run.budget.limits.max_seconds / 2  # It hung.
        raise run.budget.out_of_time() from None
    except ModelError as error:
        record.error, record.is_outage = str(error), isinstance(error, ModelUnavailable)
        raise
    finally:
        record.seconds = round(time.monotonic() - started, 4)
        run.budget.settle(prompt_tokens, record.reply)
    if not cached:
        await run.journal.write_reply(step, request, reply)
        if run.cache:
            run.cache.put(model, request, reply)
    return reply


async def _completed(model: Model, request: Request, run: Run) -> Reply:
    try:
        reply: object = await model.complete(request, run.listener)
    except Exception as error:
        if isinstance(error, Text2SQLError) or type(model).__module__.startswith("text2sql."):
            raise
        raise ModelError(f"The back end of {model.name} raised {describe_fault(error)}") from error
    if not isinstance(reply, Reply):
        raise ModelError(f"The back end of {model.name} must give a Reply, not {type(reply).__name__}.")
    return reply
