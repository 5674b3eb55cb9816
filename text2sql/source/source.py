"""A database, with what its team knows about it. It is the same for every caller."""

import hashlib
from copy import copy
from pathlib import Path
from typing import Self

from text2sql.base.events import Listener
from text2sql.base.files import data_dir, stamp
from text2sql.db.connect import open_database
from text2sql.db.database import Database, Descriptions
from text2sql.db.options import DatabaseOptions
from text2sql.errors import ConfigError
from text2sql.knowledge.dbt import project_version, read_project, with_dbt
from text2sql.knowledge.log.facts import with_log
from text2sql.knowledge.log.log import MayShow, QueryLog
from text2sql.knowledge.notes import with_notes
from text2sql.source.settings import Options, SourceSettings
from text2sql.sql.catalog import Catalog


class DataSource:
    """It shows everything. Callers reach it through a `View`."""

    def __init__(self, database: Database, options: Options, settings: SourceSettings) -> None:
        self.database = database
        self.options = options
        self.settings = settings
        """Its calendar, its limits, and where its examples, metrics and documents are."""
        digest = hashlib.sha256(database.identity.encode(errors="replace")).hexdigest()[:16]
        self.history_path = data_dir() / "history" / f"{digest}.jsonl"
        """Where `learn` keeps the queries that it took from the engine's history."""
        self.own_notes_path = data_dir() / "notes" / f"{digest}.yml"
        """Where choices are kept if the namespace names no notes."""

    @property
    def version(self) -> object:
        """Changes with the database's catalog, and with each file of knowledge about it."""
        notes, dbt, log = list(map(stamp, self.notes_paths)), self.options.dbt, self.log_path
        return self.database.catalog, notes, dbt and project_version(dbt), log and stamp(log)

    @property
    def notes_paths(self) -> list[Path]:
        own = [self.own_notes_path] if self.own_notes_path.exists() else []
        return [*own, self.options.notes] if self.options.notes else own

    @property
    def log_path(self) -> Path | None:
        return self.options.query_log or (self.history_path if self.history_path.exists() else None)

    def with_knowledge(
        self, catalog: Catalog, listener: Listener, may_show: MayShow | None = None
    ) -> tuple[Catalog, QueryLog | None]:
        """The part of the catalog that a caller may see, with dbt, the log, and last the notes, which so win."""
        log = None
        if self.options.dbt:
            catalog = with_dbt(catalog, read_project(self.options.dbt))
        if path := self.log_path:
            log = QueryLog(path, catalog, listener, may_show)
            catalog = with_log(catalog, log.summary)
        for notes in self.notes_paths:
            catalog = with_notes(catalog, notes)
        return catalog, log

    def with_settings(self, settings: SourceSettings) -> Self:
        source = copy(self)
        source.settings = settings
        return source


def open_source(
    location: str | Path | Database,
    options: Options | None = None,
    settings: SourceSettings | None = None,
    descriptions: Descriptions | None = None,
) -> DataSource:
    options = options or Options()
    for name, path in (("dbt project", options.dbt), ("query log", options.query_log)):
        if path and not path.exists():
            raise ConfigError(f"The {name} {path} does not exist.")
    if isinstance(location, Database):
        return DataSource(location, options, settings or SourceSettings())
    reading = DatabaseOptions(schemas=options.schemas, max_estimate=options.max_estimate, files=options.files)
    return DataSource(open_database(location, descriptions, reading), options, settings or SourceSettings())
