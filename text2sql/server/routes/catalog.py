from importlib.metadata import version
from typing import Annotated

from fastapi import APIRouter, Query, Response

from text2sql.answer.suggestions import suggestions
from text2sql.errors import ConfigError, suggest
from text2sql.language.words import folded
from text2sql.server.bodies import Json
from text2sql.server.browsing import browsed, described
from text2sql.server.service import Service
from text2sql.sql.catalog import Table
from text2sql.sql.describe import dialect_name


def catalog_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["catalog"])
    about = {"status": "ok", "version": version("text2sql")}

    @router.get("/health")
    async def health() -> Response:
        """Needs no token."""
        return Json(about)

    @router.get("/databases")
    async def databases() -> Response:
        """The names that a request may give. The first database is the default."""
        return Json({"databases": service.offered, "models": list(service.config.models)})

    @router.get("/plans")
    def plans(db: str | None = None) -> Response:
        """Those that can run on their own."""
        plans = service.agent(db).resources.plans
        default = plans.get().name
        found = [
            {"name": name, "description": description, "default": name == default}
            for name, description in plans.runnable().items()
        ]
        return Json({"plans": found})

    @router.get("/schema")
    def schema(
        db: str | None = None, search: str = "", limit: Annotated[int, Query(ge=1, le=10_000)] = 200
    ) -> Response:
        """The tables with all of `search`'s words in their names, columns or comments, and questions to start with."""
        catalog, words = service.agent(db).view.catalog, folded(search).split()
        found = [table for table in catalog if all(word in _text(table) for word in words)]
        found.sort(key=lambda table: -sum(word in folded(table.full_name) for word in words))
        return Json(
            {
                "dialect": dialect_name(catalog.dialect),
                "total": len(found),
                "tables": list(map(described, found[:limit])),
                "suggestions": suggestions(catalog),
            }
        )

    @router.get("/tables/{name:path}")
    def table(name: str, db: str | None = None) -> Response:
        """One table with what is known of it, its profile, and its first rows."""
        agent = service.agent(db)
        if not (found := agent.view.catalog.table(name)):
            raise ConfigError(
                f"There is no table {name[:80]}. {suggest(name[:80], (t.full_name for t in agent.view.catalog))}"
            )
        shown = browsed(found, agent.view)
        service.note(
            "query", db or service.default, status="browsed", tables=(found.full_name,), rows=len(shown["rows"])
        )
        return Json(shown)

    return router


def _text(table: Table) -> str:
    return folded(" ".join([table.full_name, table.comment, *(f"{one.name} {one.comment}" for one in table.columns)]))
