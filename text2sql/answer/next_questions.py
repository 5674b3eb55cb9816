"""Follow-ups that suit an answer's query. They are only offered, and the model answers them."""

from sqlglot import exp

from text2sql.answer.answer import Answer, result_of
from text2sql.answer.shape import Shape
from text2sql.language.english.names import KIND, PERIODS
from text2sql.language.words import spoken, terms
from text2sql.sql.bind import bind
from text2sql.sql.catalog import Catalog

MOST = 3
TOP = 5


def next_questions(answer: Answer, catalog: Catalog) -> list[str]:
    binding = bind(answer.sql, catalog) if answer.sql and answer.is_one_query and answer.rows else None
    if binding is None or not answer.question:
        return []
    shape, rows = Shape.of(result_of(answer), answer.sql or ""), len(answer.rows)
    columns = [column for source in binding.sources if source.table for column in source.table.columns]
    used = {word for name in answer.columns for word in terms(name)}
    used |= {one.node.name.lower() for one in binding.references if one.node.find_ancestor(exp.EQ, exp.Group)}
    kinds = [
        one.name
        for one in columns
        if one.is_text and KIND.search(one.name) and used.isdisjoint([one.name.lower(), *terms(one.name)[-1:]])
    ]
    adds_up = bool(binding.tree.find(exp.AggFunc) and shape.measures)
    is_by_period = bool(shape.times or any(PERIODS.intersection(terms(answer.columns[at])) for at in shape.labels))
    found = []
    if adds_up and rows > 2 * TOP and not is_by_period:
        found.append(f"Only the top {TOP}")
    if adds_up and kinds:
        found.append(f"By {spoken(kinds[0])}" if rows == 1 else f"By {spoken(kinds[0])} instead")
    if adds_up and not is_by_period and any(one.is_date for one in columns):
        found.append("How did that change month by month?")
    if adds_up and len(answer.dates) == 1:
        found.append("And in the period before?")
    if adds_up and shape.times and rows > 1 and not shape.levels:
        found.append("Why did it change in the last period?")
    if not adds_up and rows > 1:
        found += ["How many are there?", *(f"How many for each {spoken(kind)}?" for kind in kinds[:1])]
    return found[:MOST]
