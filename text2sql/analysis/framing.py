"""From a model's query for a number, to a measure that can be split.

Query:   SELECT day, avg(total) FROM orders WHERE status <> 'void' AND day >= '2025-03-01' GROUP BY day
Measure: SELECT sum(total), count(total) FROM orders WHERE status <> 'void', by `day`
"""

from collections.abc import Iterator

from sqlglot import exp

from text2sql.analysis.change import CannotAnalyse, Dimension, Measure
from text2sql.knowledge.profile.profile import Profile
from text2sql.knowledge.profile.showing import SECONDS_A_QUERY
from text2sql.language.english.names import LABELS
from text2sql.language.words import spoken, terms
from text2sql.source.view import View
from text2sql.sql.bind import Binding, Reference, Source, bind
from text2sql.sql.catalog import Column, Table
from text2sql.sql.clauses import aggregates, filters, joins, rows_of
from text2sql.sql.describe import quote
from text2sql.sql.explanation.names import thing
from text2sql.sql.keys import Keys, Link

MAX_HOPS = 3
SECONDS_FOR_PROFILE = 5.0
NOT_FLAT = (
    "The query must be one SELECT on the tables themselves, which gives a day and one sum, count, average or ratio."
)
RECURRING = (
    *(exp.Day, exp.DayOfMonth, exp.DayOfWeek, exp.DayOfWeekIso, exp.Dayname, exp.LastDay),
    *(exp.Hour, exp.Minute, exp.Time, exp.ToChar, exp.Mod, exp.Anonymous),
)
COARSER_THAN_DAYS = ("month", "year", "week", "quarter", "%y", "%w")


def measure_of_query(sql: str, view: View) -> Measure:
    """Raises CannotAnalyse."""
    binding = bind(sql, view.known_catalog)
    select = binding.tree if binding else None
    if not (binding and isinstance(select, exp.Select)):
        raise CannotAnalyse(NOT_FLAT, can_be_rewritten=True)
    numbers = [item for item in select.expressions if aggregates(item)]
    if not numbers or select.args.get("having") or select.args.get("qualify") or numbers[0].find(exp.Window):
        raise CannotAnalyse(NOT_FLAT, can_be_rewritten=True)
    if len(numbers) > 1:
        raise CannotAnalyse("The query must give one number for each day, and gives several.", can_be_rewritten=True)
    sources = next(own for one, own in binding.selects if one is select)
    tables = [source.table for source in sources if source.table]
    Profile.of(view).read_tables(view, tables, SECONDS_FOR_PROFILE, SECONDS_A_QUERY)
    date = _date_column(select, binding, view)
    for reference in binding.references:  # Other tables will be joined.
        if reference.select is select and reference.source and not reference.node.table:
            reference.node.set("table", reference.source.column(reference.node.name).args["table"])
    day, time = _day(select, date, view.dialect)
    on_the_date = [one.node for one in binding.references if (one.source, one.column) == (date.source, date.column)]
    if any(column in on_the_date for part in (numbers[0], *joins(select)) for column in part.find_all(exp.Column)):
        raise CannotAnalyse(
            "The query must keep its dates in WHERE, and not compare periods itself.", can_be_rewritten=True
        )
    kept = [one for one in filters(select) if not _is_about_period(one, on_the_date)]
    parts = _amount_and_base(numbers[0].unalias())
    rows = rows_of(select, *parts, where=kept)
    rows.set("with_", select.args.get("with_"))
    return Measure(
        name=spoken(numbers[0].alias) or "the number",
        is_ratio=len(parts) == 2,
        dimensions=tuple(_dimensions(sources, kept, view)),
        rows=rows.sql(view.dialect),
        day=day.sql(view.dialect),
        time=time.sql(view.dialect),
    )


