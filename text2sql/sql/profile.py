"""The profile of the data, as plain records. `knowledge/profile` reads and stores them."""

import datetime as dt

from text2sql.base.frozen import Frozen
from text2sql.language.english.tables import ENDS_VALIDITY, IS_DELETED

MOSTLY_DISTINCT = 0.8


class Inner(Frozen):
    """A place inside JSON, a struct or a list."""

    path: str
    """As in `$.device.os` or `$.tags[]`."""
    kind: str
    values: tuple[str, ...] = ()
    """As SQL literals, the commonest first."""
    has_more: bool = False


class ColumnProfile(Frozen):
    null_share: float = 0.0
    low: str | None = None
    high: str | None = None
    """Without the sentinels."""
    values: tuple[str, ...] = ()
    """As SQL literals: all of them if `is_complete`, and else the commonest."""
    is_complete: bool = False
    repeats: bool = False
    spellings: tuple[tuple[str, ...], ...] = ()
    """Each group differs in case, accents or spacing alone."""
    sentinels: tuple[tuple[str, float], ...] = ()
    """Values that seem to stand for "none", each with its share of the rows."""
    format: str = ""
    """How times or numbers are written, where the type does not say."""
    first_day: dt.date | None = None
    last_day: dt.date | None = None
    inner: tuple[Inner, ...] = ()

    @property
    def has_open_end(self) -> bool:
        """It can mark some rows as current: by NULL, by a day in the far future, or as a flag."""
        is_far = any(value.strip("'")[:1].isdigit() for value, _ in self.sentinels)
        return 0 < self.null_share < 1 or is_far or (self.is_complete and len(self.values) == 2)


class TableProfile(Frozen):
    rows: int | None = None
    is_exact: bool = True
    """Otherwise the table was too large or too slow to be scanned, and all but `rows` is from its first rows."""
    columns: dict[str, ColumnProfile]
    key: str = ""
    """The column that names the thing that a row is about."""
    distinct_keys: int | None = None
    grain: tuple[str, ...] = ()
    """The columns that tell its rows apart."""
    is_snapshot: bool = False

    @property
    def validity_columns(self) -> list[str]:
        """In a history, those that tell the current version of a thing."""
        return [name for name, column in self.columns.items() if ENDS_VALIDITY.search(name) and column.has_open_end]

    @property
    def deletion_marks(self) -> list[str]:
        """The columns that mark some rows, and not all, as deleted."""
        return [
            name
            for name, column in self.columns.items()
            if IS_DELETED.search(name) and (0 < column.null_share < 1 or len(column.values) > 1)
        ]

    @property
    def has_duplicates(self) -> bool:
        """Its key is nearly unique, but not quite."""
        rows, keys = self.rows or 0, self.distinct_keys or 0
        return MOSTLY_DISTINCT * rows <= keys < rows and not self.validity_columns


class JoinProfile(Frozen):
    matched: float
    """The share of the child's values that the parent has."""
    multiplies: bool
    """Some of them it has more than once."""


class Texts(Frozen):
    """The distinct texts of a column, for linking and the checks."""

    counts: dict[str, int]
    is_complete: bool
