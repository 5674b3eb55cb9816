"""Finds the table that dbt built for each relation.

A manifest may come from another target than the database, and an unbuilt project does not name its target at all. So
the custom schema `marts` may be `main_marts`, `prod_marts` or `marts`. Where two tables fit alike, neither is taken.
"""

from collections import defaultdict
from enum import IntEnum

from text2sql.knowledge.dbt.project import DbtProject, Relation
from text2sql.sql.catalog import Catalog, Table


class Fit(IntEnum):
    """Best first."""

    EXACT = 0
    USUAL_SCHEMA = 1
    OTHER_TARGET = 2
    NAME_ALONE = 3


def locate(project: DbtProject, catalog: Catalog) -> dict[Relation, Table]:
    """No table is given to two relations. A relation whose table is missing or hidden is left out."""
    schemas = _Schemas(project, catalog)
    by_name = defaultdict(list)
    for table in catalog:
        by_name[table.name.lower()].append(table)
    claims = []
    for relation in project.relations:
        fits = defaultdict(list)
        for table in by_name[relation.identifier.lower()]:
            if (fit := schemas.fit(relation, table)) is not None:
                fits[fit].append(table)
        if fits and len(tables := fits[min(fits)]) == 1:
            claims.append((min(fits), relation, tables[0]))
    claims.sort(key=lambda claim: (not claim[1].is_enabled, claim[0], claim[1].kind == "source"))
    owners: dict[str, tuple[Relation, Table]] = {}
    for _, relation, table in claims:
        owners.setdefault(table.full_name, (relation, table))
    return dict(owners.values())


class _Schemas:
    def __init__(self, project: DbtProject, catalog: Catalog) -> None:
        self._default = catalog.default_schema.lower()
        present = {self._of(table) for table in catalog}
        customs = {one.custom_schema.lower() for one in project.relations if one.custom_schema}
        self._of_sources = {one.schema.lower() for one in project.relations if one.kind == "source"}
        self._custom_of = {schema: _custom_of(schema, customs) for schema in present}
        self._present = present
        # The project's schemas may all have been merged, as in a copy for SQLite or by dbt outside production.
        self._has_custom_schemas = any(self._custom_of[schema] for schema in present - self._of_sources)

    def fit(self, relation: Relation, table: Table) -> Fit | None:
        schema, known = self._of(table), relation.schema.lower()
        if schema == known:
            return Fit.EXACT
        if relation.custom_schema is None:
            return Fit.NAME_ALONE if relation.kind == "source" or schema not in self._of_sources else None
        custom = relation.custom_schema.lower()
        if relation.kind == "source":
            return Fit.NAME_ALONE if self._present == {self._default} and _has_columns(relation, table) else None
        # The manifest's schema is there, so a table elsewhere is another one. The default schema is always there.
        if known in self._present and known != self._default:
            return None
        if custom and schema == f"{self._default}_{custom}":
            return Fit.USUAL_SCHEMA
        if custom and self._custom_of[schema] == custom:
            return Fit.OTHER_TARGET
        if custom:
            is_merged = not self._has_custom_schemas and schema not in self._of_sources
            return Fit.NAME_ALONE if is_merged and _has_columns(relation, table) else None
        if schema == self._default:
            return Fit.USUAL_SCHEMA
        if self._custom_of[schema] or schema in self._of_sources:
            return None
        return Fit.NAME_ALONE if _has_columns(relation, table) else None

    def _of(self, table: Table) -> str:
        return table.schema_name.lower() or self._default


def _custom_of(schema: str, customs: set[str]) -> str:
    """The custom schema that a real one was named for, if any."""
    return max((one for one in customs if schema == one or schema.endswith(f"_{one}")), key=len, default="")


def _has_columns(relation: Relation, table: Table) -> bool:
    """At least half of the documented ones, since some may be hidden or dropped."""
    present = [name for name in relation.columns if table.column(name)]
    return 2 * len(present) >= len(relation.columns)
