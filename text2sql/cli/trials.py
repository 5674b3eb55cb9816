"""What `doctor` tries on a server and on a model's service. Each finding says how to mend it. No table is read."""

import asyncio
import time
from collections.abc import Iterator

from text2sql.base.events import ignore
from text2sql.db.metering import in_units
from text2sql.db.servers.server import ServerDatabase
from text2sql.errors import ConfigError, ModelError, PromptTooLong, QueryError, QueryTimeout
from text2sql.llm.failures import ToolsRejected
from text2sql.llm.model import Message, Model, Request
from text2sql.llm.service import ServiceModel
from text2sql.source.view import View
from text2sql.sql.describe import standard

Finding = tuple[str, str]
"""`ok` or `warning`, and what was found."""

SECONDS_TO_REPLY = 30
SECONDS_FOR_A_LONG_PROMPT = 90
WORDS_OF_A_LONG_PROMPT = 5000
"""More than the default context of any local server."""
ROOM_BESIDE_SCHEMA = 2000
DEADLINE, SECONDS_LATE = 0.5, 5.0
DIGITS = " UNION ALL ".join(f"SELECT {n} AS n" for n in range(10))
TOOL: dict[str, object] = {
    "type": "function",
    "function": {"name": "ping", "parameters": {"type": "object", "properties": {}}},
}


def try_server(view: View) -> Iterator[Finding]:
    db = view.source.database
    if not isinstance(db, ServerDatabase):
        return
    if not db.has_lock:
        yield "warning", "The engine has no lock against writes, so only our guard and the account's rights stop one."
    if not db.server_keeps_deadline:
        yield "warning", "If this process dies, its query runs on. Give the account a time limit on the server."
    if db.is_billed:
        yield from _billing(view, db)
    elif db.server_keeps_deadline:
        yield _deadline(db)


def _billing(view: View, db: ServerDatabase) -> Iterator[Finding]:
    if not view.may_scan:
        yield "warning", "It charges for reading, so no values are read and few checks run. `text2sql learn` allows it."
    if db.max_estimate:
        yield "ok", f"A query may read {in_units(db.max_estimate)}."
    elif db.estimate_unit:
        yield "warning", "Only its time limit bounds a query's cost. Set `max_estimate`, in bytes, in the namespace."
    else:
        yield "warning", "No dry run tells a query's cost here. Set a limit for the account on the server."


def _deadline(db: ServerDatabase) -> Finding:
    """The query counts to ten billion."""
    names = [f"d{n}" for n in range(10)]
    tables = " CROSS JOIN ".join(f"({DIGITS}) AS {name}" for name in names)
    sql = standard(f"SELECT max({' + '.join(f'{name}.n' for name in names)}) AS n FROM {tables}", db.dialect)
    started = time.monotonic()
    try:
        db.query(sql, 1, DEADLINE)
    except QueryTimeout:
        if (late := time.monotonic() - started - DEADLINE) > SECONDS_LATE:
            return "warning", f"A query stopped {late:.0f} s late. A proxy may not pass on our request to cancel."
        return "ok", "A query stops at its time limit."
    except QueryError as error:
        return "ok", f"The time limit was not tried. {error}"
    return "ok", "The time limit was not tried, since the query for that ended at once."


async def try_model(model: Model) -> list[Finding]:
    """Raises ConfigError or ModelError if it does not reply at all."""
    await model.prepare(ignore)
    try:
        await _ask(model, "Reply with OK.", SECONDS_TO_REPLY)
    except TimeoutError:
        raise ConfigError(f"{model.name} did not reply within {SECONDS_TO_REPLY} s.") from None
    found = [("ok", f"{model.name} replies")]
    if isinstance(model, ServiceModel):
        found += [*await _context(model), *await _tools(model)]
    return found


async def _context(model: ServiceModel) -> list[Finding]:
    if size := await model.context_tokens():
        if size >= model.schema_tokens + ROOM_BESIDE_SCHEMA:
            return [("ok", f"Its context holds {size:,} tokens.")]
        cure = f"Give the server a larger one, or set the model's `context_tokens: {size}`."
        return [("warning", f"Its context holds {size:,} tokens, so a large schema is cut to fit. {cure}")]
    if not model.settings.base_url:
        return []
    try:
        await _ask(model, "and " * WORDS_OF_A_LONG_PROMPT + "reply with OK.", SECONDS_FOR_A_LONG_PROMPT)
    except PromptTooLong as error:
        return [("warning", f"{error}")]
    except (TimeoutError, ModelError) as error:
        return [("warning", f"A prompt of {WORDS_OF_A_LONG_PROMPT:,} words got no reply in time. {error}".strip())]
    return [("ok", f"It reads a prompt of {WORDS_OF_A_LONG_PROMPT:,} words whole.")]


async def _tools(model: ServiceModel) -> list[Finding]:
    try:
        if model.supports_tools():
            await _ask(model, "Reply with OK.", SECONDS_TO_REPLY, TOOL)
    except ToolsRejected:
        return [("ok", "It takes no native tool calls, so `reasoning` uses plain text.")]
    except (TimeoutError, ModelError) as error:
        return [("warning", f"A request with tools failed. Set the model's `tools: false`. {error}".strip())]
    return []


async def _ask(model: Model, text: str, seconds: float, *tools: dict[str, object]) -> None:
    messages = Message(role="system", content="Be brief."), Message(role="user", content=text)
    await asyncio.wait_for(model.complete(Request(messages=messages, max_tokens=16, tools=tools), ignore), seconds)
