"""A database, with what its team knows about it. It is the same for every caller."""

from copy import copy
from pathlib import Path
from typing import Self

from text2sql.base.files import stamp
from text2sql.db.connect import open_database
from text2sql.db.database import Database, Descriptions
from text2sql.db.options import DatabaseOptions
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

    @property
    def version(self) -> object:
        """Changes with the database's catalog and with the notes."""
        return self.database.catalog, self.options.notes and stamp(self.options.notes)

    def read_catalog(self) -> Catalog:
        """The database's, with the notes."""
        catalog = self.database.catalog
        return with_notes(catalog, self.options.notes) if self.options.notes else catalog

    def with_settings(self, settings: SourceSettings) -> Self:
        source = copy(self)
        source.settings = settings
        return source


def open_source(
    location: str | Path,
    options: Options | None = None,
    settings: SourceSettings | None = None,
    descriptions: Descriptions | None = None,
) -> DataSource:
    options = options or Options()
    reading = DatabaseOptions(schemas=options.schemas, max_estimate=options.max_estimate, files=options.files)
    return DataSource(open_database(location, descriptions, reading), options, settings or SourceSettings())
