"""Where candidates differ, for the model that judges between them."""

from collections.abc import Sequence

from sqlglot import exp

from text2sql.base.frozen import Frozen
from text2sql.db.result import Result
from text2sql.run.attempt import Attempt
from text2sql.sql.bind import bind
from text2sql.sql.catalog import Catalog
from text2sql.sql.clauses import conjuncts, filters, joins
from text2sql.sql.render import render


class Contrast(Frozen):
    clauses: tuple[str, ...]
    """Those of its clauses that some other candidate lacks."""
    rows: Result | None
    """Those of its rows that no other candidate has, if it also shares some."""


def contrast(candidates: Sequence[Attempt], catalog: Catalog) -> list[Contrast]:
    """One for each candidate. All of them have run."""
    clauses = [_clauses(one.sql, catalog) for one in candidates]
    common = set.intersection(*map(set, clauses))
    rows = [set(map(repr, one.result.rows if one.result else ())) for one in candidates]
    found = []
    for position, (candidate, own) in enumerate(zip(candidates, clauses, strict=True)):
        assert candidate.result
        elsewhere = set().union(*rows[:position], *rows[position + 1 :])
        alone = tuple(row for row in candidate.result.rows if repr(row) not in elsewhere)
        is_partly_shared = 0 < len(alone) < len(candidate.result.rows)
        found.append(
            Contrast(
                clauses=tuple(clause for clause in own if clause not in common),
                rows=candidate.result.replace(rows=alone) if is_partly_shared else None,
            )
        )
    return found


def _clauses(sql: str, catalog: Catalog) -> list[str]:
    """Written with the catalog's names in place of aliases, so that a difference in wording alone does not show."""
    binding = bind(sql, catalog)
    if binding is None:
        return []
    for one in binding.references:
        if one.table and one.column:
            one.node.replace(exp.column(one.column.name, one.table.name))

    def written(keyword: str, node: exp.Expr) -> str:
        if isinstance(node, exp.EQ) and isinstance(node.expression, exp.Column):
            node = exp.EQ(**dict(zip(("this", "expression"), sorted((node.left, node.right), key=str), strict=True)))
        return f"{keyword} {render(node, catalog.dialect, comments=False)}".strip()

    found = []
    for select, sources in binding.selects:
        keyword = "SELECT DISTINCT" if select.args.get("distinct") else "SELECT"
        found += [written(keyword, item.unalias()) for item in select.expressions]
        found += [f"FROM {source.table.name}" for source in sources if source.table]
        for join in joins(select):
            found += [written(f"{join.side} JOIN ON", test) for test in conjuncts(join.args.get("on"))]
        found += [written("WHERE", test) for test in filters(select)]
        found += [
            written("", part) for name in ("group", "having", "order", "limit") if (part := select.args.get(name))
        ]
    return list(dict.fromkeys(found))
