"""Tables that are stale copies of others."""

from text2sql.knowledge.profile.facts import last_day_of
from text2sql.knowledge.profile.profile import Profile
from text2sql.language.english.tables import IS_COPY
from text2sql.sql.catalog import Catalog, Table
from text2sql.sql.spelling import squashed

MIN_SHARED = 0.7
MIN_COLUMNS = 3


def twins(catalog: Catalog) -> dict[str, list[Table]]:
    """By full name, the other tables with much the same columns and the same name, but for a word such as `old`."""
    by_stem: dict[str, list[Table]] = {}
    for table in catalog:
        if len(table.columns) >= MIN_COLUMNS:
            by_stem.setdefault(squashed(IS_COPY.sub("", table.name).rstrip("_0123456789")), []).append(table)
    found = {}
    for alike in by_stem.values():
        for table in alike if 1 < len(alike) <= 12 else ():  # More are parts of one table, such as one a day.
            found[table.full_name] = [other for other in alike if other is not table and _shares_columns(table, other)]
    return found


def fresher_twin(table: Table, others: list[Table], profile: Profile) -> Table | None:
    """One whose dates begin no later and end later. A table for each year is not stale, since they begin apart."""
    own = profile.table(table)
    if own is None or not own.is_exact:
        return None
    for other in others:
        theirs = profile.table(other)
        if theirs is None or not theirs.is_exact:
            continue
        ends = last_day_of(own), last_day_of(theirs)
        starts = [
            min((c.first_day for c in one.columns.values() if c.first_day), default=None) for one in (own, theirs)
        ]
        if ends[0] and ends[1] and starts[0] and starts[1]:
            if starts[1] <= starts[0] and ends[0] < ends[1]:
                return other
        elif IS_COPY.search(table.name) and not IS_COPY.search(other.name) and (own.rows or 0) < (theirs.rows or 0):
            return other
    return None


def _shares_columns(first: Table, second: Table) -> bool:
    own, other = ({column.name.lower() for column in table.columns} for table in (first, second))
    return len(own & other) >= MIN_SHARED * min(len(own), len(other))
