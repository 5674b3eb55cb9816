"""The clauses and operators that can be translated. A query with any other is not translated."""

import re

from sqlglot import exp

from text2sql.sql.dialects import aggregates, conditions, dates, numbers, texts
from text2sql.sql.dialects.engines import DUCKDB, ENGINES, MYSQL, POSTGRES, SQLITE, TSQL, Untranslatable
from text2sql.sql.dialects.functions import call
from text2sql.sql.dialects.kinds import NUMBERS, TIMES, Kind
from text2sql.sql.dialects.neutral import CONSTANT, constant, written_type
from text2sql.sql.dialects.writer import AGGREGATES, Rule, Value, Writer

ALL_BUT_MYSQL = (SQLITE, POSTGRES, DUCKDB, TSQL)
TYPES: dict[str, tuple[Kind, tuple[str, ...]]] = {
    "int": (Kind.INTEGER, tuple(ENGINES)),
    "integer": (Kind.INTEGER, tuple(ENGINES)),
    "bigint": (Kind.BIG, ALL_BUT_MYSQL),
    "signed": (Kind.INTEGER, (MYSQL, DUCKDB)),
    "signed integer": (Kind.INTEGER, (MYSQL,)),
    "numeric": (Kind.DECIMAL, ALL_BUT_MYSQL),
    "decimal": (Kind.DECIMAL, tuple(ENGINES)),
    "real": (Kind.FLOAT, ALL_BUT_MYSQL),
    "float": (Kind.FLOAT, tuple(ENGINES)),
    "float8": (Kind.FLOAT, (POSTGRES, DUCKDB)),
    "double": (Kind.FLOAT, (SQLITE, MYSQL, DUCKDB)),
    "double precision": (Kind.FLOAT, ALL_BUT_MYSQL),
    "text": (Kind.TEXT, ALL_BUT_MYSQL),
    "varchar": (Kind.TEXT, ALL_BUT_MYSQL),
    "char": (Kind.TEXT, (MYSQL, DUCKDB)),
    # SQLite accepts these three, and makes a number of the date, which nobody means.
    "date": (Kind.DATE, (POSTGRES, MYSQL, DUCKDB, TSQL)),
    "timestamp": (Kind.TIMESTAMP, (POSTGRES, DUCKDB)),
    "datetime": (Kind.TIMESTAMP, (MYSQL, DUCKDB, TSQL)),
}
NEVER_NULL = ("count", "row_number", "rank", "dense_rank")


def _with_only(*arguments: str, rule: Rule | None = None) -> Rule:
    """For a node that may have these arguments alone."""

    def checked(writer: Writer, node: exp.Expr) -> Value:
        if any(value for name, value in node.args.items() if name not in arguments):
            raise Untranslatable
        return rule(writer, node) if rule else Value()

    return checked


def _giving(kind: Kind) -> Rule:
    return lambda writer, node: Value(kind)


def _inner(writer: Writer, node: exp.Expr) -> Value:
    return Value(writer.kind(node.this))


def _output(writer: Writer, node: exp.Expr) -> Value:
    return Value(writer.output_kind(node.this, 0))


def _literal(writer: Writer, node: exp.Literal) -> Value:
    if node.is_string:
        return Value(Kind.TEXT)
    if node.is_int:
        return Value(Kind.INTEGER)
    return Value(Kind.FLOAT if writer.home.name == SQLITE or "e" in node.name.lower() else Kind.DECIMAL)


def _column(writer: Writer, node: exp.Column) -> Value:
    for keyword, kind in (("date", Kind.DATE), ("timestamp", Kind.TIMESTAMP)):
        if text := constant(node, keyword):
            writer.needs(POSTGRES, MYSQL, DUCKDB)
            return Value(*dates.time_literal(writer, text.strip("'"), kind))
    if CONSTANT.fullmatch(node.name):
        raise Untranslatable("An interval is translated only where it is added to a date.")
    return Value(writer.column_kind(node))


def _sum_or_difference(writer: Writer, node: exp.Add | exp.Sub) -> Value:
    if constant(node.right, "interval"):
        return dates.add_interval(writer, node.left, node.right, sign=1 if isinstance(node, exp.Add) else -1)
    kind = writer.kind(node.left)
    if kind in TIMES:
        return dates.add_days(writer, node)
    if isinstance(node, exp.Add) and kind == Kind.TEXT:
        return texts.plus(writer, node)
    return numbers.arithmetic(writer, node)


