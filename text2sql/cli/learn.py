"""`learn`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from text2sql.cli.options import AsFormat, BaseUrl, ConfigFile, Db, Dbt, Format, QueryLog, UserName

if TYPE_CHECKING:
    from text2sql.source.learning import Learnt

NOTABLE = re.compile(
    r"duplicates|a history|a snapshot|soft-deleted|stale|dates end|spellings|placeholder|multiplies|epoch"
)
MAX_LINES = 25


def learn(
    db: Db = None,
    config: ConfigFile = None,
    dbt: Dbt = None,
    query_log: QueryLog = None,
    from_history: Annotated[bool, Option("--from-history", help="Take the log from the engine's own history.")] = False,
    model: Annotated[str | None, Option(help="A model that drafts descriptions. Without it, none is called.")] = None,
    base_url: BaseUrl = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="For the draft. By default NAME.draft.yml.")] = None,
    user: UserName = None,
    output: AsFormat = Format.text,
) -> None:
    """Profile the data, read the dbt project and the query log, and draft notes."""
    from text2sql import Text2SQL
    from text2sql.awel.threads import run_sync
    from text2sql.base.files import make_dir, write_text
    from text2sql.cli.terminal import live_status, print_json, say
    from text2sql.knowledge.drafts import draft_notes
    from text2sql.source.describing import draft_descriptions

    agent = Text2SQL(db, model, config=config, base_url=base_url, dbt=dbt, query_log=query_log, user=user)
    path = out or Path(re.sub(r"\W+", "_", agent.name) + ".draft.yml")
    plans = agent.resources.plans
    drafter = plans.models.get(plans.scope.model_of(""), plans.scope) if model else None
    with live_status() as listener:
        learnt = agent.learn(from_history=from_history, listener=listener)
        descriptions: dict[str, str] = {}
        if is_new := not path.exists():
            if drafter:
                descriptions, warnings = run_sync(draft_descriptions(agent.view, learnt.tables, drafter, listener))
                learnt.warnings.extend(warnings)
            make_dir(path.parent)
            write_text(path, draft_notes(agent.view.catalog.with_tables(learnt.tables), descriptions))
    if output is Format.json:
        print_json(learnt.to_dict() | {"draft": str(path) if is_new else None})
        return
    _show(learnt)
    if is_new:
        say(f"\nWrote {path}. It changes nothing yet. Copy from it into your notes, or name it under `notes:`.")
    else:
        say(f"\n{path} was left as it is. For a new draft, delete it or name another file with --out.")


def _show(learnt: Learnt) -> None:
    from text2sql.cli.terminal import say
    from text2sql.language.english.common import counted

    facts = learnt.to_dict()["facts"]
    say(f"{counted(len(learnt.tables), 'table')}, of which {learnt.read:,} were read now, in {learnt.seconds:g} s.")
    if learnt.log is not None:
        say(f"The log's statements: {', '.join(f'{count:,} {kind}' for kind, count in learnt.log.items()) or 'none'}.")
    for source, title in (("profile", "In the data"), ("dbt", "In the dbt project"), ("log", "In the log")):
        own = [one for one in facts if one["source"] == source and (source != "profile" or NOTABLE.search(one["text"]))]
        if own:
            say(f"\n{title}", "bold")
        for one in own[:MAX_LINES]:
            say(f"{one['about']}: {one['text'][:200]}")
        if len(own) > MAX_LINES:
            say(f"And {len(own) - MAX_LINES:,} more, which the draft has.", "dim")
    if learnt.unread:
        say(f"Warning: {counted(len(learnt.unread), 'table')} not read: {', '.join(learnt.unread[:10])}", "yellow")
    for warning in learnt.warnings:
        say(f"Warning: {warning}", "yellow")
