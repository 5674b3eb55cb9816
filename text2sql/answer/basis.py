"""The facts that an answer drew on: those shown to the model, about the tables and columns that its query reads."""

from typing import Literal

from text2sql.base.frozen import Frozen
from text2sql.knowledge.linked import LinkedSchema
from text2sql.knowledge.notes import NOTES
from text2sql.source.visible import OWN_ROWS
from text2sql.sql.bind import Binding, bind
from text2sql.sql.catalog import TITLE, Catalog, Column, Table


class DrawnOn(Frozen):
    source: Literal["profile", "dbt", "log"]
    about: str
    """A table or a column. It is empty for a past query."""
    text: str


def drawn_on(sql: str, linked: LinkedSchema, catalog: Catalog) -> list[DrawnOn]:
    has_facts = any(table.all_facts for table in linked.tables)
    binding = bind(sql, catalog.with_tables(linked.tables)) if has_facts and not linked.raw else None
    found = [
        DrawnOn(source=fact.source, about=about, text=fact.text)
        for about, item in sorted(_read_by(binding).items())
        for fact in item.facts
        if item.shows_facts
    ]
    return [*found, *(DrawnOn(source="log", about="", text=query.sql) for query in linked.past_queries)]


def notes_behind(sql: str, catalog: Catalog) -> list[str]:
    rules = [rule for rule in catalog.rules if rule != OWN_ROWS]
    named = [table for table in catalog if table.name.lower() in sql.lower()]
    has_notes = any(_has_a_note(table) or any(map(_has_a_note, table.columns)) for table in named)
    items = _read_by(bind(sql, catalog)) if has_notes else {}
    return [*rules, *(f"{about}: {one.comment}" for about, one in sorted(items.items()) if _has_a_note(one))]


def _has_a_note(item: Table | Column) -> bool:
    """A sheet's title counts as one, since it may give the unit."""
    return item.described_in == NOTES or bool(TITLE.match(item.comment))


def _read_by(binding: Binding | None) -> dict[str, Table | Column]:
    items: dict[str, Table | Column] = {}
    if binding:
        items |= {source.table.full_name: source.table for source in binding.sources if source.table}
        for one in binding.references:
            if one.table and one.column:
                items[f"{one.table.full_name}.{one.column.name}"] = one.column
    return items
