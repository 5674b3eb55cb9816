"""A count of rows, where the question asks for things that a join repeats.

For "How many customers have ordered?":

Before: SELECT count(*) FROM customers AS c JOIN orders AS o ON o.customer_id = c.id
After:  SELECT count(DISTINCT c.id) FROM customers AS c JOIN orders AS o ON o.customer_id = c.id
"""

from collections.abc import Iterator

from sqlglot import exp

from text2sql.language.words import terms
from text2sql.sql.clauses import aggregates, groups
from text2sql.sql.findings.fan_out import repeats
from text2sql.sql.query import Finding, Query


def repeated_count(query: Query) -> Iterator[Finding]:
    asked = terms(query.asked.question)
    for select, sources in query.selects:
        counts = [one for one in aggregates(select) if isinstance(one, exp.Count) and isinstance(one.this, exp.Star)]
        if not counts or len(sources) < 2 or groups(select):
            continue
        nouns = {source: terms(source.table.name)[-1:] for source in sources if source.table}
        named = {source: asked.index(noun[0]) for source, noun in nouns.items() if noun and noun[0] in asked}
        first = min(named, key=named.__getitem__, default=None)
        if first and first.table and repeats(query, select, [first]):
            message = f"{query.show(counts[0])} counts the joined rows, in which a row of {first.table.name} repeats."
            yield Finding(rule="repeated_count", message=message)
