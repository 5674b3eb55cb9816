"""A column whose name is a slip or an abbreviation away from a real one becomes that one.

Before: SELECT max(totl) FROM orders
After:  SELECT max(total) FROM orders
"""

from functools import partial

from text2sql.sql.bind import Source
from text2sql.sql.query import Faults, Query
from text2sql.sql.repairs.column_name import renamings
from text2sql.sql.spelling import similar


def misspelt_column(query: Query) -> Faults:
    for lost in query.lost:
        if not lost.is_stray:
            meant = similar(lost.node.name, (name for source in lost.sources for name in source.names or ()))
            yield renamings(query, lost, partial(_among, meant))


def _among(meant: list[str], source: Source) -> list[str]:
    return [name for name in source.names or () if name in meant]
