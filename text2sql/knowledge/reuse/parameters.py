"""The parameters of an example: the parts of its question that literals of its query stand for.

Question: Top 5 products in Lyon last month
Query:    ... WHERE city = 'Lyon' AND day >= '2025-05-01' AND day < '2025-06-01' ... LIMIT 5
Wording:  Top <number> products in <value> <period>
"""

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlglot import exp

from text2sql.dates.calendar import Calendar, DateRange
from text2sql.dates.reader import read_dates
from text2sql.knowledge.examples import Example, columns_digest
from text2sql.knowledge.reuse.bounds import Bound, bounds_of, may_be_anothers
from text2sql.knowledge.reuse.periods import CLOCK, YEAR, may_be_a_time, spellings
from text2sql.language.english.dates import BEFORE_A_PHRASE
from text2sql.language.english.numbers import CARDINALS
from text2sql.language.words import UNSPACED, terms, words
from text2sql.sql.bind import Binding, bind
from text2sql.sql.catalog import Catalog, Column, Table
from text2sql.sql.clauses import COMPARISONS, other_side
from text2sql.sql.parse import one_line
from text2sql.sql.patch import patched

LETTER = rf"[^\W{UNSPACED}]"
NUMBER = re.compile(rf"(?<!{LETTER})(?<![.,/:-])\d+(?![.,/:-]\d)(?!{LETTER})")
HARMLESS_NUMBERS = (0, 1, 100, 1000, 10**6)
FAR_DAYS = (dt.date(2031, 2, 11), dt.date(2033, 9, 22))


@dataclass(frozen=True)
class Parameter:
    start: int
    end: int
    """Its place in the question."""
    literals: tuple[exp.Literal, ...]
    column: tuple[Table, Column] | None = None
    """Of a stored value."""
    period: DateRange | None = None
    bounds: tuple[Bound, ...] = ()


@dataclass
class Template:
    example: Example
    text: str
    binding: Binding
    parameters: list[Parameter] = field(default_factory=list)
    periods: list[DateRange] = field(default_factory=list)
    """All that the question names."""
    is_dated: bool = False
    """The query holds a time that the question does not explain, so it may be right on one day alone."""
    lacks_period: bool = False
    """The question has a relative period, which the query neither states nor works out from the clock."""

    accounted: list[exp.Literal] = field(default_factory=list)
    """Literals that are no parameters, and that have been brought up to date."""

    @property
    def reads_clock(self) -> bool:
        return bool(CLOCK.search(self.example.sql))

    @property
    def fixed_text(self) -> str:
        return _blanked(self.text, self.parameters)

    def other_literals(self) -> Iterator[exp.Literal]:
        taken = {id(literal) for parameter in self.parameters for literal in parameter.literals}
        taken |= set(map(id, self.accounted))
        return (literal for literal in self.binding.tree.find_all(exp.Literal) if id(literal) not in taken)

    def written(self, before: exp.Expr) -> str | None:
        """The example's query, with the changes made to the tree since it was `before`."""
        has_comments = any(node.comments for node in before.walk())  # They may name what was replaced.
        sql = one_line(self.example.sql) if has_comments else self.example.sql
        return patched(sql, before, self.binding.tree, self.binding.catalog.dialect)

    def has_unexplained_number(self) -> bool:
        """Such as the 30 of `sum(total) / 30`, which may follow from a parameter."""
        said = {float(one) for one in NUMBER.findall(self.fixed_text)}
        said |= {CARDINALS[word] for word in words(self.fixed_text) if word in CARDINALS}
        lengths = {(one.end - one.start).days for one in self.periods if one.start and one.end} - {1}
        for literal in self.other_literals():
            if literal.is_number and not is_filter_or_layout(literal):
                number = float(literal.name)
                if number in lengths or not (number in said or number in HARMLESS_NUMBERS):
                    return True
        return False


def is_filter_or_layout(literal: exp.Literal) -> bool:
    """As the numbers of `total > 30` and of `round(total, 2)` are."""
    parent = literal.parent
    is_layout = isinstance(parent, exp.Round | exp.Group | exp.Ordered | exp.DataTypeParam | exp.Substring)
    return is_layout or (isinstance(parent, (*COMPARISONS, exp.In)) and isinstance(parent.this, exp.Column))


def wording(question: str) -> str:
    return " ".join(question.split()).rstrip("?.!？。 ")


def template_of(example: Example, catalog: Catalog, calendar: Calendar, today: dt.date) -> Template | None:
    """None if the tables that its query reads have changed."""
    binding = bind(example.sql, catalog)
    if not binding or binding.unknown_tables or binding.unknown_columns:
        return None
    if example.columns not in ("", columns_digest(example.sql, catalog)):
        return None
    template = Template(example, wording(example.question), binding)
    template.parameters += _values(template)
    without_values = template.fixed_text
    _add_periods(template, calendar, example.verified_on or today)
    template.parameters += _numbers(template)
    template.parameters.sort(key=lambda parameter: parameter.start)

    fixed = f"{without_values} {example.evidence}"
    first, second = (read_dates(fixed, day, calendar).ranges for day in FAR_DAYS)
    stated = {one.period.text for one in template.parameters if one.period}
    template.lacks_period = not template.reads_clock and any(
        one not in second and one.text not in stated for one in first
    )
    explained = {text for one in first if one in second and one.text not in stated for text in spellings(one)}
    template.is_dated = holds_a_time(template, explained)
    return template


