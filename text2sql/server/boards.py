"""The boards of a server, as the caller may have them, and the flow that sends those that are due."""

import datetime as dt
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from text2sql.api import Text2SQL
from text2sql.awel import DAG, DAGError, MapOperator, ScheduleTrigger
from text2sql.awel.threads import in_thread
from text2sql.base.identity import acting_as, acting_user
from text2sql.boards.refreshing import Refreshed, refresh
from text2sql.boards.sending import holds, in_words, send
from text2sql.config.sections import Delivery, ServiceSettings
from text2sql.errors import AccessDenied, ConfigError, Text2SQLError, suggest
from text2sql.run.conversation import standing_alone
from text2sql.server.bodies import BoardBody
from text2sql.server.runs import Runs
from text2sql.store.boards import Board, Schedule, Tile
from text2sql.store.records import as_listed, timestamp
from text2sql.store.storage import QuerySpec
from text2sql.team.sharing import as_typed, may_open, names_of, owns, readers_from

MOST_TILES = 50
MOST_TRIES = 5
LOOKS = "*/10 * * * * *"
"""How often the store is asked for boards that are due."""
UNCHECKED = "Its condition could not be checked, so it is sent anyway."

log = logging.getLogger("text2sql.server")


class UnknownBoard(ConfigError):
    """The caller has none with this id, and none was shared with them."""


