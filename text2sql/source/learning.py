"""All that `learn` reads about a source, so that a question need read nothing but its own answer."""

import json
import math
import time
from dataclasses import dataclass
from typing import Any

from text2sql.base.events import Event, Listener
from text2sql.base.files import make_dir, write_text
from text2sql.errors import ConfigError
from text2sql.knowledge.inferred import with_inferred_keys
from text2sql.knowledge.profile.profile import Profile
from text2sql.knowledge.profile.showing import with_facts
from text2sql.source.view import View
from text2sql.sql.catalog import Table
from text2sql.sql.functions import IN_PROCESS

FORMAT_VERSION = 1
SECONDS_FOR_TABLES = 600.0
SECONDS_FOR_JOINS = 120.0
SECONDS_A_QUERY = 10.0
TABLES_AT_ONCE = 3
MOST_TABLES_UNINDEXED = 99


@dataclass(frozen=True)
class Learnt:
    tables: list[Table]
    """With all their facts."""
    read: int
    """How many were new or had changed."""
    unread: list[str]
    """Those that could not be read, or that there was no time for."""
    log: dict[str, int] | None
    """What became of the log's statements."""
    warnings: list[str]
    seconds: float

    def to_dict(self) -> dict[str, Any]:
        facts = [
            {"source": fact.source, "about": about, "text": fact.text}
            for table in self.tables
            for about, own in [
                (table.full_name, table.facts),
                *((f"{table.full_name}.{c.name}", c.facts) for c in table.columns),
            ]
            for fact in own
        ]
        return {"format_version": FORMAT_VERSION, **vars(self), "tables": len(self.tables), "facts": facts}


def learn(view: View, from_history: bool, listener: Listener) -> Learnt:
    started = time.monotonic()
    if from_history:
        _save_history(view)
    catalog, profile = view.read_catalog(listener), Profile.of(view)
    profile.mark_learnt()
    used_first = sorted(catalog, key=lambda table: -table.standing)
    at_once = TABLES_AT_ONCE if view.dialect not in IN_PROCESS else 1
    read = profile.read_tables(view, used_first, SECONDS_FOR_TABLES, SECONDS_A_QUERY, listener, at_once)
    listener(Event("progress", "Testing the joins"))
    with view.kept_open():
        tables = with_facts(view, with_inferred_keys(list(catalog), view, SECONDS_FOR_JOINS), SECONDS_FOR_JOINS)
    warnings = list(catalog.warnings)
    if len(catalog) > MOST_TABLES_UNINDEXED:
        from text2sql.knowledge.schema.index import build_index

        warnings += build_index(catalog, view, listener, math.inf).warnings
    return Learnt(
        tables=[view.for_prompt(table) for table in tables],
        read=read,
        unread=[table.full_name for table in catalog if profile.table(table) is None],
        log=view.query_log.summary.counts if view.query_log else None,
        warnings=warnings,
        seconds=round(time.monotonic() - started, 1),
    )


def _save_history(view: View) -> None:
    source = view.source
    if source.options.query_log:
        raise ConfigError("This source has a query log in a file already. Use either that or the engine's history.")
    lines = [json.dumps({"query": sql}) + "\n" for sql in sorted(source.database.history())]
    make_dir(source.history_path.parent).chmod(0o700)
    write_text(source.history_path, "".join(lines))
