"""Reorders ranked tables by what dbt and the log say: which are in use, and which past queries like this one read."""

from collections import defaultdict

from text2sql.knowledge.log.facts import companions
from text2sql.knowledge.log.log import QueryLog
from text2sql.knowledge.schema.ranking import Ranked

STANDING = 3.0
PAST_QUERY = 2.0
QUERIES_CONSULTED = 5
LEADERS = 4


def with_guidance(ranked: list[Ranked], log: QueryLog | None, text: str) -> list[Ranked]:
    gains: defaultdict[str, float] = defaultdict(float)
    nearest = log.nearest(text, QUERIES_CONSULTED) if log else []
    for query, score in nearest:
        for table in query.tables:
            gains[table] = max(gains[table], PAST_QUERY * score / nearest[0][1])
    guided = [
        Ranked(one.family, one.score + STANDING * one.family.head.standing + gains[one.family.head.full_name])
        for one in ranked
    ]
    guided.sort(key=lambda one: -one.score)
    if log is None:
        return guided
    # A table by which the leaders are nearly always filtered comes right after them.
    needed = {name for one in guided[:LEADERS] for name in companions(log.summary, one.family.head.full_name)}
    return [*guided[:LEADERS], *sorted(guided[LEADERS:], key=lambda one: one.family.head.full_name not in needed)]
