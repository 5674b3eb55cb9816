"""Expressions and conditions in words."""

import re
from collections.abc import Callable, Sequence
from string import Formatter

from sqlglot import exp

from text2sql.language.words import spoken
from text2sql.sql.clauses import conjuncts, equalities, joins
from text2sql.sql.explanation.dates import day_in, modified, range_in_words
from text2sql.sql.explanation.functions import BY_NAME, TEMPLATES, TIME_FORMATS, UNSAID
from text2sql.sql.explanation.names import Names, listed
from text2sql.sql.explanation.ratios import Ratio, ratio_in

COMPARISONS: dict[type[exp.Expr], str] = {
    exp.EQ: "is",
    exp.NEQ: "is not",
    exp.GT: "is more than",
    exp.GTE: "is at least",
    exp.LT: "is less than",
    exp.LTE: "is at most",
    exp.NullSafeEQ: "is the same as",
    exp.NullSafeNEQ: "differs from",
}
OF_TIMES: dict[type[exp.Expr], str] = {
    exp.GT: "is after",
    exp.GTE: "is on or after",
    exp.LT: "is before",
    exp.LTE: "is no later than",
}
ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.IntDiv, exp.Mod, exp.Pow)
TESTS = (exp.Predicate, exp.Connector, exp.Not)
WHOLE_DAYS = ("day", "week", "month", "quarter", "year")
SIMPLE_PATTERN = re.compile(r"(?s)(%?)([^%_\\]+)(%?)")