def holds_a_time(template: Template, explained: set[str]) -> bool:
    said = f" {' '.join(words(f'{template.fixed_text} {template.example.evidence}'))} "
    for literal in template.other_literals():
        is_said = f" {' '.join(words(literal.name))} " in said or literal.name[:10].rstrip("-%") in explained
        if not is_said and may_be_a_time(literal, template.example.verified_on):
            return True
    names = [source.table.name for source in template.binding.sources if source.table]
    names += [one.column.name for one in template.binding.references if one.column]
    return any(f" {year} " not in said for name in names for year in YEAR.findall(name))  # As in `sales_2025`.


def _values(template: Template) -> list[Parameter]:
    """Each text that the question has once, and that the query only compares with one column."""
    binding = template.binding
    strings = [literal for literal in binding.tree.find_all(exp.Literal) if literal.is_string and words(literal.name)]
    names = {term for one in binding.references if one.column for term in terms(one.column.name)}
    names |= {term for source in binding.sources if source.table for term in terms(source.table.name)}
    found: list[Parameter] = []
    for text in sorted({literal.name for literal in strings}, key=lambda text: (-len(text), text)):
        uses = tuple(literal for literal in strings if text.casefold() in literal.name.casefold())
        columns = {_column_of(literal, binding) if literal.name == text else None for literal in uses}
        places = _places(re.escape(text), _blanked(template.text, found))
        is_in_a_name = names.issuperset(terms(text))  # As "shipped" is in `shipped_at`.
        if (
            len(places) == len(columns) == 1
            and None not in columns
            and not is_in_a_name
            and re.search(r"[^\W\d]", text)
        ):
            found.append(Parameter(*places[0], uses, columns.pop()))
    return [parameter for parameter in found if not _has_unsaid_sibling(parameter, found, strings, binding)]


def _has_unsaid_sibling(
    parameter: Parameter, found: list[Parameter], strings: list[exp.Literal], binding: Binding
) -> bool:
    """In `status IN ('shipped', 'delivered')` for "shipped orders", the second value depends on the first."""
    taken = {id(literal) for one in found for literal in one.literals}
    choices = [choice for literal in parameter.literals if (choice := literal.find_ancestor(exp.Or))]
    others = [literal for choice in choices for literal in choice.find_all(exp.Literal)]
    others += [literal for literal in strings if _column_of(literal, binding) == parameter.column]
    return any(id(literal) not in taken for literal in others) or _has_unsaid_scope(parameter, taken, strings, binding)


def _has_unsaid_scope(parameter: Parameter, taken: set[int], strings: list[exp.Literal], binding: Binding) -> bool:
    """Lyon's share of `country = 'FR'` is not Berlin's. Beside the value, such a filter would find nothing."""
    conditions = (literal.find_ancestor(exp.Where, exp.If) for literal in parameter.literals)
    beside = {literal.name for condition in conditions if condition for literal in condition.find_all(exp.Literal)}
    chosen = (one for one in strings if _column_of(one, binding) and not isinstance(one.parent, exp.NEQ))
    return any(id(literal) not in taken and literal.name not in beside for literal in chosen)


def _column_of(literal: exp.Literal, binding: Binding) -> tuple[Table, Column] | None:
    test = literal.parent
    if not isinstance(test, exp.EQ | exp.NEQ | exp.In):
        return None
    found = next((one for one in binding.references if one.node is test.this), None)
    return (found.table, found.column) if found and found.table and found.column else None


def _add_periods(template: Template, calendar: Calendar, day: dt.date) -> None:
    text = template.fixed_text
    template.periods = read_dates(text, day, calendar).ranges
    stated = [(period, bounds_of(period, template.binding.tree)) for period in template.periods]
    claimed = [id(bound.literal) for _, bounds in stated for bound in bounds]
    unstated = [period for period, bounds in stated if not bounds]
    for period, bounds in stated:
        places = _places(BEFORE_A_PHRASE.removeprefix(" ?") + re.escape(period.text), text)
        if bounds and len(places) == 1 and len(set(claimed)) == len(claimed) and not may_be_anothers(bounds, unstated):
            literals = tuple(bound.literal for bound in bounds)
            template.parameters.append(Parameter(*places[0], literals, period=period, bounds=tuple(bounds)))


def _numbers(template: Template) -> Iterator[Parameter]:
    """Each that the question has once, and the query once: as its limit, or in a comparison."""
    text = template.fixed_text
    for period in template.periods:
        text = text.replace(period.text, "\0" * len(period.text))
    said = list(NUMBER.finditer(text))
    for found in said:
        number = int(found[0])
        uses = [one for one in template.other_literals() if one.is_number and float(one.name) == number]
        if number > 1 and len(uses) == 1 and sum(int(other[0]) == number for other in said) == 1:
            siblings = [one for one in template.other_literals() if other_side(one) == (other_side(uses[0]) or 0)]
            has_unsaid_bound = any(one.name not in [other[0] for other in said] for one in siblings)  # As a band's end.
            may_be_a_code = isinstance(uses[0].parent, exp.EQ | exp.NEQ) and number < 10
            if isinstance(uses[0].parent, (*COMPARISONS, exp.Limit)) and not (may_be_a_code or has_unsaid_bound):
                yield Parameter(*found.span(), tuple(uses))


def _places(pattern: str, text: str) -> list[tuple[int, int]]:
    whole = rf"(?:(?<!{LETTER})|(?!{LETTER}))(?i:{pattern})(?:(?!{LETTER})|(?<!{LETTER}))"
    return [found.span() for found in re.finditer(whole, text)]


def _blanked(text: str, parameters: list[Parameter]) -> str:
    for parameter in parameters:
        text = text[: parameter.start] + "\0" * (parameter.end - parameter.start) + text[parameter.end :]
    return text