def _is_about_period(condition: exp.Expr, on_the_date: list[exp.Column]) -> bool:
    """`shipped_on > ordered_on` is part of the measure, and so is "at weekends". A range of days picks the period."""
    columns = [one for one in condition.find_all(exp.Column) if one.parent_select is condition.parent_select]
    is_on_the_date = bool(columns) and all(column in on_the_date for column in columns)
    return is_on_the_date and not any(map(_picks_recurring_times, condition.walk()))


def _picks_recurring_times(node: exp.Expr) -> bool:
    """Or leaves some out. A function that the parser does not know may do either."""
    if isinstance(node, exp.Not | exp.NEQ):
        return True
    if not any(isinstance(one, exp.Column) for one in node.walk()):
        return False
    if isinstance(node, exp.Extract):
        return node.name.lower() not in ("year", "quarter", "month")
    if isinstance(node, exp.TimeToStr):
        return node.text("format") not in ("%Y", "%m", "%Y-%m", "%Y%m", "%Y-%m-%d")
    if isinstance(node, exp.Cast):
        return node.to.is_type("time")
    if isinstance(node, exp.Substring):
        return node.text("start") != "1"
    return isinstance(node, RECURRING)


def _date_column(select: exp.Select, binding: Binding, view: View) -> Reference:
    """The first that it shows, or else filters by."""
    shown = [item for item in select.expressions if not aggregates(item)]
    by_node = {id(one.node): one for one in binding.references}
    for column in (column for part in (*shown, *filters(select)) for column in part.find_all(exp.Column)):
        found = by_node.get(id(column))
        if (
            found
            and found.select is select
            and found.table
            and found.column
            and _holds_days(found.table, found.column, view)
        ):
            return found
    raise CannotAnalyse(
        "The query must show the day as its first column, from a column of dates.", can_be_rewritten=True
    )


def _holds_days(table: Table, column: Column, view: View) -> bool:
    profile = Profile.of(view).table(table)
    own = profile.columns.get(column.name) if profile else None
    return bool(own and own.first_day) or any(kind in column.type.lower() for kind in ("date", "timestamp"))


def _day(select: exp.Select, date: Reference, dialect: str) -> tuple[exp.Expr, exp.Expr]:
    """To group by, and to filter on. The model's own expression stays where it converts, as from epoch seconds."""
    shown = next((item.unalias() for item in select.expressions if any(one is date.node for one in item.walk())), None)
    said = shown.sql(dialect).lower().replace(date.node.sql(dialect).lower(), "") if shown else ""
    is_coarse = any(unit in said for unit in COARSER_THAN_DAYS) and "%d" not in said
    is_plain = isinstance(shown, exp.Cast | exp.Date) and [*shown.find_all(exp.Func, exp.Literal, exp.Binary)] == [
        shown
    ]
    if shown and said and not is_coarse and not is_plain:
        return shown, shown
    day = exp.func("DATE", date.node.copy()) if dialect == "sqlite" else exp.cast(date.node, "date")
    return day, date.node


def _amount_and_base(number: exp.Expr) -> list[exp.Expr]:
    while isinstance(number, exp.Paren | exp.Round | exp.Coalesce | exp.Cast):
        number = number.this
    if isinstance(number, exp.Avg) and not isinstance(number.this, exp.Distinct):
        return [exp.Sum(this=number.this.copy()), exp.Count(this=number.this.copy())]
    if isinstance(number, exp.Div | exp.SafeDivide) and aggregates(number.expression):
        base = number.expression.unnest()
        return [number.this, base.this if isinstance(base, exp.Nullif) else base]
    if isinstance(number, exp.Mul | exp.Div):  # A constant factor, as in `100 * (a / b)`, goes with the amount.
        is_constant_first = isinstance(number, exp.Mul) and not aggregates(number.this)
        inner, factor = (number.expression, number.this) if is_constant_first else (number.this, number.expression)
        if not aggregates(factor):
            amount, *base = _amount_and_base(inner)
            exact = exp.Mul(this=exp.Literal.number("1e0"), expression=exp.paren(amount.copy()))
            return [type(number)(this=exact, expression=exp.paren(factor.copy()), **_flags(number)), *base]
    return [number]


