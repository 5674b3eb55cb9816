"""The little that checks and repairs may ask of a database."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from text2sql.language.words import folded
from text2sql.sql.catalog import Catalog, Column, Table
from text2sql.sql.keys import Keys
from text2sql.sql.profile import JoinProfile, TableProfile

Rows = Sequence[tuple[Any, ...]]


class Probe(Protocol):
    """Every answer may be None, for "not known". No rule draws a conclusion from that."""

    unchecked: dict[str, str]
    """Why each of these rules could not finish."""

    def for_rule(self, rule: str, tables: Iterable[str]) -> AbstractContextManager[None]:
        """Within it, a look that fails and an exception are noted under `unchecked`, and cost no other rule."""

    @property
    def catalog(self) -> Catalog: ...

    @property
    def keys(self) -> Keys: ...

    def rejection(self, sql: str) -> str | None:
        """Why the engine would not compile the query. Raises QueryRefused if it does more than read."""

    def rows(self, sql: str, limit: int = 1) -> Rows | None:
        """The first rows of a query, or None if it fails."""

    def profile(self, table: Table) -> TableProfile | None:
        """It reads nothing from the database."""

    def join_profile(self, child: Table, own: str, parent: Table, other: str) -> JoinProfile | None: ...

    def fresher_twin(self, table: Table) -> Table | None:
        """The table of which the profile takes this one for a stale copy."""

    def profiled_texts(self, table: Table, column: Column) -> Mapping[str, int]:
        """Those that the profile has, with their counts. They may come from a sample."""

    def read_values(self, table: Table, columns: Sequence[Column]) -> None:
        """Reads at once what `values` would read column by column."""

    def values(self, table: Table, column: Column) -> Mapping[str, Sequence[str]] | None:
        """A column's distinct texts by `loosely`, or None if they are too many."""


def loosely(text: str) -> str:
    """The same for texts that differ in case, accents and spacing alone."""
    return "".join(re.sub(r"(?<=[^\W\d_])[-_](?=[^\W\d_])", "", folded(text)).split())
