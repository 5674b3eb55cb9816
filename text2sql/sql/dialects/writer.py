"""Rewrites a query for the target engine, on the assumption that it was written for one home engine."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from sqlglot import exp

from text2sql.sql.catalog import Catalog
from text2sql.sql.dialects.engines import ENGINES, Untranslatable
from text2sql.sql.dialects.kinds import Kind, common_kind, kind_of_column
from text2sql.sql.dialects.neutral import show

AGGREGATES = ("count", "sum", "avg", "min", "max")


class Value(NamedTuple):
    """What a rule makes of a node."""

    kind: Kind = Kind.UNKNOWN
    """On the home engine."""
    sql: str | None = None
    """For the target, if the node cannot stay as it is."""


Rule = Callable[["Writer", Any], Value]


class Writer:
    def __init__(
        self, tree: exp.Expr, home: str, catalog: Catalog, rules: Mapping[type, Rule], is_control: bool = False
    ) -> None:
        self.home, self.target = ENGINES[home], ENGINES[catalog.dialect]
        self.is_control = is_control and self.home != self.target
        """Some differences show on rare data alone, such as a divisor of 0, or texts that differ only in case. The
        plain translation ignores them. The control gives other rows wherever they matter, and is never shown."""
        self.is_at_home = True
        """The home engine has every construct of the query."""
        self.is_translated = True
        self._catalog, self._rules = catalog, rules
        self._holder = exp.Paren(this=tree.copy())
        self._tables = list(self._holder.find_all(exp.Table))
        self._aliases = list(self._holder.find_all(exp.Alias))
        self._renamed = {name.lower() for one in self._holder.find_all(exp.TableAlias) for name in _column_names(one)}
        self._ctes = list(self._holder.find_all(exp.CTE))

    def write(self) -> str:
        return self.sql(self._holder.this)

    def needs(self, *homes: str) -> None:
        """Notes that only these engines have the construct at hand."""
        if self.home.name not in homes:
            self.is_at_home = False

    def pick(self, **by_target: str | None) -> str | None:
        """The target's text, where None leaves the node as it is. `others` stands for each engine not named."""
        if self.target.name not in by_target and "others" not in by_target:
            raise Untranslatable
        return by_target.get(self.target.name, by_target.get("others"))

    def kind(self, node: exp.Expr, *allowed: Kind) -> Kind:
        """If any kinds are given, no other can be translated."""
        kind: Kind = self._visit(node).meta["value"].kind
        if allowed and kind not in allowed:
            raise Untranslatable
        return kind

    def sql(self, node: exp.Expr) -> str:
        """The translation. The node itself stays, so that a rule can look at what was written."""
        holder = exp.Paren(this=self._visit(node).copy())
        pending = [holder.this]
        while pending:
            part = pending.pop()
            if text := part.meta.get("value", Value()).sql:
                is_loose = isinstance(part.parent, exp.Binary | exp.Unary | exp.Predicate | exp.Cast)
                needs_parentheses = is_loose and not isinstance(part.parent, exp.Paren) and not _fits(text, part)
                part.replace(exp.Var(this=f"({text})" if needs_parentheses else text))
            else:
                pending += part.iter_expressions()
        return show(holder.this)

    def operand(self, node: exp.Expr) -> str:
        """The translation, in a form that can stand beside any operator."""
        text = self.sql(node)
        return text if _is_closed(text) else f"({text})"

    def column_kind(self, column: exp.Column) -> Kind:
        """Names are not resolved by scope: the kind is known if everything that the name may stand for agrees."""
        name = column.name.lower()
        if self._is_alias_or_column(column):
            raise Untranslatable
        tables = [one for one in self._tables if column.table.lower() in ("", one.alias_or_name.lower())]
        stored = [self._catalog.table(one.name, one.db) for one in tables]
        kinds = {kind_of_column(found) for table in stored if table and (found := table.column(name))}
        is_stored = column.table and stored and all(stored) and not self._shadows(tables)
        if not is_stored:
            if name in self._renamed:
                return Kind.UNKNOWN
            kinds |= {self._output_kind(alias) for alias in self._aliases_for(column)}
            if column.table and not kinds:  # A subquery or a CTE hands the column on.
                return self._stored_kind(name)
        return kinds.pop() if len(kinds) == 1 else Kind.UNKNOWN

    def _is_alias_or_column(self, column: exp.Column) -> bool:
        """In `SELECT year(day) AS day ... HAVING day > 2023`, engines disagree on which `day` is meant."""
        clause = column.find_ancestor(exp.Having, exp.Order, exp.Select)
        select = clause.parent if isinstance(clause, exp.Having | exp.Order) else None
        if not isinstance(select, exp.Select) or column.table or isinstance(column.parent, exp.Ordered):
            return False
        call = column.find_ancestor(exp.Anonymous, exp.Select)
        if self.home == self.target or (call and call.name.lower() in AGGREGATES):
            return False
        name = column.name.lower()
        is_alias = any(item.alias.lower() == name != item.unalias().name.lower() for item in select.expressions)
        return is_alias and self._stored_kind(name) != Kind.UNKNOWN

    def _stored_kind(self, name: str) -> Kind:
        stored = [self._catalog.table(one.name, one.db) for one in self._tables]
        kinds = {kind_of_column(found) for table in stored if table and (found := table.column(name))}
        return kinds.pop() if len(kinds) == 1 else Kind.UNKNOWN

    def _shadows(self, tables: list[exp.Table]) -> bool:
        return any(cte.alias.lower() == table.name.lower() for cte in self._ctes for table in tables)

    def _aliases_for(self, column: exp.Column) -> Iterator[exp.Alias]:
        """The select list and the WHERE clause do not see their own query's aliases, if a table has the name."""
        clause: exp.Expr = column
        while clause.parent and not isinstance(clause.parent, exp.Select):
            clause = clause.parent
        is_early = clause.arg_key in ("expressions", "where") and self._stored_kind(column.name.lower()) != Kind.UNKNOWN
        for alias in self._aliases:
            if alias.alias.lower() == column.name.lower() and not (is_early and alias.parent is clause.parent):
                yield alias

    def _output_kind(self, alias: exp.Alias) -> Kind:
        query = alias.parent
        while query and isinstance(query.parent, exp.SetOperation):
            query = query.parent
        return self.output_kind(query, alias.index or 0) if isinstance(query, exp.Query) else Kind.UNKNOWN

    def output_kind(self, query: exp.Expr, position: int) -> Kind:
        if isinstance(query, exp.Subquery):
            return self.output_kind(query.this, position)
        if isinstance(query, exp.SetOperation):
            return common_kind(self.output_kind(side, position) for side in (query.this, query.expression))
        items = query.expressions
        return self.kind(items[position].unalias()) if position < len(items) else Kind.UNKNOWN

    def _visit(self, node: exp.Expr) -> exp.Expr:
        if "value" in node.meta:
            return node
        node.meta["value"] = Value()  # An alias may be defined in terms of itself.
        try:
            if type(node) not in self._rules:
                raise Untranslatable
            node.meta["value"] = self._rules[type(node)](self, node)
        except Untranslatable:
            self.is_translated = False  # The walk goes on, since the rest may show that this is not the home.
        if node.meta["value"].sql is None:
            for child in node.iter_expressions():
                self._visit(child)
        return node

    def skip(self, node: exp.Expr) -> None:
        """For a part that its parent's rule has dealt with, such as an interval."""
        node.meta["value"] = Value()


def _column_names(alias: exp.TableAlias) -> list[str]:
    return [column.name for column in alias.columns]


def _fits(text: str, replaced: exp.Expr) -> bool:
    """Whether the text can take the node's place beside an operator."""
    if isinstance(replaced.parent, exp.Cast):
        return _is_closed(text) or replaced.parent.to.text("kind").startswith("AS")
    is_test = isinstance(replaced.parent, exp.Predicate | exp.Connector | exp.Not)
    is_looser = re.search(r"(?i)\b(or|and|not|is|like|glob|in)\b|[<=>]", _outline(text))
    is_condition = isinstance(replaced.parent, exp.Connector) and not re.search(r"\bOR\b", _outline(text))
    return _is_closed(text) or is_condition or (is_test and not is_looser)


def _is_closed(text: str) -> bool:
    return bool(re.fullmatch(r"[\w.]*|(DATE|TIMESTAMP) ", _outline(text)))


def _outline(text: str) -> str:
    """Without what stands in quotes or parentheses."""
    text = re.sub(r"""'[^']*'|"[^"]*"|`[^`]*`""", "", text)
    while (shorter := re.sub(r"\([^()]*\)", "", text)) != text:
        text = shorter
    return text