class Boards:
    """Each method blocks, unless it is async."""

    def __init__(self, runs: Runs, settings: ServiceSettings) -> None:
        self._runs, self._service, self._settings = runs, runs.service, settings

    @property
    def deliveries(self) -> dict[str, Delivery]:
        """Those that the caller may send to."""
        member = self._service.member
        return {
            name: one
            for name, one in self._settings.deliveries.items()
            if member is None or member.is_admin or not member.roles.keys().isdisjoint(one.roles)
        }

    def listed(self) -> list[Board]:
        member, boards = self._service.member, self._service.team_store.boards
        if member is None or member.is_admin:
            return boards.query(QuerySpec(newest_first="updated"))
        shared = QuerySpec(containing=[("readers", [as_listed([name]) for name in names_of(member)])])
        found = {one.id: one for spec in (QuerySpec({"owner": member.user.name}), shared) for one in boards.query(spec)}
        return sorted(found.values(), key=lambda board: board.updated, reverse=True)

    def get(self, id: str) -> Board:
        found = self._service.team_store.boards.look_up(id)
        if found is None or not may_open(self._service.member, found.owner, found.shared_with):
            raise UnknownBoard(f"There is no board '{id[:80]}' for you.")
        return found

    def own(self, id: str) -> Board:
        if not owns(self._service.member, (board := self.get(id)).owner):
            raise AccessDenied("This board was only shared with you.")
        return board

    def made_by_caller(self, id: str) -> Board:
        """For what decides which rows are sent. An admin's wider rights must not reach another's readers."""
        if not self._is_maker(board := self.own(id)):
            raise AccessDenied(f"Only {board.owner} can pin to this board, schedule it or send it.")
        return board

    def _is_maker(self, board: Board) -> bool:
        return owns(self._service.member, board.owner) and (
            self._service.member is None or board.owner in ("", self._service.owner)
        )

    def about(self, board: Board) -> dict[str, Any]:
        """Without the tiles' queries, which a viewer gets only with an answer."""
        is_own = owns(self._service.member, board.owner)
        shown = {"id", "title", "owner", *(("shared_with", "schedule", "due", "last_delivery") if is_own else ())}
        tiles = [
            {"id": one.id, "title": one.title if is_own else one.shared_title, "db": one.db} for one in board.tiles
        ]
        rights = {"is_own": is_own, "may_pin": self._is_maker(board)}
        when = board.schedule.when if is_own and board.schedule else None
        condition = in_words(when, board.tiles) if when else ""
        return board.model_dump(mode="json", include=shown) | {"tiles": tiles, "condition": condition} | rights

    def create(self, title: str) -> Board:
        board = Board(owner=self._service.owner, title=_title(title))
        self._service.team_store.boards.save(board)
        return board

    def edit(self, id: str, body: BoardBody) -> Board:
        def edited(board: Board) -> Board:
            if body.title is not None:
                board = board.replace(title=_title(body.title))
            if body.tiles is not None:
                known = {tile.id: tile for tile in board.tiles}
                board = board.replace(tiles=tuple(known[one] for one in dict.fromkeys(body.tiles) if one in known))
            if body.shared_with is not None:
                board = board.replace(shared_with=readers_from(body.shared_with, self._service.team))
            if "schedule" in body.model_fields_set:
                board = self._scheduled(board, body.schedule)
            when = board.schedule and board.schedule.when
            if when and (body.tiles is not None or body.schedule) and when.tile not in (one.id for one in board.tiles):
                raise ConfigError("The board must hold the tile that its schedule's condition is about.")
            return board

        board = self._change(partial(self.made_by_caller if body.schedule else self.own, id), edited)
        if body.shared_with is not None:
            self._service.note("share", detail=f"board {id}: {', '.join(board.shared_with)}")
        return board

    def pin(self, id: str, run_id: str, title: str) -> Board:
        saved, answer = self._runs.answered(run_id)
        if answer.status != "answered" or not answer.sql or not answer.is_one_query:
            raise ConfigError("Only an answer that one query gave can be pinned.")
        question = standing_alone(answer.question, answer.restated, answer.history) if answer.question else ""
        title = _title(title or answer.restated or answer.question or "A query")
        is_restated = bool(answer.restated) and title == _title(answer.restated)
        tile = Tile(
            title=title,
            typed_title=_title(as_typed(answer)) if is_restated else "",
            db=self._service.name_of(saved),
            question=question,
            evidence=answer.evidence,
            sql=answer.sql,
            pinned_on=answer.today or dt.date.today(),
            chart=saved.chart,
            uploads=saved.uploads,
        )

        def with_tile(board: Board) -> Board:
            if len(board.tiles) >= MOST_TILES:
                raise ConfigError(f"A board holds {MOST_TILES} tiles. Remove one, or start another board.")
            return board.replace(tiles=(*board.tiles, tile))

        return self._change(lambda: self.made_by_caller(id), with_tile)

    def delete(self, id: str) -> None:
        self._service.team_store.boards.delete(self.own(id).id)

    def agent_of(self, tile: Tile) -> Text2SQL:
        return self._service.agent_with(tile.db, None, tile.uploads)

    async def refreshed(self, board: Board, tile: Tile) -> Refreshed:
        """A tile that is broken has its error, and costs no other."""
        try:
            agent = await in_thread(self.agent_of, tile)
            return await refresh(tile, agent, board.owner == self._service.owner)
        except Text2SQLError as error:
            return Refreshed(tile, None, str(error))

    async def deliver(self, board: Board, is_forced: bool = False) -> str:
        """Under the caller's rights. Says what became of it, or raises."""
        if (schedule := board.schedule) is None:
            raise ConfigError("This board has no schedule, which says where to send it.")
        to = self._delivery(schedule.to)
        tiles = [await self.refreshed(board, tile) for tile in board.tiles]
        is_met = True if is_forced or schedule.when is None else holds(schedule.when, tiles)
        if is_met is False:
            return "Not sent, since its condition did not hold."
        url = self._settings.public_url
        link, notes = f"{url.rstrip('/')}/#board={board.id}" if url else "", []
        if is_met is None:
            notes.append(UNCHECKED)
        elif schedule.when and not is_forced:
            notes.append(f"It is sent because {in_words(schedule.when, board.tiles)}.")
        if sender := self._service.owner:
            notes.append(f'It has the rows that {sender} may see. Below, "you" means {sender}.')
        await in_thread(lambda: self._service.note("download", detail=f"board {board.id} to {schedule.to}"))
        await in_thread(send, board.title, notes, link, tiles, to, self._settings.smtp)
        return f"Sent to {schedule.to}."

    def flow(self) -> DAG:
        with DAG("text2sql.boards") as dag:
            _ = ScheduleTrigger(LOOKS) >> MapOperator[dt.datetime, None](self.send_due)
        return dag

    async def send_due(self, now: dt.datetime) -> None:
        """Of several servers, the one that moves a board's time on sends it. A time that was missed is made up once."""
        boards = self._service.team_store.boards
        spec = QuerySpec(above={"due": ""}, below={"due": now.astimezone(dt.UTC).isoformat(timespec="microseconds")})
        for board in await in_thread(boards.query, spec):
            assert board.schedule
            claimed = board.replace(due=_next_time(board.schedule, now), updated=timestamp())
            if await in_thread(partial(boards.update, claimed, updated=board.updated)):
                await self._send_claimed(claimed)

    async def _send_claimed(self, board: Board) -> None:
        try:
            with acting_as(board.sent_as):
                outcome = await self.deliver(board)
        except Text2SQLError as error:
            outcome = f"Not sent. {error}"
            log.error("The board %s was not sent: %s", board.id, error)
        said = f"{timestamp()[:16].replace('T', ' ')} UTC: {outcome}"
        with suppress(ConfigError):  # It may have been deleted meanwhile.
            load = partial(self._service.team_store.boards.load, board.id)
            await in_thread(self._change, load, lambda latest: latest.replace(last_delivery=said))

    def _scheduled(self, board: Board, schedule: Schedule | None) -> Board:
        if schedule is None:
            return board.replace(schedule=None, due="", sent_as=None)
        self._delivery(schedule.to)
        if len(schedule.cron.split()) != 5:
            raise ConfigError("A schedule has five fields, as in '0 7 * * 1-5' for seven o'clock on weekdays.")
        return board.replace(schedule=schedule, due=_next_time(schedule), sent_as=acting_user.get())

    def _delivery(self, name: str) -> Delivery:
        if name not in (allowed := self.deliveries):
            raise ConfigError(f"You cannot send to '{name[:80]}'. {suggest(name[:80], allowed)}")
        return allowed[name]

    def _change(self, load: Callable[[], Board | None], change: Callable[[Board], Board]) -> Board:
        """Again if another request has changed it meanwhile."""
        for _ in range(MOST_TRIES):
            if board := load():
                changed = change(board).replace(updated=timestamp())
                if self._service.team_store.boards.update(changed, updated=board.updated):
                    return changed
        raise ConfigError("This board is being changed elsewhere. Try again.")


def _next_time(schedule: Schedule, after: dt.datetime | None = None) -> str:
    try:
        due = ScheduleTrigger(schedule.cron, schedule.timezone).next_time(after)
    except DAGError as error:
        raise ConfigError(str(error)) from None
    return due.astimezone(dt.UTC).isoformat(timespec="microseconds")


def _title(text: str) -> str:
    if title := " ".join(text.split())[:200]:
        return title
    raise ConfigError("It needs a title.")
