"""A tree as SQL that still reads like its author's."""

from sqlglot import exp
from sqlglot.errors import ErrorLevel


def render(node: exp.Expr, dialect: str, pretty: bool = False, comments: bool = True) -> str:
    holder = exp.Paren(this=node.copy())  # So that the node itself can be replaced.
    for negation in list(holder.find_all(exp.Not)):  # sqlglot would write `NOT x IN (...)`.
        if isinstance(test := negation.this, exp.In | exp.Between):
            test.set("this", exp.Var(this=f"{render(test.this, dialect)} NOT"))
            negation.replace(test)
        elif isinstance(test, exp.Is) and not test.args.get("negate"):
            test.set("expression", exp.Not(this=test.expression))
            negation.replace(test)
    for cast in holder.find_all(exp.Cast) if dialect == "sqlite" else ():  # sqlglot would write REAL.
        if cast.to.is_type("decimal"):
            cast.set("to", exp.DataType(this=exp.DType.USERDEFINED, kind="NUMERIC"))
    tree: exp.Expr = holder.this.pop()
    return tree.sql(dialect, copy=False, pretty=pretty, comments=comments, unsupported_level=ErrorLevel.IGNORE)
