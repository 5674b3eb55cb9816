"""Whole queries in words. Each subquery becomes a numbered step before the result.

Query: SELECT c.city, count(*) FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.total > 9 GROUP BY 1
Words: Shows, for each customer city, the number of orders. It reads orders, matched with customers by customer id.
       It keeps only rows where order total is more than 9.
"""

from dataclasses import dataclass

from sqlglot import exp

from text2sql.language.words import spoken
from text2sql.sql.bind import Binding, Source, bind
from text2sql.sql.catalog import Catalog
from text2sql.sql.clauses import aggregates, conjuncts, equalities, filters, groups, joins
from text2sql.sql.explanation.names import Names, listed, thing
from text2sql.sql.explanation.phrases import Phrases
from text2sql.sql.keys import is_unique

NOT_AT_ALL = "This query could not be put in words. Have someone who reads SQL check it."
NOT_WHOLLY = "Part of the query could not be put in words. Have someone who reads SQL check it."
MAX_LENGTH = 50_000
MAX_DESCRIPTIONS = 6

SET_OPERATIONS = {
    exp.Union: "the rows of {} together with those of {}",
    exp.Intersect: "the rows that are both in {} and in {}",
    exp.Except: "the rows of {} that are not in {}",
}
KEEPING = {"LEFT": "rows that have no match", "RIGHT": "its rows that have no match", "FULL": "unmatched rows of both"}
WORDED = "with_ this expression expressions distinct from_ joins where group having qualify order limit offset".split()
"""The clauses that have words here. Any other is reported as not put in words."""


@dataclass(frozen=True)
class Explanation:
    text: str
    is_whole: bool
    """Otherwise the text says what it could not put in words."""


def explain(sql: str, catalog: Catalog, names_tables: bool = True) -> Explanation:
    """Without `names_tables`, for a query on a virtual table, it does not say what is read."""
    binding = bind(sql, catalog) if len(sql) <= MAX_LENGTH else None
    try:
        return _Explainer(binding, names_tables).explain() if binding else Explanation(NOT_AT_ALL, False)
    except RecursionError:
        return Explanation(NOT_AT_ALL, False)


def explain_filters(sql: str, catalog: Catalog, skip: set[str]) -> list[str]:
    """Each WHERE condition in a query, but for those on the literals in `skip`, and those that generate rows."""
    binding = bind(sql, catalog)
    if binding is None:
        return []
    phrases = Phrases(Names(binding), lambda _: "the result of another query", lambda _: "rows")
    found = []
    for select, _ in binding.selects:
        holder = select.find_ancestor(exp.CTE)
        generates = holder and any(table.name == holder.alias for table in select.find_all(exp.Table))
        for condition in () if generates else filters(select):
            compared = {one.name for one in condition.find_all(exp.Literal) if isinstance(one.parent, exp.Predicate)}
            if not compared or not compared <= skip:
                found.append(phrases.condition(condition))
    return list(dict.fromkeys(found))


