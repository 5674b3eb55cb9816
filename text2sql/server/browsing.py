"""A table, for someone who looks through the data."""

from contextlib import suppress
from typing import Any

from text2sql.answer.formats import formats_of
from text2sql.db.result import Result, to_json
from text2sql.errors import QueryError
from text2sql.knowledge.profile.profile import Profile
from text2sql.knowledge.profile.showing import SECONDS_A_QUERY, with_facts
from text2sql.source.view import View
from text2sql.sql.catalog import Column, Table
from text2sql.sql.describe import exact, standard

FIRST_ROWS = 10
SECONDS = 5.0


def described(table: Table) -> dict[str, Any]:
    targets = {name: key.table for key in table.foreign_keys for name in key.columns}
    columns = [
        {"name": one.name, "type": one.type, "comment": one.comment, "is_key": one.name in table.primary_key}
        | {"references": targets.get(one.name)}
        for one in table.columns
    ]
    return {"name": table.full_name, "comment": table.comment, "is_view": table.is_view, "columns": columns}


def browsed(table: Table, view: View) -> dict[str, Any]:
    """On an engine that charges, only what was learnt is shown, and no rows."""
    profile = Profile.of(view)
    profile.read_tables(view, [table], SECONDS, SECONDS_A_QUERY)
    (known,), own = with_facts(view, [table], SECONDS_A_QUERY), profile.table(table)
    first = Result(columns=(), rows=())
    with suppress(QueryError):
        first = view.query(
            standard(f"SELECT * FROM {exact(table)} LIMIT {FIRST_ROWS}", view.dialect), FIRST_ROWS, SECONDS
        )
    about = described(known)
    for shown, column in zip(about["columns"], known.columns, strict=True):
        found = own.columns.get(column.name) if own else None
        measured = found.model_dump(mode="json", include={"null_share", "low", "high", "values"}) if found else {}
        shown |= {"facts": _facts(column), "profile": measured}
    return about | {
        "facts": _facts(known),
        "size": own and own.rows,
        "is_limited": view.is_limited(table),
        "read_from": view.database.readings.get(table.full_name),
        "names": list(first.columns),
        "formats": formats_of(first),
        "rows": [list(map(to_json, row)) for row in first.rows],
    }


def _facts(item: Table | Column) -> list[str]:
    return [fact.text for fact in item.facts if item.shows_facts]
