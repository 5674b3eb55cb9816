"""Drops the column that a query ranks or filters by, where the question asks only for the others.

"Which city sold most?" asks for a city. A small model adds the amount whatever it is told.

Before: SELECT city, sum(total) FROM orders GROUP BY city ORDER BY sum(total) DESC LIMIT 1
After:  SELECT city FROM orders GROUP BY city ORDER BY sum(total) DESC LIMIT 1
"""

from collections.abc import Sequence

from sqlglot import exp

from text2sql.language.detection import is_english
from text2sql.language.english.names import LABELS, NAME
from text2sql.language.english.questions import AMOUNTS, ASKS_MORE, LIST_SEPARATOR, REQUEST
from text2sql.language.words import terms
from text2sql.sql.clauses import aggregates, groups
from text2sql.sql.mend import Repair
from text2sql.sql.parse import parse_query
from text2sql.sql.render import render

SURELY_ASKED = 0.985


def drop_unlikely_columns(sql: str, chances: Sequence[float], question: str, dialect: str) -> Repair | None:
    """By the model's own chance of writing each column. It hardly wavers over one that the question asks for."""
    select = parse_query(sql, dialect)
    if not isinstance(select, exp.Select) or select.ctes or len(chances) != len(select.expressions):
        return None
    items = select.expressions
    doubtful = [item for item, chance in zip(items, chances, strict=True) if chance < SURELY_ASKED]
    extra = [item for item in doubtful if item is not items[0] and _is_criterion(item, select, any_order=True)]
    first, *others = (item for item in items if item not in extra)
    if first in doubtful and others and _only_labels(first, others, set(terms(question))):
        extra.append(first)
    return _without(extra, select, sql, dialect)


def _only_labels(first: exp.Expr, others: Sequence[exp.Expr], said: set[str]) -> bool:
    """Asked for "the population of each country", it gives the country's name first."""
    is_a_label = isinstance(first, exp.Column) and bool(NAME.search(first.name)) and said.isdisjoint(LABELS)
    return is_a_label and all(isinstance(one, exp.Column) and said.intersection(terms(one.name)) for one in others)


def drop_extra_columns(sql: str, question: str, dialect: str) -> Repair | None:
    """By the words of an English question, for a model that gives no log-probabilities."""
    select = parse_query(sql, dialect)
    wanted = [found["wanted"] for found in REQUEST.finditer(question)]
    if not isinstance(select, exp.Select) or select.is_star or not wanted or ASKS_MORE.search(question):
        return None
    if not is_english(question):
        return None
    things = max(len(LIST_SEPARATOR.split(part)) for part in wanted)
    named = set(terms(" ".join(wanted)))
    extra = [item for item in select.expressions if _is_criterion(item, select) and not _is_named(item, named)]
    return _without(extra, select, sql, dialect) if len(select.expressions) - len(extra) >= things else None


def _without(extra: Sequence[exp.Expr], select: exp.Select, sql: str, dialect: str) -> Repair | None:
    if not extra or select.args.get("distinct"):
        return None
    for item in extra:
        for column in list(select.find_all(exp.Column)) if item.alias else ():
            if (
                not column.table
                and column.name.lower() == item.alias.lower()
                and column.find_ancestor(exp.Alias) is not item
            ):
                column.replace(item.unalias().copy())
        item.pop()
    names = ", ".join(render(item.unalias(), dialect) for item in extra)
    after = render(select, dialect, pretty="\n" in sql.strip())
    return Repair(rule="unasked_column", message=f"The question does not ask for {names}.", before=sql, after=after)


def _is_criterion(item: exp.Expr, select: exp.Select, any_order: bool = False) -> bool:
    value, order = item.unalias(), select.args.get("order")
    keys = [one.this for one in order.expressions] if order else []
    if (
        any(key.is_int for key in keys)
        or value in groups(select)
        or (aggregates(item) and not select.args.get("group"))
    ):
        return False
    conditions = [select.args.get("where"), select.args.get("having")]
    ranges = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)
    tested = [test.this for condition in conditions if condition for test in condition.find_all(*ranges)]
    ranked_by = keys[:1] if any_order or select.args.get("limit") else []
    return any(
        one == value or (isinstance(one, exp.Column) and one.name.lower() == item.alias_or_name.lower())
        for one in [*ranked_by, *tested]
    )


def _is_named(item: exp.Expr, named: set[str]) -> bool:
    own = {word for column in item.find_all(exp.Column) for word in terms(column.name)} - {"id"}
    if aggregates(item):
        return bool(named & AMOUNTS) or (not item.find(exp.Count) and bool(own & named))
    return bool(own & named)
