"""The settings of a data source. In agent.yml some are keys of a namespace, and the others keys of a node."""

from pathlib import Path

from pydantic import Field, field_validator

from text2sql.base.frozen import Frozen
from text2sql.base.imports import IMPORT_PATH
from text2sql.dates.calendar import Calendar
from text2sql.db.database import DEFAULT_MAX_ROWS, DEFAULT_TIMEOUT
from text2sql.db.options import DatabaseOptions
from text2sql.errors import ConfigError
from text2sql.sql.rules import Rules, load_rules


class Policy(Frozen):
    """What a caller may see."""

    allow: tuple[str, ...] = Field((), description="Patterns of the only schemas, tables and columns to be seen.")
    hide: tuple[str, ...] = Field((), description="Patterns of schemas, tables and columns never to be seen.")
    share_values: bool = Field(True, description="With false, no cell value reaches a prompt.")


class _Notes(Frozen):
    notes: Path | None = Field(None, description="A file that describes tables, columns, joins and standing rules.")


class Options(DatabaseOptions, Policy, _Notes):
    """The keys of a namespace. Their order is part of the name under which its index is stored."""

    dbt: Path | None = Field(None, repr=False, description="A dbt project's folder, or its manifest.json.")
    query_log: Path | None = Field(
        None, repr=False, description="Past queries: SQL with semicolons, CSV or JSON Lines."
    )
    exact_columns: bool = Field(
        False, repr=False, description="Answers hold only the columns asked for, as Spider and BIRD want."
    )
    allow_scans: bool = Field(
        False, repr=False, description="On an engine that is billed, read data for prompts and checks without `learn`."
    )


class QuerySettings(Frozen):
    timeout: float = Field(DEFAULT_TIMEOUT, gt=0, description="Seconds before a query is interrupted.")
    max_rows: int = Field(DEFAULT_MAX_ROWS, gt=0, lt=2**31 - 1, description="Rows to fetch. Exports have them all.")
    check: bool = Field(True, description="Check and mend each query.")
    repair: bool = Field(True, description="With false, faults are found but not mended.")
    extra_repairs: tuple[str, ...] = Field((), description="Import paths of your own repairs.")
    extra_findings: tuple[str, ...] = Field((), description="Import paths of your own findings.")

    @property
    def rules(self) -> Rules:
        return load_rules(self.extra_repairs, self.extra_findings)

    @field_validator("extra_repairs", "extra_findings", mode="before")
    @classmethod
    def _are_functions(cls, given: object) -> object:
        paths = [given] if isinstance(given, str) else given or ()
        if not isinstance(paths, list | tuple):
            raise ValueError("it must be a list of import paths")
        for path in paths:
            if not (isinstance(path, str) and IMPORT_PATH.fullmatch(path)):
                raise ValueError(f"'{path}' is not an import path, such as module.function")
            try:
                load_rules(extra_findings=(path,))
            except ConfigError as error:
                raise ValueError(str(error)) from error
        return paths


class ExampleSettings(Frozen):
    examples: Path | None = Field(None, description="A file of verified examples.")


class MetricSettings(Frozen):
    path: Path | None = Field(None, description="A file or folder of metric definitions.")


class DocumentSettings(Frozen):
    path: Path | None = Field(None, description="A Markdown or text file, a glossary, or a folder of them.")


class SourceSettings:
    """The settings that a plan may change for its own steps. These are the defaults."""

    @property
    def calendar(self) -> Calendar:
        return Calendar()

    @property
    def limits(self) -> QuerySettings:
        return QuerySettings()

    @property
    def examples(self) -> Path | None:
        return None

    @property
    def metrics(self) -> Path | None:
        return None

    @property
    def documents(self) -> Path | None:
        return None
