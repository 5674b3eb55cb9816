from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from text2sql.awel.threads import in_thread
from text2sql.awel.triggers.http import until_client_leaves
from text2sql.boards.refreshing import Refreshed
from text2sql.errors import ConfigError
from text2sql.server.boards import Boards, UnknownBoard
from text2sql.server.bodies import BoardBody, Json, PinBody, TitleBody
from text2sql.server.paging import Paging, page_reply
from text2sql.server.showing import for_readers

OF_AN_ANSWER = ("sql", "columns", "rows", "truncated", "warnings", "explanation", "assumptions", "dates")


def board_routes(boards: Boards) -> APIRouter:
    router = APIRouter(prefix="/boards", tags=["boards"])

    async def run_tile(id: str, tile_id: str, request: Request) -> Refreshed:
        board = await in_thread(boards.get, id)
        tile = next((one for one in board.tiles if one.id == tile_id), None)
        if tile is None:
            raise UnknownBoard("This board has no such tile.")
        return await until_client_leaves(request, boards.refreshed(board, tile))

    @router.get("")
    def list_boards() -> Response:
        """The caller's own and those shared with them, and where the caller may send one."""
        return Json({"boards": list(map(boards.about, boards.listed())), "deliveries": list(boards.deliveries)})

    @router.post("", status_code=201)
    def create_board(body: TitleBody) -> Response:
        return Json(boards.about(boards.create(body.title)), 201)

    @router.get("/{id}")
    def show_board(id: str) -> Response:
        return Json(boards.about(boards.get(id)) | {"deliveries": list(boards.deliveries)})

    @router.patch("/{id}")
    def edit_board(id: str, body: BoardBody) -> Response:
        return Json(boards.about(boards.edit(id, body)))

    @router.delete("/{id}", status_code=204)
    def delete_board(id: str) -> None:
        boards.delete(id)

    @router.post("/{id}/tiles", status_code=201)
    def pin(id: str, body: PinBody) -> Response:
        """Pins an answer."""
        return Json(boards.about(boards.pin(id, body.run_id, body.title)), 201)

    @router.get("/{id}/tiles/{tile_id}")
    async def refresh_tile(id: str, tile_id: str, request: Request) -> Response:
        """Runs the tile for today under the caller's rights, with no model call. A broken one has an `error`."""
        refreshed = await run_tile(id, tile_id, request)
        if (answer := refreshed.answer) is None or refreshed.error:
            return Json({"error": refreshed.error})
        fields = answer.to_dict()
        shown = await in_thread(for_readers, answer, refreshed.tile.chart)
        return Json({"error": None, **{name: fields[name] for name in OF_AN_ANSWER}, **shown})

    @router.get("/{id}/tiles/{tile_id}/rows")
    async def tile_rows(id: str, tile_id: str, request: Request, paging: Annotated[Paging, Query()]) -> Response:
        """A page of the tile's whole result, as for a run."""
        tile, answer, error, _ = await run_tile(id, tile_id, request)
        if answer is None or error:
            raise ConfigError(f"This tile is broken: {error}")
        return await page_reply(request, paging, answer, await in_thread(boards.agent_of, tile))

    @router.post("/{id}/send")
    async def send_now(id: str) -> Response:
        """Sends it where its schedule says, now and whatever its condition."""
        return Json({"detail": await boards.deliver(await in_thread(boards.made_by_caller, id), is_forced=True)})

    return router
