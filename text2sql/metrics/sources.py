"""Finds the table or the query that each semantic model reads."""

import re
from dataclasses import dataclass
from functools import cache

from text2sql.errors import suggest
from text2sql.knowledge.dbt.templates import parse_ref
from text2sql.metrics.definitions import Definition
from text2sql.metrics.project import Project
from text2sql.sql.catalog import Catalog, Table
from text2sql.sql.describe import quote_table


@dataclass(frozen=True)
class ModelSource:
    name: str
    """A table as the database knows it, or a name for `query`. Empty if the table is missing."""
    query: str = ""
    problem: str = ""
    table: Table | None = None
    missing: str = ""
    """The name of the table that was not found."""

    @property
    def sql(self) -> str:
        """To follow FROM."""
        return f"({self.query}\n) AS source" if self.query else self.name


class Sources:
    def __init__(self, catalog: Catalog, project: Project) -> None:
        self._catalog = catalog
        self._project = project
        self._built = cache(lambda: project.tables(catalog))

    def take_from(self, model: Definition) -> ModelSource:
        """Removes the keys that name the source, which MetricFlow does not know."""
        data = model.data
        query, named = data.pop("sql_query", None), data.pop("sql_table", None) or data.pop("model", None)
        if query:
            return ModelSource(f"{model.name}_source", str(query).strip().rstrip(";"))
        relation = data.get("node_relation")
        if isinstance(relation, dict):
            named = f"{relation.get('schema_name')}.{relation.get('alias')}"
        if not named:
            raise model.entry.error(f"'{model.name}' needs a `model`, a `sql_table` or a `sql_query`.")
        name, table = self._resolve(str(named))
        if table:
            return ModelSource(quote_table(table, self._catalog.dialect), table=table)
        hint = suggest(name.rpartition(".")[2], (table.full_name for table in self._catalog))
        problem = f"the table {name} of '{model.name}' is not in the database. {hint}"
        return ModelSource("", problem=model.entry.at(problem), missing=name)

    def _resolve(self, named: str) -> tuple[str, Table | None]:
        """The name that was looked for, and its table. A table that is merely named like the dbt model will not do."""
        ref = parse_ref(named)
        if ref is None:
            return named, find_table(named, self._catalog)
        relation = self._project.relation(ref)
        if relation is None:
            name = f"{ref.name}_v{ref.version}" if ref.version else ref.name
            return name, find_table(f"{ref.source}.{name}", self._catalog)
        if not relation.identifier:
            return f"for {named}, which is ephemeral or named by a macro,", None
        name = ".".join(filter(None, [relation.schema or relation.custom_schema, relation.identifier]))
        table = self._built().get(relation)
        if table is None and relation.custom_schema == "":
            table = find_table(name, self._catalog)
            if table in self._built().values():
                table = None
        return name, table


def find_table(name: str, catalog: Catalog) -> Table | None:
    """A definition may come from a warehouse with other schemas, so a table's own name will do if it is unique."""
    *_, schema, own = ["", *re.sub(r'["`]', "", name).split(".")]
    alike = [table for table in catalog if table.name.lower() == own.lower()]
    return catalog.table(own, schema) or (alike[0] if len(alike) == 1 else None)
