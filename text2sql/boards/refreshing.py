"""A tile's answer for today, under the viewer's rights. No model is called."""

import datetime as dt
from dataclasses import replace
from typing import NamedTuple

from text2sql.answer.answer import Answer
from text2sql.api import Text2SQL
from text2sql.awel.threads import in_thread
from text2sql.errors import AccessDenied
from text2sql.knowledge.examples import Example
from text2sql.knowledge.reuse.bounds import bounds_of
from text2sql.knowledge.reuse.moving import Mover
from text2sql.knowledge.reuse.parameters import template_of
from text2sql.metrics.terms import MetricError
from text2sql.run.request import RunRequest, Task
from text2sql.source.view import View
from text2sql.sql.parse import parse_query
from text2sql.store.boards import Tile


class Refreshed(NamedTuple):
    tile: Tile
    answer: Answer | None
    error: str = ""
    has_old_dates: bool = False
    """Its question names a period that has moved on, and its query has not."""

    @property
    def lines(self) -> list[str]:
        if self.answer is None or self.error:
            return [f"This tile is broken: {self.error}"]
        dates = (f'"{one.text}" is {one}.' for one in self.answer.dates)
        return [self.answer.summary, *dates, *self.answer.assumptions, *self.answer.warnings]


class _Query(NamedTuple):
    sql: str
    warning: str = ""
    has_old_dates: bool = False


async def refresh(tile: Tile, agent: Text2SQL, is_own: bool, today: dt.date | None = None) -> Refreshed:
    """It is put on record, but saved as no run. Raises AccessDenied."""
    view = agent.view
    today = today or view.calendar.today()
    said = (f"{tile.question} {tile.evidence}" if is_own else tile.shared_title) if tile.question else tile.sql
    if not (is_own and tile.uploads) and not await in_thread(view.may_share, tile.sql, said):
        raise AccessDenied("This tile reads data that you may not see, or that is no longer there.")
    sql, warning, has_old_dates = await in_thread(_query_for, tile, view, today)
    unsaved = Text2SQL.of(replace(agent.resources, saves_runs=False, is_settled=True))
    answer = await unsaved.arun(RunRequest(task=Task(question=tile.shared_title, today=today), sql=sql, how="rerun"))
    tree = None if warning else parse_query(sql, view.dialect)
    dates = [one for one in view.read_dates(tile.question, today).ranges if tree and bounds_of(one, tree)]
    answer = replace(answer, warnings=[*filter(None, [warning]), *answer.warnings], dates=dates)
    return Refreshed(tile, answer, answer.error or "", has_old_dates)


def _query_for(tile: Tile, view: View, today: dt.date) -> _Query:
    """With a warning, if its dates ought to have moved and no rule can prove how."""
    if today == tile.pinned_on or not tile.question:
        return _Query(tile.sql)
    example = Example(question=tile.question, sql=tile.sql, evidence=tile.evidence, verified_on=tile.pinned_on)
    if compiled := _compiled_again(tile, view, today):
        return _Query(compiled)
    template = template_of(example, view.catalog, view.calendar, tile.pinned_on)
    if template and (sql := Mover(template, view.calendar, tile.pinned_on, today).moved()):
        return _Query(sql)
    then, now = (view.read_dates(f"{tile.question} {tile.evidence}", day).ranges for day in (tile.pinned_on, today))
    stale = [one for one in then if one not in now]
    if stale and not (template and template.reads_clock):
        warning = f'Its dates could not be moved, so it does not show "{stale[0].text}" as of today.'
        warning += f" Its query was written on {tile.pinned_on}. Ask and pin it again."
        return _Query(tile.sql, warning, has_old_dates=True)
    if template:
        warning = f"Its query has fixed dates or numbers of days, which were chosen on {tile.pinned_on}."
        return _Query(tile.sql, warning, has_old_dates=bool(stale))
    return _Query(tile.sql)


def _compiled_again(tile: Tile, view: View, today: dt.date) -> str | None:
    """If the tile's query is just what its question compiled to on the day that it was pinned."""
    if tile.evidence or not view.may_name_a_metric(tile.question):
        return None
    metrics = view.metrics()
    then, now = (metrics.match(tile.question, day)[0].query for day in (tile.pinned_on, today))
    try:
        is_compiled = then and now and metrics.compile(then, tile.pinned_on).strip() == tile.sql.strip()
        return metrics.compile(now, today) if is_compiled and now else None
    except MetricError:
        return None