class Phrases:
    def __init__(
        self, names: Names, subquery: Callable[[exp.Expr], str], counted: Callable[[exp.Expr | None], str]
    ) -> None:
        """`subquery` names a query's result, and `counted` what the rows of a SELECT stand for."""
        self._names, self._subquery, self._counted = names, subquery, counted
        self.is_whole = True

    def value(self, node: exp.Expr) -> str:
        match node:
            case exp.Paren() | exp.Alias():
                return self.value(node.this)
            case exp.Query():
                return self._subquery(node)
            case exp.Column() | exp.Star():
                return self._column(node)
            case exp.Literal():
                return f'"{node.name}"' if node.is_string and not day_in(node) else node.name
            case exp.Neg() if node.is_number:
                return f"-{node.this.name}"
            case exp.Null():
                return "nothing"
            case exp.Boolean() | exp.Var() | exp.Identifier():
                return str(node.this).lower()
            case exp.JSONPath():
                return f'"{node.sql().strip(chr(39)).removeprefix("$.")}"'
            case exp.Cast():
                return self._cast(node)
            case exp.Count():
                return self._count(node)
            case exp.Case() | exp.If():
                return self._choice(node)
            case exp.Filter():
                return f"{self.value(node.this)} (only where {self.condition(node.expression.this)})"
            case exp.Window():
                return self._window(node)
            case exp.WithinGroup():
                return f"{self.value(node.this)}, by {self.order(node.expression)}"
            case exp.Order() if node.this:
                return f"{self.value(node.this)}, sorted by {self.order(node)}"
        if isinstance(node, TESTS) and type(node).__name__ not in TEMPLATES:
            return f"whether {self.condition(node)}"
        said = self._flag_total(node) or self._ratio(node) or self._time(node) or self._function(node)
        return said or self.unworded(node)

    def conditions(self, parts: Sequence[exp.Expr]) -> list[str]:
        """For conditions that must all hold. The two ends of a range of days become one."""
        said, left = [], list(parts)
        while left:
            part = left.pop(0)
            start = day_in(part.expression) if isinstance(part, exp.GTE) else None
            ends = [one for one in left if isinstance(one, exp.LT) and one.this == part.this]
            if start and ends and (end := day_in(ends[0].expression)):
                left.remove(ends[0])
                said.append(f"{self.value(part.this)} is {range_in_words(start, end)}")
            else:
                said.append(self.condition(part))
        return said

    def condition(self, node: exp.Expr, negated: bool = False) -> str:
        while isinstance(node, exp.Paren):
            node = node.this
        if isinstance(node, exp.Not):
            return self.condition(node.this, not negated)
        if isinstance(node, exp.In | exp.Between | exp.Is | exp.Like | exp.ILike | exp.Exists):
            return self._test(node, negated != bool(node.args.get("negate")))
        if negated and isinstance(node, exp.Column):
            return f'"{self.value(node)}" is false'
        if negated:
            inner = self.condition(node)
            return f"it is not so that {inner if isinstance(node, exp.And | exp.Or) else f'({inner})'}"
        if isinstance(node, exp.And):
            return f"({listed(self.conditions(conjuncts(node)))})"
        if isinstance(node, exp.Or):
            return f"(either {' or '.join(self.condition(one) for one in node.flatten(unnest=False))})"
        if verb := COMPARISONS.get(type(node)):
            verb = OF_TIMES.get(type(node), verb) if _is_a_time(node.expression) else verb
            return f"{self.value(node.this)} {verb} {self.value(node.expression)}"
        if isinstance(node, (*TESTS, exp.Contains, exp.StartsWith, exp.EndsWith, exp.RegexpLike, exp.RegexpILike)):
            return self._function(node) or f"{self.unworded(node)} holds"
        return f'"{self.value(node)}" is true' if isinstance(node, exp.Column) else f"{self.value(node)} is true"

    def order(self, order: exp.Expr) -> str:
        keys = []
        for key in order.expressions:
            value = self._by_position(key.this)
            rising, falling = self._directions(value.unalias())
            name = spoken(value.alias) if value.alias and value.find(exp.AggFunc) else self.value(value)
            keys.append(f"{name} ({falling if key.args.get('desc') else rising})")
        return ", then ".join(keys)

    def _directions(self, key: exp.Expr) -> tuple[str, str]:
        found = self._names.reference(key)
        column = found.column if found else None
        if column and re.search("(?i)date|time", column.type):
            return "earliest first", "latest first"
        return ("A to Z", "Z to A") if column and column.is_text else ("lowest first", "highest first")

    def _by_position(self, key: exp.Expr) -> exp.Expr:
        """The item that the 2 of `ORDER BY 2` stands for."""
        query = key.find_ancestor(exp.Query, exp.Window)
        items = query.selects if isinstance(query, exp.Query) else []
        return (
            items[int(key.name) - 1] if key.is_int and key.name.isdigit() and 0 < int(key.name) <= len(items) else key
        )

    def unworded(self, node: exp.Expr) -> str:
        """It still names all that goes in, so that no filter is lost from sight."""
        self.is_whole = False
        inputs = node.dfs(prune=lambda one: one is not node and isinstance(one, exp.Query | exp.Column))
        kinds = exp.Column | exp.Literal | exp.Query
        said = dict.fromkeys(self.value(one) for one in inputs if isinstance(one, kinds) and one is not node)
        return f"[something that is not put in words{', using ' if said else ''}{listed(list(said))}]"

    def _column(self, node: exp.Column | exp.Star) -> str:
        if node.is_star:
            star = node if isinstance(node, exp.Star) else node.this
            if any(star.args.values()):
                return f"all columns, changed by {self.unworded(star)}"
            sources = self._names.sources(node.parent_select or node)
            owner = next((one for one in sources if one.alias.lower() == node.text("table").lower() != ""), None)
            return f"all columns of {self._names.source(owner)}" if owner else "all columns"
        assert isinstance(node, exp.Column)
        found = self._names.reference(node)
        is_text = found and not found.known and node.this.args.get("quoted") and not node.table  # As SQLite reads it.
        return f'"{node.name}"' if is_text else self._names.column(node)

    def _cast(self, node: exp.Cast) -> str:
        value = self._operand(node.this)
        if node.to.is_type(*exp.DataType.INTEGER_TYPES):
            return f"{value} as a whole number"
        is_a_day = node.this.is_string or (
            isinstance(node.this, exp.DateTrunc | exp.TimestampTrunc) and node.this.text("unit").lower() in WHOLE_DAYS
        )
        return f"the day of {value}" if node.to.is_type("date") and not is_a_day else value

    def _count(self, node: exp.Count) -> str:
        counted = node.this
        if counted is None or isinstance(counted, exp.Star | exp.Literal) or self._is_never_missing(counted):
            return f"the number of {self._counted(node.parent_select)}"
        if isinstance(counted, exp.Distinct):
            return f"the number of different values of {listed([self.value(one) for one in counted.expressions])}"
        return self._flag_total(node) or f"the number of rows that have a value for {self.value(counted)}"

    def _is_never_missing(self, node: exp.Expr) -> bool:
        """A key of its table or of a join, unless an outer join can leave it empty."""
        found = self._names.reference(node)
        if found is None or any(join.side for join in joins(found.select)):
            return False
        is_joined_on = any(node in (test.this, test.expression) for test in equalities(found.select))
        return is_joined_on or bool(found.table and found.column and found.column.name in found.table.primary_key)

    def _flag_total(self, node: exp.Expr) -> str:
        """For `sum(CASE WHEN c THEN 1 ELSE 0 END)` and its kin."""
        if not isinstance(node, exp.Sum | exp.Count | exp.Avg):
            return ""
        flag = node.this.unnest() if isinstance(node.this, exp.Paren) else node.this
        test = flag if isinstance(flag, TESTS) and not isinstance(node, exp.Count) else None
        if isinstance(flag, exp.Case | exp.If) and len(branches := _branches(flag)) == 1 and not _subject(flag):
            otherwise = _otherwise(flag)
            is_none, is_zero = otherwise is None, otherwise is not None and otherwise.sql() in ("0", "0.0")
            fits = {exp.Sum: is_none or is_zero, exp.Count: is_none, exp.Avg: is_zero}[type(node)]
            then = branches[0].args["true"]
            if fits and then.sql() in ("1", "1.0"):
                test = branches[0].this
            elif fits and isinstance(node, exp.Sum):
                return f"the total of {self._operand(then)} (only where {self.condition(branches[0].this)})"
        if test is None:
            return ""
        rows = self._counted(node.parent_select)
        return f"the {'share' if isinstance(node, exp.Avg) else 'number'} of {rows} where {self.condition(test)}"

    def _ratio(self, node: exp.Expr) -> str:
        """For a change, and for a part in per cent. A filter is spelt out, so that each of its numbers shows."""
        if node.find_ancestor(exp.Where, exp.Having, exp.Join):
            return ""
        match ratio_in(node):
            case Ratio(part, base, is_change=True, is_percent=is_percent):
                unit = "in per cent" if is_percent else "as a fraction"
                return f"the change from {self._operand(base)} to {self._operand(part)}, {unit} of the former"
            case Ratio(part, base, is_percent=True):
                return f"{self._operand(part)} in per cent of {self._operand(base)}"
        return ""

    def _choice(self, node: exp.Case | exp.If) -> str:
        subject, otherwise, said = _subject(node), _otherwise(node), []
        for branch in _branches(node):
            test = f"{self.value(subject)} is {self.value(branch.this)}" if subject else self.condition(branch.this)
            said.append(f"{self.value(branch.args['true'])} if {test}")
        return f"({', else '.join([*said, self.value(otherwise) if otherwise else 'nothing'])})"

    def _window(self, node: exp.Window) -> str:
        if node.args.get("alias"):
            return self.unworded(node)
        parts = [self.value(node.this)]
        keys, order, frame = (node.args.get(name) for name in ("partition_by", "order", "spec"))
        if isinstance(node.this, exp.Sum) and isinstance(node.this.this, exp.Sum | exp.Count):
            parts = [f"{self.value(node.this.this)}, added up"]
        if keys:
            parts.append(f"within each {listed([self.value(one) for one in keys])}")
        if order:
            parts.append(f"in the order of {self.order(order)}")
        if frame:
            parts.append(f"from {self._frame_end(frame, 'start')} to {self._frame_end(frame, 'end')}")
        elif order and isinstance(node.this, exp.Sum | exp.Avg | exp.Count | exp.Min | exp.Max | exp.LastValue):
            parts.append("up to this row")
        return f"({', '.join(parts) if len(parts) > 1 else f'{parts[0]} over all rows'})"

    def _frame_end(self, frame: exp.Expr, end: str) -> str:
        size, is_before = frame.args.get(end), frame.text(f"{end}_side").lower() == "preceding"
        if isinstance(size, exp.Expr):
            unit = " rows" if frame.text("kind").lower() == "rows" else ""
            return f"{self.value(size)}{unit} {'before' if is_before else 'after'}"
        if str(size).lower() == "unbounded":
            return "the first row" if is_before else "the last row"
        return "this row"

    def _time(self, node: exp.Expr) -> str:
        if isinstance(node, exp.TimeToStr) and (part := TIME_FORMATS.get(node.text("format"))):
            return f"{part} {self._moment(node.this)}"
        if isinstance(node, exp.Anonymous) and node.name.lower() == "date_part" and len(node.expressions) == 2:
            return f"the {node.expressions[0].name.lower()} of {self.value(node.expressions[1])}"
        is_datetime = isinstance(node, exp.Anonymous) and node.name.lower() == "datetime"
        if isinstance(node, exp.Date | exp.Datetime) or is_datetime:  # SQLite's date('now', '-1 month').
            moment, *changes = [*node.iter_expressions()] or [exp.Literal.string("now")]
            day = "the day of " if isinstance(node, exp.Date) and not day_in(moment) else ""
            moved = f" (moved by {', then '.join(map(self.value, changes))})" if changes else ""
            return f"{day}{self._moment(moment)}".replace("the day of now", "today") + moved
        return ""

    def _moment(self, node: exp.Expr) -> str:
        node = node.this if isinstance(node, exp.TsOrDsToTimestamp) else node
        return "now" if node.is_string and node.name.lower() == "now" else self.value(node)

    def _function(self, node: exp.Expr) -> str:
        """Empty unless there are words for the function and for each of its arguments."""
        if isinstance(node, exp.Anonymous):
            if node.name.lower() in ("date", "datetime") and len(node.expressions) > 1:
                modifiers = [one.name if one.is_string else "" for one in node.expressions[1:]]
                return modified(self._moment(node.expressions[0]), modifiers)
            template = BY_NAME.get(node.name.lower())
            return template.format(self._moment(node.expressions[0])) if template and len(node.expressions) == 1 else ""
        if isinstance(node, exp.Nullif) and node.expression.sql() == "0" and isinstance(node.parent, exp.Div):
            return self._operand(node.this)  # It only keeps a division by zero from failing.
        if isinstance(node, exp.Mul) and "1.0" in (node.this.sql(), node.expression.sql()):  # It only keeps fractions.
            return self.value(node.expression if node.this.sql() == "1.0" else node.this)
        if isinstance(node, exp.Round) and node.text("decimals") == "1":
            return f"{self._operand(node.this)}, rounded to 1 decimal"
        kind = type(node).__name__
        given = {key for key, value in node.args.items() if value and not isinstance(value, bool | int)}
        given -= set(UNSAID.get(kind, ()))
        for template in TEMPLATES.get(kind, ()):
            if given == {field for _, field, _, _ in Formatter().parse(template) if field}:
                return template.format(**{key: self._argument(node, node.args[key]) for key in given})
        return ""

    def _argument(self, node: exp.Expr, argument: object) -> str:
        if isinstance(argument, list):
            return listed([self.value(one) for one in argument])
        if not isinstance(argument, exp.Expr):
            return str(argument).lower()
        if argument.arg_key == "unit" or (isinstance(node, exp.Interval) and argument.is_string):
            return spoken(argument.name) if argument.arg_key == "unit" else argument.name
        if isinstance(node, exp.CountIf | exp.LogicalOr | exp.LogicalAnd):
            return self.condition(argument)
        is_a_chain = type(argument) is type(node) and argument.arg_key == "this"
        if isinstance(node, ARITHMETIC) and argument.find(exp.AggFunc) and not is_a_chain:
            return self.value(argument) if isinstance(argument, exp.Window) else f"({self.value(argument)})"
        return self.value(argument) if is_a_chain else self._operand(argument)

    def _operand(self, node: exp.Expr) -> str:
        while isinstance(node, exp.Paren):
            node = node.this
        return f"({self.value(node)})" if isinstance(node, ARITHMETIC) else self.value(node)

    def _test(self, node: exp.Expr, negated: bool) -> str:
        if isinstance(node, exp.Exists):
            return f"{self._subquery(node.this)} has {'no row' if negated else 'a row'}"
        subject, verb = self.value(node.this), "is not" if negated else "is"
        if isinstance(node, exp.Between):
            return f"{subject} {verb} from {self.value(node.args['low'])} to {self.value(node.args['high'])}"
        if isinstance(node, exp.Is):
            other = "missing" if isinstance(node.expression, exp.Null) else self.value(node.expression)
            return f"{subject} {verb} {other}"
        if isinstance(node, exp.In):
            if among := node.args.get("query") or node.args.get("unnest") or node.args.get("field"):
                return f"{subject} {verb} in {self.value(among)}"
            options = [self.value(one) for one in node.expressions]
            return f"{subject} {verb} {'one of ' if len(options) > 1 else ''}{listed(options, 'or')}"
        case = ", in capitals or not" if isinstance(node, exp.ILike) else ""
        return f"{subject} {self._pattern(node.expression, negated)}{case}"

    def _pattern(self, pattern: exp.Expr, negated: bool) -> str:
        said = self.value(pattern)
        simple = SIMPLE_PATTERN.fullmatch(pattern.name) if said == f'"{pattern.name}"' else None
        verbs = {("%", "%"): "contain{}", ("", "%"): "start{} with", ("%", ""): "end{} with", ("", ""): "read{}"}
        verb, text = (verbs[simple[1], simple[3]], f'"{simple[2]}"') if simple else ("fit{} the pattern", said)
        return f"does not {verb.format('')} {text}" if negated else f"{verb.format('s')} {text}"


def _branches(choice: exp.Expr) -> list[exp.Expr]:
    return [choice] if isinstance(choice, exp.If) else choice.args["ifs"]


def _subject(choice: exp.Expr) -> exp.Expr | None:
    """The `x` of `CASE x WHEN ...`."""
    return choice.this if isinstance(choice, exp.Case) else None


def _otherwise(choice: exp.Expr) -> exp.Expr | None:
    found = choice.args.get("false" if isinstance(choice, exp.If) else "default")
    return None if isinstance(found, exp.Null) else found


def _is_a_time(node: exp.Expr) -> bool:
    return bool(day_in(node) or node.find(exp.CurrentDate, exp.CurrentTimestamp, exp.Date))
