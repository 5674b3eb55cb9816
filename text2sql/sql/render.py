"""A tree as SQL that still reads like its author's."""

from functools import cache

from sqlglot import Dialect, exp
from sqlglot.errors import ErrorLevel


def render(node: exp.Expr, dialect: str, pretty: bool = False, comments: bool = True) -> str:
    copy = node.copy()
    for negation in list(copy.find_all(exp.Not)):  # sqlglot would write `NOT x IN (...)`.
        if isinstance(test := negation.this, exp.In | exp.Between) and negation is not copy:
            test.set("this", exp.Var(this=f"{render(test.this, dialect)} NOT"))
            negation.replace(test)
        elif isinstance(test, exp.Is) and negation is not copy and not test.args.get("negate"):
            test.set("expression", exp.Not(this=test.expression))
            negation.replace(test)
    for cast in copy.find_all(exp.Cast) if dialect == "sqlite" else ():  # sqlglot would write REAL.
        if cast.to.is_type("decimal"):
            cast.set("to", exp.DataType(this=exp.DType.USERDEFINED, kind="NUMERIC"))
    return _dialect(dialect).generate(
        copy, copy=False, pretty=pretty, comments=comments, unsupported_level=ErrorLevel.IGNORE
    )


@cache
def _dialect(name: str) -> Dialect:
    return Dialect.get_or_raise(name)
