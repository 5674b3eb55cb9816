"""What indexes, metrics and checks may do with data. A caller's view of a data source is such a reader."""

import threading
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Protocol, TypeVar

from text2sql.db.database import TableStats
from text2sql.db.result import Result
from text2sql.sql.catalog import Catalog, Table

T = TypeVar("T")


class DataReader(Protocol):
    @property
    def dialect(self) -> str: ...

    @property
    def catalog(self) -> Catalog: ...

    @property
    def shares_values(self) -> bool:
        """If not, no index reads any, since they are read only to be shown to a model."""

    @property
    def identity(self) -> object:
        """The same in every process for readers that see the same. It names what is stored about them."""

    def cached_until_data_changes(self, catalog: Catalog, make: Callable[[Catalog], T]) -> T: ...

    @property
    def may_scan(self) -> bool:
        """If not, `query` raises ScanNotAllowed."""

    def names_hidden(self, text: str, table: Table | None = None) -> bool:
        """Whether a text has the name of something hidden: a column of `table`, or without one any table or column."""

    def table_stats(self) -> Mapping[str, TableStats]: ...

    def cached(self, catalog: Catalog, make: Callable[[Catalog], T]) -> T:
        """What `make` gives for this reader's catalog. It is made once, and again when the catalog has changed."""

    def query(
        self, sql: str, max_rows: int | None = ..., timeout: float = ..., cancelled: threading.Event | None = ...
    ) -> Result: ...

    def prepare(self, sql: str, timeout: float = ...) -> None: ...

    def kept_open(self) -> AbstractContextManager[object]: ...
