"""How a database is to be read, beyond where it is."""

from typing import Literal

from pydantic import Field

from text2sql.base.frozen import Frozen


class FileSettings(Frozen):
    """For CSV and spreadsheet files. Each is worked out from the file, unless that is ambiguous."""

    delimiter: str | None = Field(None, min_length=1, max_length=1)
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    encoding: str | None = None
    header_row: int | None = Field(None, ge=0, description="Counted from 1; 0 if there is none.")
    text_columns: tuple[str, ...] = Field((), description="Columns to keep as they are written.")


class DatabaseOptions(Frozen):
    schemas: tuple[str, ...] = Field((), description="The schemas to read from a server.")
    max_estimate: float | None = Field(None, gt=0, description="Refuse a query whose estimated cost is higher.")
    files: FileSettings = FileSettings()
