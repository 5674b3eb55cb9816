"""Writes what a dbt project knows into a catalog.

The catalog holds only what its caller may see. Every name in a key or a fact is therefore taken from the catalog, and
never from the project.
"""

from collections.abc import Iterable

from text2sql.knowledge.dbt.lineage import Lineage, is_old_version, is_retired, is_staging
from text2sql.knowledge.dbt.locate import locate
from text2sql.knowledge.dbt.project import Checks, DbtProject, Relation
from text2sql.language.english.names import KEY_ENDINGS
from text2sql.sql.catalog import Catalog, Column, Fact, ForeignKey, Table

MART = 0.5
FEEDS_A_MART = -0.3
RETIRED = -0.8
MAX_MARTS = 3
DBT = "the dbt project"
MAX_VALUES = 40


def with_dbt(catalog: Catalog, project: DbtProject) -> Catalog:
    """Descriptions become comments and tests become keys. The rest becomes facts, and each table's standing."""
    located = locate(project, catalog)
    lineage = Lineage(project)
    tables = {table.full_name: table for table in catalog}
    for relation, table in located.items():
        standing, remark = _standing(relation, lineage, located)
        foreign_keys = _foreign_keys(relation, project, located)
        tables[table.full_name] = table.described(_comment(relation.description, table.comment), DBT).replace(
            columns=_columns(relation, table),
            primary_key=table.primary_key or _primary_key(relation.checks, table),
            foreign_keys=tuple(dict.fromkeys([*table.foreign_keys, *foreign_keys])),
            facts=(*table.facts, Fact(source="dbt", text=remark)) if remark else table.facts,
            standing=max(-1.0, min(1.0, table.standing + standing)),
        )
    warnings = []
    if project.warnings:
        warnings.append(f"Files of the dbt project that could not be read, and are left out: {len(project.warnings)}.")
    if len(catalog) and not located:
        warnings.append("The dbt project describes none of these tables.")
    return catalog.with_tables(tables.values(), warnings)


def _standing(relation: Relation, lineage: Lineage, located: dict[Relation, Table]) -> tuple[float, str]:
    """With the reason, if a reader needs one."""
    if is_retired(relation):
        if not relation.is_enabled:
            remark = "disabled in dbt, which no longer refreshes it"
        elif is_old_version(relation):
            remark = "an old version"
        else:
            remark = "deprecated"
        if (replacement := lineage.replacement(relation)) in located:
            remark += f"; use {located[replacement].full_name}"
        return RETIRED, remark
    if relation.ref.version != relation.latest_version:
        return 0.0, "a preview of a coming version"
    if lineage.is_mart(relation):
        return MART, f"{located[relation].name} is the latest version" if relation.ref.version else ""
    if (relation.kind == "source" or is_staging(relation)) and (marts := lineage.marts_on(relation, located)):
        layer = "raw source" if relation.kind == "source" else "staging model"
        names = ", ".join(located[mart].full_name for mart in marts[:MAX_MARTS])
        return FEEDS_A_MART, f"{layer}; marts built on it: {names}"
    return 0.0, ""


def _comment(description: str, own: str) -> str:
    """dbt may have copied the description into the database, so one often holds the other."""
    description = " ".join(description.split())
    described, commented = (" ".join(one.lower().split()).rstrip(".") for one in (description, own))
    if f" {described} " in f" {commented} " or not described:
        return own
    if f" {commented}" in f" {described}":
        return description
    return f"{description.rstrip('.')}. {own}"


def _columns(relation: Relation, table: Table) -> tuple[Column, ...]:
    descriptions = {name.lower(): description for name, description in relation.columns.items()}
    accepted = {name.lower(): values for name, values in relation.checks.accepted_values.items()}
    columns = []
    for column in table.columns:
        facts = column.facts
        if values := accepted.get(column.name.lower()):
            facts += (Fact(source="dbt", text=_accepted(values), quotes_values=True),)
        comment = _comment(descriptions.get(column.name.lower(), ""), column.comment)
        columns.append(column.described(comment, DBT).replace(facts=facts))
    return tuple(columns)


def _accepted(values: tuple[object, ...]) -> str:
    shown = [_literal(value) for value in values[:MAX_VALUES]]
    if len(values) > MAX_VALUES:
        shown.append(f"and {len(values) - MAX_VALUES} more")
    return f"accepted values: {', '.join(shown)}"


def _literal(value: object) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, int | float):
        return str(value).lower()
    return "'" + str(value).replace("'", "''") + "'"


def _present(names: Iterable[str], table: Table) -> tuple[str, ...]:
    """As the table spells them. Empty unless it has them all."""
    columns = [table.column(name) for name in names]
    return tuple(column.name for column in columns if column) if all(columns) else ()


def _primary_key(checks: Checks, table: Table) -> tuple[str, ...]:
    """Of several unique keys: one named like a key, then one that is never NULL, then the first in the table."""
    not_null = {name.lower() for name in checks.not_null}
    order = [column.name for column in table.columns]

    def preference(key: tuple[str, ...]) -> tuple[bool, bool, int, int]:
        names = [name.lower() for name in key]
        is_named_like_a_key = all(name.endswith(KEY_ENDINGS) for name in names)
        return not is_named_like_a_key, not not_null.issuperset(names), len(key), order.index(key[0])

    keys = [key for names in checks.unique if (key := _present(names, table))]
    return _present(checks.primary_key, table) or min(keys, key=preference, default=())


def _foreign_keys(relation: Relation, project: DbtProject, located: dict[Relation, Table]) -> list[ForeignKey]:
    keys = []
    for relationship in relation.checks.relationships:
        target = project.find(relationship.target)
        if target is None or target not in located:
            continue
        columns = _present(relationship.columns, located[relation])
        references = _present(relationship.references, located[target])
        if columns and len(columns) == len(references):
            keys.append(ForeignKey(columns=columns, table=located[target].full_name, references=references))
    return keys
