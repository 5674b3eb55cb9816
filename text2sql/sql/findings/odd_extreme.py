"""An extreme or an average that NULLs or placeholders decide.

Before: SELECT avg(rating) FROM reviews
After:  SELECT avg(rating) FROM reviews WHERE rating <> -1
"""

from collections.abc import Iterator

from sqlglot import exp

from text2sql.sql.bind import Reference
from text2sql.sql.findings.cut_tie import rankings
from text2sql.sql.profile import ColumnProfile
from text2sql.sql.query import Finding, Query

NOTABLE = 0.05


def odd_extreme(query: Query) -> Iterator[Finding]:
    for message in (*_nulls_first(query), *_from_profile(query)):
        yield Finding(rule="odd_extreme", message=message)


def _nulls_first(query: Query) -> Iterator[str]:
    for ranking in rankings(query):
        if ranking.kept[0][-len(ranking.keys)] is None:
            yield f"The first row has NULL for {query.show(ranking.keys[0])}, because NULLs sort first here."


def _from_profile(query: Query) -> Iterator[str]:
    tested = {one.column for one in query.binding.references if one.node.find_ancestor(exp.Predicate, exp.Nullif)}
    for found in query.binding.references:
        table = query.probe.profile(found.table) if found.table else None
        own = table.columns.get(found.column.name) if table and found.column else None
        if own is None or found.column in tested or not (found.column and found.column.shows_facts):
            continue
        for value, share in own.sentinels:
            if _is_moved_by(found, value, own):
                user = query.show(found.node.parent or found.node)
                yield f"{user} takes in {value}, which {share:.1%} of rows hold as a placeholder."
        if own.null_share >= NOTABLE and _is_divided_by_all_rows(found):
            yield f"{found.node.name} is NULL in {own.null_share:.0%} of rows, and count(*) makes each of those a 0."


def _is_moved_by(found: Reference, value: str, own: ColumnProfile) -> bool:
    user = found.node.parent
    if own.low is None:
        return False
    is_high = value.lstrip("'").startswith(("9", "2"))
    if isinstance(user, exp.Ordered):
        return bool(found.select.args.get("limit")) and is_high == bool(user.args.get("desc"))
    if isinstance(user, exp.Min | exp.Max):
        return is_high == isinstance(user, exp.Max)
    return isinstance(user, exp.Avg | exp.Sum | exp.Median)


def _is_divided_by_all_rows(found: Reference) -> bool:
    division = found.node.find_ancestor(exp.Div) if isinstance(found.node.parent, exp.Sum) else None
    return division is not None and isinstance(division.expression, exp.Count) and division.expression.this.is_star
