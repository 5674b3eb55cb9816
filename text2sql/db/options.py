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
    number_columns: tuple[str, ...] = Field((), repr=False, description="Columns whose numbers are no date serials.")
    date_columns: tuple[str, ...] = Field((), repr=False, description="Columns whose numbers are date serials.")
    fill_down: tuple[str, ...] = Field((), repr=False, description="Columns in which a blank repeats the cell above.")
    totals: Literal["keep", "drop"] | None = Field(
        None, repr=False, description="For every row that equals the sum of those above it."
    )
    combine: bool = Field(False, repr=False, description="Files and sheets with the same columns become one table.")


class DatabaseOptions(Frozen):
    schemas: tuple[str, ...] = Field((), description="The schemas to read from a server.")
    max_estimate: float | None = Field(None, gt=0, description="Refuse a query whose estimated cost is higher.")
    files: FileSettings = FileSettings()
    max_rows_moved: int = Field(
        1_000_000, gt=0, repr=False, description="Of several sources: refuse a query that takes more rows out of them."
    )