def _cast(writer: Writer, node: exp.Cast) -> Value:
    written = " ".join(written_type(node).lower().split())
    if written.startswith("::"):
        writer.needs(POSTGRES, DUCKDB)
    name, _, size = written.removeprefix("::").removeprefix("as ").partition("(")
    if name.strip() not in TYPES:
        raise Untranslatable
    kind, homes = TYPES[name.strip()]
    writer.needs(*homes)
    if kind == Kind.DECIMAL:
        return numbers.cast_to_decimal(writer, node.this, [int(digits) for digits in re.findall(r"\d+", size)])
    if size or (name == "char" and writer.home.name not in homes):
        raise Untranslatable
    if kind == Kind.TEXT:
        return Value(kind, texts.as_text(writer, node.this))
    if kind == Kind.FLOAT:
        writer.kind(node.this, *NUMBERS)
        return Value(kind, numbers.as_float(writer, writer.sql(node.this)))
    if kind in TIMES:
        convert = dates.as_day if kind == Kind.DATE else dates.as_timestamp
        return Value(*convert(writer, dates.read_time(writer, node.this)))
    if _is_digits(node.this) and writer.kind(node.this) == Kind.TEXT:
        return Value(kind, numbers.as_integer(writer, writer.sql(node.this)))
    return Value(kind, numbers.cast_to_integer(writer, node.this))


def _is_digits(node: exp.Expr) -> bool:
    """Whether the text is a number for certain, as `strftime('%Y', d)` is."""
    is_format = node.name.lower() in ("strftime", "date_format", "to_char")
    patterns = [one.name for one in node.expressions if one.is_string] if is_format else []
    return any(re.fullmatch(r"(%[YmdHjw])+|(YYYY|MM|DD|HH24)+", pattern) for pattern in patterns)


def _position(writer: Writer, node: exp.StrPosition) -> Value:
    writer.needs(POSTGRES, MYSQL, DUCKDB)
    return texts.position(writer, node.this, node.args["substr"])


def _sort_key(writer: Writer, node: exp.Ordered) -> Value:
    is_descending, explicit = bool(node.args.get("desc")), node.meta.get("nulls")
    if explicit:
        writer.needs(SQLITE, POSTGRES, DUCKDB)
    nulls_first = explicit == "FIRST" if explicit else writer.home.puts_nulls_first(is_descending)
    value = _sorted_value(node)
    controlled = None if value.is_star else texts.collated(writer, [value])
    key = controlled[0] if controlled else writer.sql(node.this)
    key += {True: " DESC", False: " ASC", None: ""}[node.args.get("desc")]
    is_never_null = isinstance(value, exp.Anonymous) and value.name.lower() in NEVER_NULL
    if is_never_null or nulls_first == writer.target.puts_nulls_first(is_descending):
        return Value(sql=key if controlled or writer.target.name == MYSQL else None)
    if writer.target.name != MYSQL:
        return Value(sql=f"{key} NULLS {'FIRST' if nulls_first else 'LAST'}")
    if value.is_int or value.is_star:
        raise Untranslatable
    return Value(sql=f"{writer.operand(value)} IS {'NOT NULL' if nulls_first else 'NULL'}, {key}")


def _sorted_value(node: exp.Ordered) -> exp.Expr:
    """The expression for which a position or an alias in ORDER BY stands."""
    key: exp.Expr = node.this
    select = node.parent and node.parent.parent
    if not isinstance(select, exp.Select):
        return key
    for position, item in enumerate(select.expressions, 1):
        is_named = isinstance(key, exp.Column) and not key.table and key.name.lower() == item.alias.lower()
        if is_named or (key.is_int and key.name == str(position) and not select.is_star):
            value: exp.Expr = item.unalias()
            return value
    return key


def _select(writer: Writer, node: exp.Select) -> Value:
    if writer.home.name == SQLITE and writer.target.name == MYSQL and _takes_row_of_extreme(node):
        raise Untranslatable
    return Value()


def _takes_row_of_extreme(select: exp.Select) -> bool:
    """In `SELECT name, max(total)`, SQLite takes the name from the row with the greatest total."""
    calls = [one for one in select.find_all(exp.Anonymous) if one.parent_select is select]
    if not any(one.name.lower() in ("min", "max") and len(one.expressions) == 1 for one in calls):
        return False
    keys = select.args["group"].expressions if select.args.get("group") else []
    for position, item in enumerate(select.expressions, 1):
        is_key = any(key == item.unalias() or key.name in (str(position), item.alias or None) for key in keys)
        parts = item.walk(prune=lambda part: part.name.lower() in AGGREGATES)
        if not is_key and any(isinstance(part, exp.Column) or (part is item and part.is_star) for part in parts):
            return True
    return False


def _subquery(writer: Writer, node: exp.Subquery) -> Value:
    if not isinstance(node.this, exp.Query):
        raise Untranslatable
    kind = writer.output_kind(node.this, 0)
    if not isinstance(node.parent, exp.SetOperation):
        return Value(kind)
    writer.needs(POSTGRES, MYSQL, DUCKDB, TSQL)
    return Value(kind, writer.pick(sqlite=f"SELECT * FROM ({writer.sql(node.this)})", others=None))


