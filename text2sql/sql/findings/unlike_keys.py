"""A join across sources on keys that are written differently, so that rows find no match.

Before: SELECT t.target FROM dw.sales s JOIN plan.targets t ON t.region = s.region
After:  SELECT t.target FROM dw.sales s JOIN plan.targets t ON lower(trim(t.region)) = lower(trim(s.region))
"""

from collections.abc import Iterator

from sqlglot import exp

from text2sql.sql.catalog import CatalogOfSources, Column, Table
from text2sql.sql.clauses import equalities
from text2sql.sql.describe import exact, literal
from text2sql.sql.query import Finding, Query

ROWS_SAMPLED = 20_000


def unlike_keys(query: Query) -> Iterator[Finding]:
    for select, _ in query.selects if isinstance(query.catalog, CatalogOfSources) else ():
        for test in equalities(select):
            if not all(isinstance(side, exp.Column) for side in (test.this, test.expression)):
                continue
            sides = [(one.table, one.column) for one in query.references(test) if one.table and one.column]
            if len(sides) == 2 and sides[0][0].schema_name != sides[1][0].schema_name:
                yield from _differences(query, sides)


def _differences(query: Query, sides: list[tuple[Table, Column]]) -> Iterator[Finding]:
    names = [f"{table.full_name}.{column.name}" for table, column in sides]
    texts = [column.is_text for _, column in sides]
    if texts[0] != texts[1]:
        kinds = " and ".join(f"{name} is {column.type}" for name, (_, column) in zip(names, sides, strict=True))
        yield Finding(rule="unlike_keys", message=f"The keys differ in type: {kinds}.", is_serious=False)
    if not all(texts):
        return
    first, second = (_first_values(query, *side) for side in sides)
    for own, others in ((first, second), (second, first)):
        by_form = {_plain(value): value for value in sorted(others)}
        if value := next((one for one in sorted(own - others) if _plain(one) in by_form), None):
            yield Finding(
                rule="unlike_keys",
                message=f"{' and '.join(names)} differ in case or padding: {literal(value)} does not match "
                f"{literal(by_form[_plain(value)])}, so its rows are lost. Compare them trimmed and in one case.",
            )
            return


def _first_values(query: Query, table: Table, column: Column) -> set[str]:
    sql = f"SELECT DISTINCT v FROM (SELECT {exact(column)} AS v FROM {exact(table)} LIMIT {ROWS_SAMPLED}) AS t"
    return {value for (value,) in query.look(sql, ROWS_SAMPLED) or () if value}


def _plain(value: str) -> str:
    return value.strip().casefold().lstrip("0")
