from collections.abc import Iterator
from functools import partial

from sqlglot import exp

from text2sql.plugins import Finding, Probe, Query, Reading


def template_marks(sql: str, error: str, probe: Probe) -> Iterator[tuple[str, str]]:
    yield "The marks of a template were dropped.", sql.replace("<%", "").replace("%>", "")


def renamed_table(query: Query) -> Iterator[list[Reading]]:
    for table in query.tree.find_all(exp.Table):
        if table.name == "purchases":
            yield [Reading("purchases is now called orders.", partial(table.set, "this", exp.to_identifier("orders")))]


def reads_notes(query: Query) -> Iterator[Finding]:
    if any(column.name == "note" for column in query.tree.find_all(exp.Column)):
        yield Finding(rule="reads_notes", message="orders.note is free text.", is_serious=False)