def _set_operation(writer: Writer, node: exp.SetOperation) -> Value:
    sides = (node.this, node.expression)
    kinds = {type(one) for one in (node, *sides) if isinstance(one, exp.SetOperation)}
    if exp.Intersect in kinds and len(kinds) > 1:
        raise Untranslatable("INTERSECT binds more tightly than UNION, except on SQLite.")
    for position in range(len(node.selects)):
        found = [writer.output_kind(side, position) for side in sides]
        if Kind.UNKNOWN not in found and writer.output_kind(node, position) == Kind.UNKNOWN:
            raise Untranslatable("Each engine finds a common type in its own way.")
    return Value()


def _join(writer: Writer, node: exp.Join) -> Value:
    if node.kind not in ("", "INNER", "OUTER", "CROSS") or node.method not in ("", "NATURAL"):
        raise Untranslatable
    if node.side == "FULL" and writer.target.name == MYSQL:
        raise Untranslatable
    return Value()


def _distinct(writer: Writer, node: exp.Distinct) -> Value:
    if node.args.get("on"):
        writer.needs(POSTGRES, DUCKDB)
        return Value(sql=writer.pick(postgres=None, duckdb=None))
    return Value()


def _row_count(writer: Writer, node: exp.Limit | exp.Offset) -> Value:
    if numbers.integer(node.expression) < 0:
        raise Untranslatable
    return Value()


def _limit_options(writer: Writer, node: exp.LimitOptions) -> Value:
    if node.args.get("with_ties"):
        writer.needs(POSTGRES, MYSQL)
        return Value(sql=writer.pick(postgres=None, mysql=None))
    return Value()


RULES: dict[type, Rule] = {
    # Clauses
    exp.Select: _with_only(
        *"with_ distinct expressions from_ joins where group having windows order limit offset".split(), rule=_select
    ),
    **dict.fromkeys(
        (exp.Union, exp.Intersect, exp.Except),
        _with_only("with_", "this", "expression", "distinct", "order", "limit", "offset", rule=_set_operation),
    ),
    exp.With: _with_only("expressions", "recursive"),
    exp.CTE: _with_only("this", "alias"),
    exp.Subquery: _with_only("this", "alias", rule=_subquery),
    exp.Table: _with_only("this", "db", "alias"),
    exp.TableAlias: _with_only("this", "columns"),
    exp.Join: _with_only("this", "on", "using", "side", "kind", "method", rule=_join),
    **dict.fromkeys((exp.From, exp.Where, exp.Having), _with_only("this")),
    exp.Group: _with_only("expressions"),
    exp.Distinct: _distinct,
    exp.Order: _with_only("expressions"),
    exp.Ordered: _with_only("this", "desc", "nulls_first", rule=_sort_key),
    **dict.fromkeys((exp.Limit, exp.Offset), _with_only("expression", rule=_row_count)),
    exp.Fetch: _with_only("direction", "count", "limit_options"),
    exp.LimitOptions: _with_only("rows", "with_ties", rule=_limit_options),
    exp.Window: _with_only("this", "partition_by", "order", "spec", "alias", "over", rule=_inner),
    exp.WindowSpec: _with_only("kind", "start", "start_side", "end", "end_side"),
    exp.Filter: aggregates.filtered,
    # Values
    **dict.fromkeys((exp.Alias, exp.Paren), _inner),
    exp.Identifier: _giving(Kind.UNKNOWN),
    exp.Star: _with_only(),
    exp.Tuple: _with_only("expressions"),
    exp.Column: _column,
    exp.Literal: _literal,
    exp.Null: _giving(Kind.NULL),
    exp.Boolean: _giving(Kind.BOOLEAN),
    exp.CurrentDate: _with_only(rule=_giving(Kind.DATE)),
    exp.CurrentTimestamp: lambda writer, node: dates.now(writer),
    exp.Anonymous: call,
    exp.Cast: _with_only("this", "to", rule=_cast),
    exp.Extract: dates.extract,
    exp.StrPosition: _with_only("this", "substr", rule=_position),
    exp.Case: conditions.case,
    exp.If: _with_only("this", "true"),
    # Operators
    **dict.fromkeys((exp.Add, exp.Sub), _sum_or_difference),
    exp.Neg: lambda writer, node: Value(writer.kind(node.this, *NUMBERS)),
    exp.Mul: numbers.arithmetic,
    exp.Div: numbers.divide,
    exp.IntDiv: numbers.divide_integers,
    exp.Mod: lambda writer, node: numbers.remainder(writer, node.left, node.right),
    exp.DPipe: texts.pipes,
    **dict.fromkeys((exp.And, exp.Or, exp.Not, exp.Exists), _giving(Kind.BOOLEAN)),
    **dict.fromkeys(conditions.OPERATORS, conditions.comparison),
    **dict.fromkeys((exp.NullSafeEQ, exp.NullSafeNEQ), conditions.null_safe),
    **dict.fromkeys((exp.Like, exp.ILike), texts.like),
    **dict.fromkeys((exp.All, exp.Any), _output),
    exp.Between: conditions.between,
    exp.In: _with_only("this", "expressions", "query", rule=conditions.membership),
    exp.Is: conditions.is_test,
}