class _Explainer:
    def __init__(self, binding: Binding, names_tables: bool) -> None:
        self._tree, self._names_tables = binding.tree, names_tables
        self._names = Names(binding)
        self._phrases = Phrases(self._names, self._result_of, self._counted)
        self._steps: list[str] = []

    def explain(self) -> Explanation:
        result = self._query(self._tree, "Shows")
        lines = [*self._steps, f"Result: {result}" if self._steps else result]
        described = list(self._names.descriptions.items())[:MAX_DESCRIPTIONS]
        if described:
            lines.append(" ".join(f"{name[:1].upper()}{name[1:]}: {text}." for name, text in described))
        if not self._phrases.is_whole:
            lines.append(NOT_WHOLLY)
        return Explanation("\n".join(lines), self._phrases.is_whole)

    def _step(self, query: exp.Expr) -> str:
        """Its title. It is explained the first time."""
        if id(query) not in self._names.steps:
            self._names.steps[id(query)] = "this same step, again and again"  # For a recursive one.
            text = self._query(query, "Finds")
            self._names.steps[id(query)] = f"step {len(self._steps) + 1}"
            self._steps.append(f"Step {len(self._steps) + 1}: {text}")
        return self._names.steps[id(query)]

    def _result_of(self, query: exp.Expr) -> str:
        return f"the result of {self._step(query)}"

    def _query(self, query: exp.Expr, verb: str) -> str:
        for cte in query.ctes if isinstance(query, exp.Query) else ():
            self._step(cte.this)
        if isinstance(query, exp.Select):
            sentences = self._select(query, verb)
        elif isinstance(query, exp.SetOperation):
            rows = SET_OPERATIONS[type(query)].format(self._step(query.this), self._step(query.expression))
            sentences = [f"{verb} {rows}{', each once' if query.args.get('distinct') else ''}."]
        elif isinstance(query, exp.Subquery) and isinstance(query.this, exp.Query | exp.Values):
            sentences = [self._query(query.this, verb)]
        elif isinstance(query, exp.Values):
            sentences = [f"{verb} the fixed rows {listed([self._phrases.value(row) for row in query.expressions])}."]
        else:
            return f"{verb} {self._phrases.unworded(query)}."
        return " ".join([*sentences, *self._order_and_limit(query), *self._other_clauses(query)])

    def _select(self, select: exp.Select, verb: str) -> list[str]:
        phrases, sources = self._phrases, self._names.sources(select)
        for source in sources:
            if isinstance(source.node, exp.Subquery | exp.Values):
                self._step(source.node)
        group = select.args.get("group")
        rollup = group and group.find(exp.Rollup, exp.Cube)
        keys = [key for key in groups(select) if key is not rollup] + (rollup.expressions if rollup else [])
        shown = [self._item(item) for item in select.expressions if item.unalias() not in keys]
        each = listed([phrases.value(key).removeprefix("the ") for key in keys])
        if isinstance(select.parent, exp.Exists) and not keys:
            sentences = ["Looks for a row."]
        elif keys and not shown:
            items = listed([self._item(item) for item in select.expressions])
            sentences = [f"{verb} each {each} once." if items == each else f"{verb} {items}, once for each {each}."]
        else:
            sentences = [f"{verb}, for each {each}, {listed(shown)}." if keys else f"{verb} {listed(shown)}."]
        if sources and self._names_tables:
            sentences.append(f"It reads {self._sources(select, sources)}.")
        for clause, what in (("where", "rows"), ("having", "groups"), ("qualify", "rows")):
            if found := select.args.get(clause):
                conditions = phrases.conditions(filters(select) if clause == "where" else conjuncts(found.this))
                is_one_choice = len(conditions) == 1 and isinstance(found.this.unnest(), exp.Or)
                sentences.append(
                    f"It keeps only {what} where {conditions[0][1:-1] if is_one_choice else listed(conditions)}."
                )
        distinct = select.args.get("distinct")
        if rollup:
            sentences.append("It adds rows of totals.")
        if group and any(
            value and value != [rollup] for key, value in group.args.items() if key not in ("expressions", "all")
        ):
            sentences.append(f"It groups by {phrases.unworded(group)}.")
        if distinct and (on := distinct.args.get("on")):
            sentences.append(f"It keeps the first row for each {phrases.value(on)}.")
        elif distinct:
            sentences.append("Rows that repeat count once.")
        return sentences

    def _item(self, item: exp.Expr) -> str:
        said = self._phrases.value(item)
        name = spoken(item.alias)
        return f'{said} (as "{name}")' if name and name != said else said

    def _sources(self, select: exp.Select, sources: list[Source]) -> str:
        first = select.args["from_"].this if select.args.get("from_") else None
        parts = [self._source(first, sources)] if first else []
        for join in joins(select):
            name, how = self._source(join.this, sources), self._match(join)
            kind = f"{join.kind} {join.method}".strip()
            if kind not in ("", "INNER", "OUTER", "CROSS", "NATURAL"):
                how = f"{how}, by {self._phrases.unworded(exp.Var(this=kind))}"
            keeping = f" (keeping {KEEPING[join.side]})" if join.side else ""
            parts.append(f"matched with {name} {how}{keeping}" if how else f"combined with every row of {name}")
        return ", ".join(parts)

    def _source(self, node: exp.Expr, sources: list[Source]) -> str:
        source = next((one for one in sources if one.node is node), None)
        is_named = isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier)
        is_plain = not any(node.args.get(key) for key in ("pivots", "sample", "joins", "version", "when"))
        if source and is_plain and (is_named or isinstance(node, exp.Subquery | exp.Values)):
            return self._names.source(source)
        inner = node.this if is_plain and isinstance(node, exp.Table | exp.Lateral) and not is_named else None
        return self._phrases.value(inner) if inner else self._phrases.unworded(node)

    def _match(self, join: exp.Join) -> str:
        if join.method == "NATURAL":
            return "by all columns of the same name"
        if using := join.args.get("using"):
            return f"by {listed([spoken(one.name) for one in using])}"
        tests = [one for one in conjuncts(join.args.get("on")) if one != exp.true()]
        keys = [(test, key) for test in tests if (key := self._key_in(test))]
        others = self._phrases.conditions([test for test in tests if all(test is not own for own, _ in keys)])
        by = [f"by {listed([spoken(key.name) for _, key in keys])}"] if keys else []
        return ", ".join([*by, f"where {listed(others)}"] if others else by)

    def _key_in(self, test: exp.Expr) -> exp.Expr | None:
        """Of `order.customer_id = customer.id`, the first column, if it is declared to refer to the second.

        Or if the two are called the same, as these are: "customer id".
        """
        sides = [self._names.reference(side) for side in test.iter_expressions()] if isinstance(test, exp.EQ) else []
        for child, parent in (sides, sides[::-1]) if sides else ():
            if child and parent and child.table and parent.table and child.column and parent.column:
                wanted = ((child.column.name,), parent.table.full_name, (parent.column.name,))
                is_declared = any(
                    (key.columns, key.table, key.references) == wanted for key in child.table.foreign_keys
                )
                is_its_name = spoken(child.column.name) == f"{thing(parent.table)} {spoken(parent.column.name)}"
                if (is_declared or is_its_name) and child.table is not parent.table:
                    return child.node
        return None

    def _counted(self, select: exp.Expr | None) -> str:
        """What `count(*)` counts: the one table whose rows no join repeats, if there is such a one."""
        if not isinstance(select, exp.Select):
            return "rows"
        left = list(self._names.sources(select))
        for test in equalities(select):
            sides = [self._names.reference(side) for side in (test.this, test.expression)]
            parents = [one for one in sides if one and one.table and is_unique(one.table, [one.node.name])]
            if len(parents) == 1 and parents[0].source in left:
                left.remove(parents[0].source)
        is_optional = any(
            join.side and (join.side != "LEFT" or join.this is left[0].node) for join in joins(select) if left
        )
        if len(left) == 1 and left[0].table and not is_optional:
            return self._names.rows_of(left[0].table)
        return "matched rows" if joins(select) else "rows"

    def _order_and_limit(self, query: exp.Expr) -> list[str]:
        sentences = []
        order, limit, offset = (query.args.get(key) for key in ("order", "limit", "offset"))
        if order:
            sentences.append(f"It sorts by {self._phrases.order(order)}.")
        if offset:
            sentences.append(f"It skips the first {self._phrases.value(offset.expression)}.")
        if limit:
            size = limit.args.get("count") or limit.args.get("expression") or exp.Literal.number(1)
            options = limit.args.get("limit_options")
            rows = "percent" if options and options.args.get("percent") else "rows"
            first = f"{self._phrases.value(size)} {rows}"
            ties = ", and any that tie with the last" if options and options.args.get("with_ties") else ""
            is_one_row = isinstance(query, exp.Select) and aggregates(query) and not groups(query)
            chance = "" if order or is_one_row else ", in no set order"
            sentences.append(f"It takes only the first {'row' if first == '1 rows' else first}{ties}{chance}.")
        return sentences

    def _other_clauses(self, query: exp.Expr) -> list[str]:
        others = [value for key, value in query.args.items() if value and key not in (*WORDED, "alias")]
        nodes = [one for value in others for one in (value if isinstance(value, list) else [value])]
        unworded = [self._phrases.unworded(one if isinstance(one, exp.Expr) else exp.Var()) for one in nodes]
        return [f"It also does {listed(unworded)}."] if unworded else []
