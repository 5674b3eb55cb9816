"""A profile in words, as facts on tables and columns."""

import datetime as dt
from collections.abc import Iterator, Sequence

from text2sql.language.english.common import counted
from text2sql.language.english.tables import IS_KEY
from text2sql.sql.catalog import Column, Fact, Table
from text2sql.sql.profile import ColumnProfile, Inner, JoinProfile, TableProfile

WELL_MATCHED = 0.98
DAYS_BEHIND = 45


def with_profile(table: Table, profile: TableProfile, latest_day: dt.date | None) -> Table:
    """`latest_day` is where the dates of most tables end."""
    columns = []
    for column in table.columns:
        own = profile.columns.get(column.name)
        facts = _column_facts(column, own, profile) if own and profile.rows != 0 else ()
        columns.append(column.replace(facts=(*column.facts, *facts), examples=()))
    return table.replace(columns=tuple(columns), facts=(*table.facts, *_table_facts(profile, latest_day)))


def last_day_of(profile: TableProfile) -> dt.date | None:
    days = [one.last_day for one in profile.columns.values() if one.last_day]
    return max(days, default=None) if profile.is_exact else None


def join_facts(parent: str, join: JoinProfile) -> Iterator[Fact]:
    if join.matched < WELL_MATCHED:
        yield _fact(f"about {_percent(1 - join.matched)} of its values are not in {parent}")
    if join.multiplies:
        yield _fact(f"{parent} repeats, so joining on it alone multiplies rows")


def _table_facts(profile: TableProfile, latest_day: dt.date | None) -> Iterator[Fact]:
    rows, key, keys = profile.rows, profile.key, profile.distinct_keys
    if rows is not None:
        yield _fact(counted(rows, "row") if profile.is_exact else f"about {counted(rows, 'row')}")
    if not profile.is_exact:
        yield _fact("its columns were profiled on its first rows only")
    repeats = bool(rows and keys and keys < rows)
    if validity := profile.validity_columns:
        yield _fact(f"a history: a row for each version of a thing, and {' or '.join(validity)} tells the current one")
    elif profile.is_snapshot:
        yield _fact(f"a snapshot: one row per {' and '.join(profile.grain)}; a level in it does not add up over time")
    elif profile.has_duplicates:
        yield _fact(f"{key} has duplicates: {rows:,} rows for {keys:,} distinct values")
    elif profile.grain and rows and rows > 1:
        yield _fact(f"one row per {' and '.join(profile.grain)}")
    elif repeats:
        yield _fact(f"several rows per {key}")
    for name in profile.deletion_marks:
        yield _fact(f"soft-deleted rows are still here, marked by {name}")
    last = last_day_of(profile)
    allowed = DAYS_BEHIND + 31 if last and last.day == 1 else DAYS_BEHIND  # The first of a month may stand for it.
    if last and latest_day and (latest_day - last).days > allowed:
        yield _fact(f"its dates end on {last}, while other tables go on to {latest_day}", quotes_values=True)


def _column_facts(column: Column, own: ColumnProfile, table: TableProfile) -> Iterator[Fact]:
    if own.null_share == 1:
        yield _fact("always NULL")
        return
    if own.format:
        yield _fact(own.format)
    if own.inner:
        yield _fact(f"holds {'; '.join(map(_inner, own.inner))}", quotes_values=True)
    elif text := _contents(column, own, table):
        yield _fact(text, quotes_values=True)
    if own.spellings:
        groups = "" if own.is_complete else f": {'; '.join(' = '.join(group) for group in own.spellings)}"
        yield _fact(f"spellings of one value differ in case or spacing{groups}", quotes_values=bool(groups))
    for value, share in own.sentinels:
        yield _fact(f"{value} in {_percent(share)} of rows, probably a placeholder", quotes_values=True)
    if own.null_share:
        yield _fact(f"{_percent(own.null_share)} NULL")


def _contents(column: Column, own: ColumnProfile, table: TableProfile) -> str:
    """Its values, its range or an example, whichever tells most."""
    is_text = any(value.startswith("'") for value in own.values)
    if own.first_day:
        example = f", e.g. {own.values[0]}" if own.format and own.values else ""
        return f"{own.first_day} to {own.last_day}{example}"
    if set(own.values) == {"true", "false"}:
        return ""
    if own.is_complete and own.values and (own.repeats or is_text):
        return f"values: {_listed(own.values)}"
    is_key = column.name in table.grain or IS_KEY.search(column.name)
    if own.low is not None:
        return "" if is_key else f"{own.low} to {own.high}"
    if not own.values:
        return ""
    return f"commonest: {_listed(own.values)}" if own.repeats and not is_key else f"e.g. {_listed(own.values[:2])}"


def _inner(inner: Inner) -> str:
    if not inner.values or inner.kind == "boolean":
        return f"{inner.path} {inner.kind}"
    return f"{inner.path} {'e.g.' if inner.has_more else 'in'} ({_listed(inner.values)})"


def _listed(values: Sequence[str]) -> str:
    return ", ".join(values)


def _percent(share: float) -> str:
    if share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def _fact(text: str, quotes_values: bool = False) -> Fact:
    return Fact(source="profile", text=text, quotes_values=quotes_values)
