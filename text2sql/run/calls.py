"""A model call within the run's budget, recorded in its trace."""

import asyncio
import time

from text2sql.base.tokens import estimate_tokens
from text2sql.errors import ModelError, ReplyCutOff
from text2sql.llm.model import Model, Reply, Request
from text2sql.run.step import ModelCall
from text2sql.run.trace import current_run, current_step


async def call_with_room(model: Model, request: Request) -> Reply:
    """A reply that was cut off may still parse and mean something else, so it is never returned."""
    reply = await call(model, request)
    if not reply.cut_off:
        return reply
    reached = reply.output_tokens
    room = max(4 * reached, 4096) if model.profile.thinks_aloud else 2 * reached
    try:
        reply = await call(model, request.replace(max_tokens=room))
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


async def call(model: Model, request: Request) -> Reply:
    run, step = current_run.get(), current_step.get()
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
        async with asyncio.timeout(run.budget.seconds_left):
            record.reply = cached or await model.complete(request, run.listener)
    except TimeoutError:
        record.error = "out of time"
        raise run.budget.out_of_time() from None
    except ModelError as error:
        record.error = str(error)
        raise
    finally:
        record.seconds = round(time.monotonic() - started, 4)
        run.budget.settle(prompt_tokens, record.reply)
    if not cached:
        await run.journal.write_reply(step, request, record.reply)
        if run.cache:
            run.cache.put(model, request, record.reply)
    return record.reply
