"""A page of all rows of an answer or a tile, past the row cap."""

import threading

from fastapi import Request, Response
from pydantic import BaseModel, Field

from text2sql.answer.answer import Answer, result_of
from text2sql.answer.paging import Page, page_of
from text2sql.api import Text2SQL
from text2sql.awel.threads import in_thread_until_cancelled
from text2sql.awel.triggers.http import until_client_leaves
from text2sql.db.result import to_json
from text2sql.errors import ConfigError
from text2sql.run.attempt import Attempt
from text2sql.server.bodies import Json

MOST_SKIPPED = 1_000_000


class Paging(BaseModel):
    offset: int = Field(0, ge=0, le=MOST_SKIPPED)
    limit: int = Field(100, ge=1, le=1000)
    sort: int | None = Field(None, ge=0, description="A column's position, from 0.")
    descending: bool = False


async def page_reply(request: Request, paging: Paging, answer: Answer, agent: Text2SQL) -> Response:
    """The query runs again, and is put on record."""
    if not answer.sql or (paging.sort or 0) >= len(answer.columns):
        raise ConfigError(f"The run {answer.run_id} has no such rows.")
    sql, kept, wanted = answer.sql, result_of(answer), slice(paging.offset, paging.offset + paging.limit)

    def read(cancelled: threading.Event) -> Page:
        page = page_of(sql, kept, agent.view, wanted, paging.sort, paging.descending, cancelled)
        if accounting := agent.resources.accounting:
            shown = Attempt(sql=sql, result=kept.replace(rows=tuple(page.rows)))
            accounting.note_queries("query", [shown], agent.view.catalog, run_id=answer.run_id, rows=len(page.rows))
        return page

    page = await until_client_leaves(request, in_thread_until_cancelled(read))
    return Json({"rows": [list(map(to_json, row)) for row in page.rows], "total": page.total})
