"""What a prompt shows of a schema."""

from collections.abc import Sequence

from text2sql.base.frozen import Frozen
from text2sql.knowledge.log.summary import PastQuery
from text2sql.knowledge.values import StoredValue
from text2sql.knowledge.worked.shapes import WorkedExample
from text2sql.sql.catalog import Catalog, Table
from text2sql.sql.describe import describe, quote, quote_table

MAX_NAMES_LISTED = 40


class LinkedSchema(Frozen):
    tables: tuple[Table, ...]
    """In a fixed order, not the question's, so that a model can reuse the prompt's prefix."""
    values: tuple[StoredValue, ...] = ()
    left_out: tuple[str, ...] = ()
    """The names of the likeliest other tables."""
    left_out_count: int = 0
    warnings: tuple[str, ...] = ()
    raw: bool = False
    """Show the database's own CREATE statements."""
    is_profiled: bool = False
    past_queries: tuple[PastQuery, ...] = ()
    """Those of the log that are nearest to the question."""
    worked_examples: tuple[WorkedExample, ...] = ()

    @property
    def is_whole(self) -> bool:
        return not self.left_out and not any(table.columns_left_out for table in self.tables)

    def text(self, catalog: Catalog) -> str:
        parts = [table_text(table, catalog, self.raw) for table in self.tables]
        if self.left_out:
            listed = self.left_out[: min(MAX_NAMES_LISTED, 4 * len(self.tables))]
            more = ", ..." if len(listed) < self.left_out_count else ""
            parts.append(f"-- {self.left_out_count} more tables are not shown: {', '.join(listed)}{more}")
        return "\n".join([*parts, *_rules(catalog)])

    def as_list(self, catalog: Catalog, names: Sequence[str] = ()) -> str:
        """A line for each table, or for those named, and then their joins: `orders(id, total)`."""
        dialect, shown = catalog.dialect, {table.full_name: table for table in self.tables}
        tables = {name: shown[name] for name in names or shown if name in shown}
        lines = [
            f"{quote_table(table, dialect)}({', '.join(quote(column.name, dialect) for column in table.columns)})"
            for table in tables.values()
        ]
        joins = [
            " AND ".join(
                f"{quote_table(table, dialect)}.{quote(own, dialect)} = "
                f"{quote_table(tables[key.table], dialect)}.{quote(other, dialect)}"
                for own, other in zip(key.columns, key.references, strict=True)
            )
            for table in tables.values()
            for key in table.foreign_keys
            if key.table in tables
        ]
        lines += [f"Joins: {'; '.join(joins)}"] if joins else []
        return "\n".join(lines if names else [*lines, *_rules(catalog)])

    @property
    def has_conventions(self) -> bool:
        return any(fact.source == "log" and table.shows_facts for table in self.tables for fact in table.facts)

    def without_values(self) -> "LinkedSchema":
        return self.replace(
            tables=tuple(table.without_values() for table in self.tables),
            past_queries=tuple(query.without_values() for query in self.past_queries),
            values=(),
            worked_examples=tuple(one for one in self.worked_examples if not one.quotes_values),
        )

    def without_profile(self) -> "LinkedSchema":
        """For a model that reads none, in a plan where another does."""
        if not self.is_profiled:
            return self
        tables = (table.keeping_facts(lambda fact: fact.source != "profile") for table in self.tables)
        return self.replace(tables=tuple(tables), past_queries=(), is_profiled=False)

    def union(self, other: "LinkedSchema") -> "LinkedSchema":
        tables = {table.full_name: table for table in self.tables}
        for table in other.tables:
            own = tables.get(table.full_name, table)
            added = [column for column in table.columns if not own.column(column.name)]
            tables[table.full_name] = own.replace(
                columns=(*own.columns, *added), columns_left_out=max(own.columns_left_out - len(added), 0)
            )
        return self.replace(
            tables=tuple(tables.values()),
            values=tuple(dict.fromkeys(self.values + other.values)),
            past_queries=tuple(dict.fromkeys(self.past_queries + other.past_queries)),
            left_out=tuple(name for name in self.left_out if name not in tables),
            left_out_count=max(self.left_out_count - len(tables) + len(self.tables), 0),
        )


def _rules(catalog: Catalog) -> list[str]:
    return [f"-- Always: {' '.join(rule.split())}" for rule in catalog.rules]


def table_text(table: Table, catalog: Catalog, raw: bool) -> str:
    if not raw:
        return describe(table, catalog)
    if table.ddl and not table.columns_left_out:
        return f"{table.ddl};"
    return describe(table.keeping_facts(lambda fact: False), catalog)
