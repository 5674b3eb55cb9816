"""A number that the question bounds from one side, and the query from the other or not at all.

For "Which orders are over 100?":

Before: SELECT id FROM orders WHERE total < 100
After:  SELECT id FROM orders WHERE total > 100
"""

from collections.abc import Iterator

from sqlglot import exp

from text2sql.language.english.definitions import COMPARISON
from text2sql.sql.clauses import COMPARISONS
from text2sql.sql.query import Finding, Query


def opposite_comparison(query: Query) -> Iterator[Finding]:
    for said in COMPARISON.finditer(query.asked.question):
        number = said["number"].replace(",", "")
        tests = [test for test in query.tree.find_all(*COMPARISONS) if test.expression.name == number]
        fitting = (exp.GT, exp.GTE) if said["above"] else (exp.LT, exp.LTE)
        is_negated = said["negated"] or query.tree.find(exp.Not, exp.Except)
        if tests and not is_negated and not any(isinstance(test, fitting) for test in tests):
            message = f'The question says "{said[0]}", and the query tests {query.show(tests[0])}.'
            yield Finding(rule="opposite_comparison", message=message)
