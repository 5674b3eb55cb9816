"""A query log as one caller may see it: read once and kept, searched by a question's words."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from text2sql.base.events import Listener, ignore
from text2sql.base.files import cache_dir, make_dir, stamp, write_text
from text2sql.errors import ConfigError
from text2sql.knowledge.log.statements import read_statements
from text2sql.knowledge.log.summary import Convention, LogSummary, PastQuery, summarize
from text2sql.language.words import search_terms
from text2sql.sql.catalog import Catalog
from text2sql.sql.describe import RESERVED, quote_table

FORMAT_VERSION = 1
MIN_SHARE_OF_BEST = 0.6

MayShow = Callable[[str], bool]
"""For a caller who sees only some rows: whether a query quotes none of the others."""


class QueryLog:
    def __init__(
        self, path: Path, catalog: Catalog, listener: Listener = ignore, may_show: MayShow | None = None
    ) -> None:
        """Only queries on this catalog's tables and columns count. Raises ConfigError."""
        self._may_show = may_show
        shape = [(table.full_name, [column.name for column in table.columns]) for table in catalog]
        place, version = _digest((path.resolve(), shape)), _digest(stamp(path))
        kept = cache_dir() / "logs" / f"{place}-{version}-v{FORMAT_VERSION}.json"
        try:
            self.summary = LogSummary.model_validate_json(kept.read_bytes())
        except (OSError, ValueError):
            self.summary = summarize(read_statements(path), catalog, listener)
            with suppress(OSError, ConfigError, ValueError):
                make_dir(kept.parent).chmod(0o700)
                for outdated in kept.parent.glob(f"{place}-*"):
                    outdated.unlink()
                write_text(kept, self.summary.model_dump_json())
        if may_show:
            shown = (one for one in self.summary.conventions if may_show(_as_query(one, catalog)))
            self.summary = self.summary.replace(conventions=tuple(shown))

    def shown(self, query: PastQuery) -> PastQuery:
        """Without its literals, if they may tell of rows that the caller cannot see."""
        return query if self._may_show is None or self._may_show(query.sql) else query.without_values()

    def nearest(self, text: str, limit: int, among: Collection[str] | None = None) -> list[tuple[PastQuery, float]]:
        """By shared words, a rare one counting for more, each with its score. `among` bounds their tables."""
        queries = self.summary.queries
        total: defaultdict[int, float] = defaultdict(float)
        for term in set(search_terms(text)) & self._postings.keys():
            rarity = math.log(1 + len(queries) / len(self._postings[term]))
            for position in self._postings[term]:
                total[position] += rarity
        found: list[tuple[PastQuery, float]] = []
        for position in sorted(total, key=lambda at: (-total[at], len(queries[at].sql), at)):
            query = queries[position]
            if len(found) == limit or (found and total[position] < MIN_SHARE_OF_BEST * found[0][1]):
                break
            if among is None or all(table in among for table in query.tables):
                found.append((query, total[position]))
        return found

    @cached_property
    def _postings(self) -> dict[str, list[int]]:
        postings = defaultdict(list)
        for position, query in enumerate(self.summary.queries):
            for term in set(search_terms(query.sql)) - RESERVED:
                if len(term) > 1 and not term.isdigit():
                    postings[term].append(position)
        return postings


def _as_query(convention: Convention, catalog: Catalog) -> str:
    tables = (quote_table(table, catalog.dialect) for table in map(catalog.table, convention.tables) if table)
    return f"SELECT {convention.sql} FROM {', '.join(tables)}"


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:16]
