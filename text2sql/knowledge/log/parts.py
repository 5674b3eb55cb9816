"""One past query, taken apart into tables, filters, joins and named expressions, each written in one standard way."""

from collections import defaultdict
from dataclasses import dataclass, field

from sqlglot import exp

from text2sql.sql.bind import Binding, Reference
from text2sql.sql.clauses import conjuncts, filters, joins
from text2sql.sql.describe import identifier

MAX_TEXT = 60
"""A longer text or name may be a sentence that is meant for a model, so a query with one is not used."""
MAX_PART = 400
OTHER_LITERALS = (
    exp.RawString,
    exp.ByteString,
    exp.National,
    exp.UnicodeString,
    exp.HexString,
    exp.BitString,
    exp.Heredoc,
)
"""Each engine has its own ways to quote a value."""


@dataclass(frozen=True)
class Part:
    sql: str
    """With each column's table before it, and no aliases."""
    tables: tuple[str, ...]
    has_literals: bool
    columns: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    """For a join of two plain columns: each with its table's full name."""


@dataclass
class Parts:
    tables: set[str] = field(default_factory=set)
    filters: set[Part] = field(default_factory=set)
    joins: set[Part] = field(default_factory=set)
    named: dict[str, Part] = field(default_factory=dict)


def is_usable(binding: Binding) -> bool:
    """It names only what the caller may see, and holds no long text."""
    if binding.unknown_tables or binding.unknown_columns or not any(source.table for source in binding.sources):
        return False
    if any(isinstance(source.node, exp.Table) and source.names is None for source in binding.sources):
        return False  # A system table or a function, whose columns cannot be checked.
    shared = [name for join in binding.tree.find_all(exp.Join) for name in join.args.get("using") or ()]
    if binding.tree.find(exp.Columns) or not all(_is_known(name.name, binding) for name in shared):
        return False
    if any(any(star.args.values()) for star in binding.tree.find_all(exp.Star)):  # As in `* EXCLUDE (name)`.
        return False
    texts = (node.name for node in binding.tree.find_all(exp.Literal, exp.Identifier, exp.Var, *OTHER_LITERALS))
    return all(len(text) <= MAX_TEXT and text.isprintable() for text in texts)


def parts_of(binding: Binding) -> Parts:
    parts = Parts({source.table.full_name for source in binding.sources if source.table})
    references = {id(one.node): one for one in binding.references}
    for select, _ in binding.selects:
        between: defaultdict[tuple[str, ...], list[Part]] = defaultdict(list)
        for test in [*filters(select), *(one for join in joins(select) for one in conjuncts(join.args.get("on")))]:
            if part := _part(test.unnest(), references, binding.catalog.dialect):
                (between[part.tables].append if len(part.tables) > 1 else parts.filters.add)(part)
        parts.joins.update(map(_joined, between.values()))
        for item in select.expressions:
            is_named = isinstance(item, exp.Alias) and _is_a_formula(item.this)
            if is_named and (part := _part(_unrounded(item.this), references, binding.catalog.dialect)):
                parts.named[item.alias.lower()] = part
    return parts


def has_literals(node: exp.Expr) -> bool:
    """0, 1 and 100 are arithmetic. Any other number or text may be a cell."""
    if node.find(*OTHER_LITERALS, exp.JSONPath):
        return True
    return any(one.is_string or one.name not in ("0", "1", "100", "100.0", "1.0") for one in node.find_all(exp.Literal))


def _is_known(column: str, binding: Binding) -> bool:
    return sum(bool(source.names) and source.has(column) for source in binding.sources) > 1


def _part(node: exp.Expr, references: dict[int, Reference], dialect: str) -> Part | None:
    """None unless each of its columns is one of a real table."""
    if node.find(exp.Placeholder, exp.Parameter, exp.Window):
        return None
    found = [references.get(id(column)) for column in node.find_all(exp.Column)]
    places = [(one.table, one.column) for one in found if one and one.table and one.column]
    if not places or len(places) < len(found):
        return None
    copy = node.copy()
    inner = {id(column) for query in copy.find_all(exp.Select) for column in query.find_all(exp.Column)}
    tables = set()
    for column, (table, stored) in zip(list(copy.find_all(exp.Column)), places, strict=True):
        if id(column) not in inner:  # A subquery keeps its own names.
            tables.add(table.full_name)
            column.set("this", identifier(stored.name))
            column.set("table", identifier(table.name))
            column.set("db", None)
    copy = _standard(copy)
    sql = copy.sql(dialect, comments=False)
    is_key = isinstance(copy, exp.EQ) and all(isinstance(side, exp.Column) for side in (copy.left, copy.right))
    columns = tuple((table.full_name, stored.name) for table, stored in places) if is_key else ()
    return Part(sql, tuple(sorted(tables)), has_literals(copy), columns) if tables and len(sql) <= MAX_PART else None


def _standard(test: exp.Expr) -> exp.Expr:
    """`NOT x`, `x IS FALSE` and `false = x` all become `x = FALSE`."""
    if isinstance(test, exp.Not) and isinstance(test.this.unnest(), exp.Column):
        return exp.EQ(this=test.this.unnest(), expression=exp.false())
    if isinstance(test, exp.Is) and isinstance(test.expression, exp.Boolean):
        return exp.EQ(this=test.this, expression=test.expression)
    if isinstance(test, exp.Column):
        return test.eq(exp.true())
    if isinstance(test, exp.EQ | exp.NEQ):
        first, second = sorted((test.left, test.right), key=lambda side: (not side.find(exp.Column), side.sql()))
        return type(test)(this=first, expression=second)
    if isinstance(inner := test.this if isinstance(test, exp.Not) else test, exp.In) and inner.expressions:
        inner.set("expressions", sorted(inner.expressions, key=lambda item: item.sql()))
    return test


def _joined(tests: list[Part]) -> Part:
    if len(tests) == 1:
        return tests[0]
    return Part(" AND ".join(sorted({one.sql for one in tests})), tests[0].tables, any(t.has_literals for t in tests))


def _is_a_formula(node: exp.Expr) -> bool:
    return not isinstance(node.unnest(), exp.Column | exp.Literal | exp.Subquery)


def _unrounded(node: exp.Expr) -> exp.Expr:
    return node.this if isinstance(node, exp.Round) else node
