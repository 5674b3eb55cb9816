"""Division, rounding and the other arithmetic."""

from sqlglot import exp

from text2sql.sql.dialects.engines import DUCKDB, MYSQL, POSTGRES, SQLITE, TSQL, Untranslatable
from text2sql.sql.dialects.kinds import INTEGERS, NUMBERS, WHOLES, Kind, common_kind
from text2sql.sql.dialects.writer import Value, Writer

FLOAT_TYPES = {SQLITE: "REAL", POSTGRES: "DOUBLE PRECISION", MYSQL: "DOUBLE", DUCKDB: "DOUBLE"}
INTEGER_TYPES = {SQLITE: "INTEGER", POSTGRES: "BIGINT", MYSQL: "SIGNED", DUCKDB: "BIGINT"}


def as_float(writer: Writer, sql: str) -> str:
    return f"CAST({sql} AS {FLOAT_TYPES[writer.target.name]})"


def as_integer(writer: Writer, sql: str) -> str:
    return f"CAST({sql} AS {INTEGER_TYPES[writer.target.name]})"


def integer(node: exp.Expr) -> int:
    """The value of a literal such as 3 or -3."""
    if not node.is_int:
        raise Untranslatable
    return int(node.to_py())


def arithmetic(writer: Writer, node: exp.Binary) -> Value:
    kinds = [writer.kind(side, *NUMBERS, Kind.BOOLEAN, Kind.NULL) for side in (node.left, node.right)]
    return Value(common_kind(Kind.INTEGER if kind == Kind.BOOLEAN else kind for kind in kinds))


def quotient(writer: Writer, dividend: str, divisor: str) -> str:
    """Of two integers, without the remainder."""
    operator = {MYSQL: "DIV", DUCKDB: "//"}.get(writer.target.name, "/")
    return f"{dividend} {operator} {divisor}"


def _divisor(writer: Writer, node: exp.Expr) -> str:
    """Division by zero is NULL on SQLite and MySQL, an error on PostgreSQL, and infinite on DuckDB."""
    is_safe = (node.is_number and node.to_py() != 0) or node.name.lower() == "nullif"
    if is_safe or writer.target.name in (SQLITE, MYSQL) or writer.home.name in (POSTGRES, TSQL, writer.target.name):
        return writer.operand(node)
    return f"NULLIF({writer.sql(node)}, 0)"


def divide(writer: Writer, node: exp.Div) -> Value:
    kinds = [writer.kind(side, *NUMBERS) for side in (node.left, node.right)]
    kind = common_kind(kinds)
    left, right = _dividend(writer, node.left), _divisor(writer, node.right)
    if kind in INTEGERS and writer.home.divides_integers:
        return Value(kind, quotient(writer, left, right))
    if kind == Kind.DECIMAL and writer.home.name == SQLITE and writer.target.name != SQLITE:
        raise Untranslatable("SQLite stores the decimal 10.00 as an integer, and divides it as one.")
    if _would_drop_remainder(writer, node, kind):
        left = as_float(writer, writer.sql(node.left)) if writer.target.name == SQLITE else f"{left} * 1.0"
    sql = f"{left} / {right}"
    if writer.home.name != DUCKDB:
        return Value(Kind.FLOAT if kind == Kind.FLOAT else Kind.DECIMAL, sql)
    if writer.is_control and not node.right.is_number:  # No other engine has an infinite quotient.
        sql = f"CASE WHEN {writer.operand(node.right)} = 0 THEN {left} * 0 + 1e30 ELSE {sql} END"
    return Value(Kind.FLOAT, sql)


def _dividend(writer: Writer, node: exp.Expr) -> str:
    return writer.sql(node) if isinstance(node, exp.Mul | exp.Div) else writer.operand(node)


def _would_drop_remainder(writer: Writer, node: exp.Div, kind: Kind) -> bool:
    if writer.home == writer.target or _has_fraction(node.left) or _has_fraction(node.right):
        return False
    return writer.target.name == SQLITE or (writer.target.name == POSTGRES and kind in WHOLES)


def _has_fraction(node: exp.Expr) -> bool:
    """Whether the value is no integer on any engine, as in `100.0 * n`."""
    node = node.unnest()
    if isinstance(node, exp.Mul):
        return _has_fraction(node.left) or _has_fraction(node.right)
    return node.is_number and not node.is_int


def divide_integers(writer: Writer, node: exp.IntDiv) -> Value:
    writer.needs(DUCKDB if node.meta["operator"] == "//" else MYSQL)
    kind = common_kind(writer.kind(side, *INTEGERS) for side in (node.left, node.right))
    left, right = _dividend(writer, node.left), _divisor(writer, node.right)
    if writer.target.name == POSTGRES:  # A sum of big integers is a decimal there.
        return Value(kind, as_integer(writer, f"div({left}, {right})"))
    return Value(kind, quotient(writer, left, right))


def remainder(writer: Writer, left: exp.Expr, right: exp.Expr) -> Value:
    kind = common_kind(writer.kind(side, *WHOLES) for side in (left, right))
    return Value(kind, f"{_dividend(writer, left)} % {_divisor(writer, right)}")


