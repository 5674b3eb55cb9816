from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from text2sql.awel.threads import in_thread
from text2sql.errors import AccessDenied
from text2sql.server.bodies import Json
from text2sql.server.browsing import browsed
from text2sql.server.service import Service
from text2sql.store.boards import Upload

MOST_TABLES = 30


def upload_routes(service: Service, max_upload: int) -> APIRouter:
    router, uploads = APIRouter(prefix="/uploads", tags=["uploads"]), service.uploads

    def about(upload: Upload) -> dict[str, Any]:
        return upload.model_dump(exclude={"owner"})

    def as_read(upload: Upload) -> dict[str, Any]:
        view = uploads.view(upload)
        tables = [browsed(table, view) for table in list(view.catalog)[:MOST_TABLES]]
        return about(upload) | {"tables": tables, "warnings": list(view.catalog.warnings)}

    @router.get("")
    def list_uploads() -> Response:
        """The caller's own, and how many bytes one may have."""
        return Json({"uploads": list(map(about, uploads.listed(*service.upload_owners))), "max_upload": max_upload})

    @router.post("", status_code=201, max_body_size=max(max_upload, 1))
    async def upload(request: Request, name: Annotated[str, Query(max_length=300)]) -> Response:
        """The body is the file: a workbook, CSV, JSON or Parquet. The reply says how it was read."""
        if not (max_upload and service.offered):
            raise AccessDenied("This server takes no files from you.")
        added = await in_thread(uploads.add, name, await request.body(), service.owner)
        await in_thread(lambda: service.note("upload", detail=f"{added.name}, {added.size:,} bytes"))
        return Json(await in_thread(as_read, added), 201)

    @router.get("/{id}")
    def show_upload(id: str) -> Response:
        return Json(as_read(uploads.get(id, *service.upload_owners)))

    @router.delete("/{id}", status_code=204)
    def delete_upload(id: str) -> None:
        uploads.delete(uploads.get(id, *service.upload_owners))

    return router
