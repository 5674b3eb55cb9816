"""The facts that an answer drew on: those shown to the model, about the tables and columns that its query reads."""

from typing import Literal

from text2sql.base.frozen import Frozen
from text2sql.knowledge.linked import LinkedSchema
from text2sql.sql.bind import bind
from text2sql.sql.catalog import Catalog, Column, Table


class DrawnOn(Frozen):
    source: Literal["profile", "dbt", "log"]
    about: str
    """A table or a column. It is empty for a past query."""
    text: str


def drawn_on(sql: str, linked: LinkedSchema, catalog: Catalog) -> list[DrawnOn]:
    has_facts = any(table.all_facts for table in linked.tables)
    binding = bind(sql, catalog.with_tables(linked.tables)) if has_facts and not linked.raw else None
    items: dict[str, Table | Column] = {}
    if binding:
        items |= {source.table.full_name: source.table for source in binding.sources if source.table}
        for one in binding.references:
            if one.table and one.column:
                items[f"{one.table.full_name}.{one.column.name}"] = one.column
    found = [
        DrawnOn(source=fact.source, about=about, text=fact.text)
        for about, item in sorted(items.items())
        for fact in item.facts
        if item.shows_facts
    ]
    return [*found, *(DrawnOn(source="log", about="", text=query.sql) for query in linked.past_queries)]