def _flags(number: exp.Expr) -> dict[str, bool]:
    return {key: value for key, value in number.args.items() if isinstance(value, bool)}


def _dimensions(sources: list[Source], conditions: list[exp.Expr], view: View) -> Iterator[Dimension]:
    """The columns of its tables and their parents that sort rows into groups. Coarse ones come first."""
    keys, dialect = view.cached(view.known_catalog, Keys), view.dialect
    places: list[tuple[Table, exp.Expr, tuple[str, ...]]] = [
        (one.table, one.column("x").args["table"], ()) for one in sources if one.table
    ]
    read = {table.full_name for table, _, _ in places}
    for table, alias, path in places:  # It grows as the parents are found.
        for link in keys.links(table) if len(path) < MAX_HOPS else ():
            if link.to_parent and link.end.full_name not in read:
                parent = exp.to_identifier(f"parent_{len(places)}")
                places.append((link.end, parent, (*path, _join(link, alias, parent, dialect))))
    profile = Profile.of(view)
    profile.read_tables(view, [table for table, _, _ in places], SECONDS_FOR_PROFILE, SECONDS_A_QUERY)
    fixed = [one.this for one in conditions if isinstance(one, exp.EQ) and isinstance(one.expression, exp.Literal)]
    found: list[tuple[int, Dimension]] = []
    for table, alias, path in places:
        for column in table.columns:
            node = exp.Column(this=_exact(column.name, dialect), table=alias.copy())
            is_fixed = any((one.name.lower(), one.text("table")) == (column.name.lower(), alias.name) for one in fixed)
            if (rank := _rank(table, column, keys, profile)) is not None and not is_fixed:
                name = _name(table, column, [one.name for _, one in found])
                found.append((rank + len(path), Dimension(name=name, column=node.sql(dialect), joins=path)))
    yield from (dimension for _, dimension in sorted(found, key=lambda pair: pair[0]))


def _rank(table: Table, column: Column, keys: Keys, profile: Profile) -> int | None:
    """Lower is likelier to be of use. None for an amount, a time, a key or free text."""
    known = profile.table(table)
    own = known.columns.get(column.name) if known else None
    is_label = column.is_text and terms(column.name)[-1:] in [[label] for label in LABELS]
    if keys.parent_link(table, column.name) and not column.is_text:
        return None
    if own is None:
        return 10 if column.is_text else None
    if own.first_day or own.inner or own.format or (column.is_number and not column.is_integer):
        return None
    if column.is_integer:
        is_a_code = own.is_complete and (
            len(own.values) <= 2 or terms(column.name)[-1:] in (["id"], ["code"], ["type"])
        )
        return 5 if is_a_code and column.name not in table.primary_key else None
    if own.is_complete:
        return 0 if len(own.values) + bool(own.null_share) > 1 else None
    return 10 if own.repeats or is_label else None


def _name(table: Table, column: Column, taken: list[str]) -> str:
    """`regions.name` is "region"."""
    name = spoken(column.name)
    options = [thing(table)] if name in LABELS else [name, f"{thing(table)} {name}"]
    return next((one for one in options if one not in taken), f"{options[-1]} {len(taken) + 1}")


def _join(link: Link, child: exp.Expr, parent: exp.Expr, dialect: str) -> str:
    table = exp.Table(this=_exact(link.end.name, dialect), alias=exp.TableAlias(this=parent.copy()))
    if link.end.schema_name:
        table.set("db", _exact(link.end.schema_name, dialect))
    pairs = [
        exp.Column(this=_exact(own, dialect), table=child.copy()).eq(
            exp.Column(this=_exact(other, dialect), table=parent.copy())
        )
        for own, other in link.pairs
    ]
    return exp.Join(this=table, side="LEFT", on=exp.and_(*pairs)).sql(dialect)


def _exact(name: str, dialect: str) -> exp.Identifier:
    return exp.parse_identifier(quote(name, dialect), dialect)
