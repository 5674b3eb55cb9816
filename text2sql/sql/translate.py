"""A query in some other engine's dialect, as ours.

A query does not say which engine it was written for, its home, and the same text can mean several things: `7 / 2` is
3 on PostgreSQL and 3.5 on MySQL. So it is translated once for each engine that has all its constructs. A query that
mixes dialects is translated for every engine. If one of these translations is not known, there is none.
"""

import re
from collections import Counter
from typing import NamedTuple

from sqlglot import exp
from sqlglot.errors import SqlglotError

from text2sql.errors import QueryError
from text2sql.sql.catalog import Catalog
from text2sql.sql.dialects.engines import ENGINES, TARGETS, Untranslatable
from text2sql.sql.dialects.functions import FUNCTIONS
from text2sql.sql.dialects.neutral import read, show, tokenize
from text2sql.sql.dialects.respell import respell
from text2sql.sql.dialects.syntax import RULES
from text2sql.sql.dialects.writer import Writer
from text2sql.sql.patch import patched

CLAUSES = ("from", "join", "where", "group by", "having", "order by", "limit")


class Translation(NamedTuple):
    sql: str
    rivals: frozenset[str]
    """What else the query may mean. `sql` holds only if each of these gives the same rows."""


def translate(sql: str, catalog: Catalog) -> Translation | None:
    # A backslash escapes on some engines alone, in strings and in patterns.
    if catalog.dialect not in TARGETS or "\\" in sql:
        return None
    try:
        return _translate(sql, catalog)
    except (Untranslatable, QueryError, SqlglotError, RecursionError):
        return None


def _translate(sql: str, catalog: Catalog) -> Translation | None:
    respelt = respell(sql, catalog)
    tree = read(respelt.sql, FUNCTIONS)
    printed = show(tree)
    written = printed if _is_reordered(respelt.sql, printed) else respelt.sql
    writers = [Writer(tree, home, catalog, RULES) for home in ENGINES]
    texts = {writer: writer.write() for writer in writers}
    homes = [writer for writer in writers if writer.is_at_home and writer.home.name in respelt.homes] or writers
    if written != respelt.sql:  # No engine takes clauses out of order, so that fault points to no other home.
        homes = [writer for writer in homes if writer.home == writer.target] or homes
    if not all(writer.is_translated for writer in homes):
        return None
    readings = {texts[writer] for writer in homes}
    controls = {Writer(tree, writer.home.name, catalog, RULES, is_control=True).write() for writer in homes}
    shortest = min(sorted(readings), key=len)
    # Both trees are printed already, since the target's printer would change them.
    mended = patched(written, exp.Var(this=printed), exp.Var(this=shortest), catalog.dialect)
    return Translation(mended, frozenset((readings | controls) - {shortest})) if mended else None


def _is_reordered(sql: str, printed: str) -> bool:
    """Whether the printed query has its clauses in another order, and has lost nothing."""
    old, new = (
        [re.sub(r"\s+", " ", token.text.lower()).replace("!=", "<>") for token in tokenize(text)]
        for text in (sql, printed)
    )
    old_order, new_order = ([word for word in words if word in CLAUSES] for words in (old, new))
    return old_order != new_order and not Counter(old) - Counter(new)
