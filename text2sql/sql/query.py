"""A query under examination, and what a rule gives back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from text2sql.base.frozen import Frozen
from text2sql.sql.asked import Asked
from text2sql.sql.bind import Binding, Reference, Source, is_quoted_text
from text2sql.sql.describe import standard
from text2sql.sql.probe import Probe, Rows
from text2sql.sql.render import render

COMPUTING = (exp.AggFunc, exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Group, exp.Ordered)
NOT_CHECKED = "not_checked"
"""The rule of the finding that says which checks could not finish."""


class Finding(Frozen):
    """A doubt about a query, with its evidence."""

    rule: str
    message: str
    is_serious: bool = True
    """It is worth a model call. The others are only shown."""
    fix: str = ""
    """The query as the rule would write it, if it has a guess."""
    dismissal: str = ""
    """The model's reason for keeping the query as it is."""


@dataclass(frozen=True)
class Reading:
    """One way to mend a fault."""

    message: str
    apply: Callable[[], object]
    """Changes the tree in place."""
    is_guess: bool = False
    """The author may have meant something else, so it is only proposed."""


Faults = Iterator[Sequence[Reading]]
"""What a repair rule yields: for each fault that it sees, all the plausible readings."""


class Query:
    def __init__(self, sql: str, binding: Binding, probe: Probe) -> None:
        self.sql = sql
        self.tree = binding.tree
        self.binding = binding
        self.selects = binding.selects
        self.probe = probe
        self.catalog = probe.catalog
        self.dialect = self.catalog.dialect
        self.keys = probe.keys
        self.misread_name = _misread_name(binding)
        self.rejection = probe.rejection(sql) or self.misread_name
        self.result: Rows | None = None
        """Its first rows, once it has run."""
        self.asked = Asked()
        """The question that it is to answer, if there is one. Repairs do not see it."""
        self.tables = {source.table.full_name: source.table for source in binding.sources if source.table}
        self._references = {id(reference.node): reference for reference in binding.references}

    @cached_property
    def lost(self) -> list[Reference]:
        """The columns that are not where the query says. An engine that accepts it clears all but two kinds."""
        return [
            *(
                one
                for one in self.binding.unknown_columns
                if self.rejection
                or (self.dialect == "sqlite" and one.node.this.args.get("quoted") and not one.node.table)
            ),
            *(one for one in self.binding.references if one.is_stray),
        ]

    @cached_property
    def names(self) -> set[str]:
        """Those of all the columns that it mentions, in lower case."""
        return {column.name.lower() for column in self.tree.find_all(exp.Column)}

    @cached_property
    def literals(self) -> list[str]:
        texts = (self.text(node) for node in self.tree.find_all(exp.Column))
        return [*(one.name for one in self.tree.find_all(exp.Literal)), *filter(None, texts)]

    def reference(self, node: object) -> Reference | None:
        return self._references.get(id(node))

    def stored(self, node: object) -> Reference | None:
        """If `node` is a column of a table."""
        found = self.reference(node)
        return found if found and found.column else None

    def references(self, inside: exp.Expr) -> list[Reference]:
        return [found for column in inside.find_all(exp.Column) if (found := self.reference(column))]

    def sources_of(self, select: exp.Select) -> list[Source]:
        return next((sources for one, sources in self.selects if one is select), [])

    def body_of(self, source: Source) -> object:
        """The query that a CTE or a subquery stands for."""
        if isinstance(source.node, exp.Table) and not source.table and not source.node.alias_column_names:
            named = [cte for cte in self.tree.find_all(exp.CTE) if cte.alias.lower() == source.node.name.lower()]
            return named[0].this if len(named) == 1 and source.node.find_ancestor(exp.CTE) is not named[0] else None
        return source.node.this

    def sources_in(self, inside: exp.Expr) -> set[Source]:
        return {found.source for found in self.references(inside) if found.source}

    def text(self, node: object) -> str | None:
        """If `node` is a string. In SQLite a "word" that names no column is one."""
        if isinstance(node, exp.Literal):
            return node.name if node.is_string else None
        found = self.reference(node)
        return found.node.name if found and not found.known and is_quoted_text(found.node, self.dialect) else None

    def show(self, node: exp.Expr) -> str:
        return render(node, self.dialect, comments=False)

    def look(self, sql: str, limit: int = 1) -> Rows | None:
        """Runs a rule's own query, which is written as for `standard`."""
        return self.probe.rows(standard(sql, self.dialect), limit)

    def rows(self, select: exp.Query, limit: int = 1) -> Rows | None:
        """Runs a query made from parts of this one, which may need its CTEs."""
        if (ctes := self.tree.args.get("with_")) and ctes != select.args.get("with_"):
            if select.args.get("with_"):
                select = exp.select("*").from_(select.subquery("probed"))
            select = select.copy()
            select.set("with_", ctes.copy())
        return self.probe.rows(self.show(select), limit)


def _misread_name(binding: Binding) -> str | None:
    """SQLite reads an unknown "name" as text, so `sum("amount")` runs, and gives 0. We take that for an error."""
    for one in binding.unknown_columns if binding.catalog.dialect == "sqlite" else ():
        if one.node.this.args.get("quoted") and not one.node.table and _needs_a_column(one.node):
            return f"no such column: {one.node.name}"
    return None


def _needs_a_column(node: exp.Column) -> bool:
    """Elsewhere it may be a label, as in `SELECT "total" AS kind`."""
    outer = node.parent
    while isinstance(outer, exp.Paren | exp.Distinct | exp.Cast):
        outer = outer.parent
    is_tested = isinstance(outer, exp.Predicate) and not isinstance(outer, exp.Like) and node.arg_key == "this"
    is_bare_item = isinstance(outer, exp.Select) and not isinstance(outer.parent, exp.SetOperation)
    is_tested = is_tested and not any(one is not node for one in outer.find_all(exp.Column))  # type: ignore[union-attr]
    return is_tested or is_bare_item or isinstance(outer, COMPUTING)