def rounded(writer: Writer, sql: str, places: int, *, is_float: bool, to_even: bool) -> str:
    target = writer.target.name
    digits = f", {places}" if places else ""
    if to_even and target == MYSQL:
        return f"round({as_float(writer, sql)}{digits})"
    if to_even and target == DUCKDB:
        return f"round_even({sql}, {places})"
    if to_even:
        scaled = f"({sql}) * {10**places}" if places else f"({sql})"
        whole = f"round({as_float(writer, scaled)})"
        if target == SQLITE:
            is_tie = f"abs({scaled} - round({scaled})) = 0.5"
            whole = f"(CASE WHEN {is_tie} THEN 2 * round({scaled} / 2) ELSE round({scaled}) END)"
        return f"{whole} / {10**places}" if places else whole
    if is_float and target in (POSTGRES, MYSQL):
        sql = f"CAST({sql} AS {'NUMERIC' if target == POSTGRES else 'DECIMAL(38, 12)'})"
    return f"round({sql}{digits})"


def round_call(writer: Writer, number: exp.Expr, digits: exp.Expr | None = None) -> Value:
    kind, places = writer.kind(number, *NUMBERS), integer(digits) if digits else 0
    if places < 0:
        raise Untranslatable
    is_float = kind == Kind.FLOAT or (kind in INTEGERS and writer.home.name == POSTGRES and not digits)
    if kind == Kind.FLOAT and digits:
        writer.needs(SQLITE, MYSQL, DUCKDB, TSQL)
    result = Kind.FLOAT if is_float or writer.home.name == SQLITE else kind
    if kind in INTEGERS and writer.home.name == POSTGRES and digits:
        result = Kind.WHOLE
    to_even = kind == Kind.FLOAT and writer.home.rounds_floats_to_even
    return Value(result, rounded(writer, writer.sql(number), places, is_float=kind not in WHOLES, to_even=to_even))


def cast_to_integer(writer: Writer, number: exp.Expr) -> str:
    """A fraction is cut off on SQLite. Elsewhere a decimal's half goes away from zero, and a float's to even."""
    kind, sql = writer.kind(number, *NUMBERS, Kind.BOOLEAN), writer.sql(number)
    if kind == Kind.BOOLEAN and writer.target.name == POSTGRES:
        return f"CAST({sql} AS INTEGER)"
    if kind in (Kind.DECIMAL, Kind.FLOAT):
        if not writer.home.cast_truncates:
            sql = rounded(writer, sql, 0, is_float=True, to_even=kind == Kind.FLOAT)
        elif writer.target.name != SQLITE:
            sql = f"truncate({sql}, 0)" if writer.target.name == MYSQL else f"trunc({sql})"
    return as_integer(writer, sql)


def cast_to_decimal(writer: Writer, number: exp.Expr, size: list[int]) -> Value:
    """With no size, a decimal has any number of places on PostgreSQL, three on DuckDB, and none on MySQL."""
    kind, sql, target = writer.kind(number, *NUMBERS), writer.sql(number), writer.target.name
    if writer.home.name == SQLITE:  # The value stays as it is, and an integer stays an integer.
        return Value(kind, writer.operand(number))
    if size:
        places = size[1] if len(size) > 1 else 0
    elif writer.home.name == POSTGRES:
        exact = {SQLITE: "REAL", POSTGRES: "NUMERIC"}.get(target, "DECIMAL(38, 12)")
        return Value(Kind.DECIMAL, f"CAST({sql} AS {exact})")
    else:
        places = 3 if writer.home.name == DUCKDB else 0
    if target == SQLITE:
        return Value(Kind.DECIMAL, f"round({sql}, {places})")
    return Value(Kind.DECIMAL, f"CAST({sql} AS DECIMAL({size[0] if size else 18}, {places}))")


def logarithm(writer: Writer, number: exp.Expr) -> Value:
    """`log(x)` is the natural logarithm on MySQL and SQL Server. Elsewhere its base is 10."""
    writer.kind(number, *NUMBERS)
    return Value(Kind.FLOAT, f"{'ln' if writer.home.name in (MYSQL, TSQL) else 'log10'}({writer.sql(number)})")


def whole_part(writer: Writer, number: exp.Expr) -> Value:
    """`floor` and `ceil`, which give a float for an integer on PostgreSQL."""
    kind = writer.kind(number, *NUMBERS)
    if kind in INTEGERS:
        return Value(Kind.UNKNOWN)
    return Value(kind)


def real_function(writer: Writer, *numbers: exp.Expr) -> Value:
    kind = common_kind(writer.kind(number, *NUMBERS) for number in numbers)
    return Value(Kind.DECIMAL if kind in (Kind.WHOLE, Kind.DECIMAL) and writer.home.name == POSTGRES else Kind.FLOAT)


def modulo(writer: Writer, left: exp.Expr, right: exp.Expr) -> Value:
    """SQLite's `mod` gives a float."""
    kind, sql = remainder(writer, left, right)
    return Value(Kind.FLOAT if writer.home.name == SQLITE else kind, sql)
