"""The little that checks and repairs may ask of a database."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from text2sql.language.words import folded
from text2sql.sql.catalog import Catalog, Column, Table
from text2sql.sql.keys import Keys

Rows = Sequence[tuple[Any, ...]]


class Probe(Protocol):
    """Every answer may be None, for "not known in time". No rule draws a conclusion from that."""

    @property
    def catalog(self) -> Catalog: ...

    @property
    def keys(self) -> Keys: ...

    def rejection(self, sql: str) -> str | None:
        """Why the engine would not compile the query. Raises QueryRefused if it does more than read."""

    def rows(self, sql: str, limit: int = 1) -> Rows | None:
        """The first rows of a query, or None if it fails."""

    def is_known(self, table: Table, column: Column, text: str) -> bool:
        """Whether the profile has this very text in the column. If not, the column may still hold it."""

    def values(self, table: Table, column: Column) -> Mapping[str, Sequence[str]] | None:
        """A column's distinct texts by `loosely`, or None if they are too many."""


def loosely(text: str) -> str:
    """The same for texts that differ in case, accents and spacing alone."""
    return "".join(re.sub(r"(?<=[^\W\d_])[-_](?=[^\W\d_])", "", folded(text)).split())
