"""`team token`, `usage` and `audit`, and `review list`, `show`, `approve` and `reject`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from text2sql.cli.options import AsFormat, ConfigFile, Db, Format, UserName
from text2sql.errors import ConfigError

if TYPE_CHECKING:
    from text2sql.store.team import AuditRecord
    from text2sql.team.review import Review

app = Typer(help="Make tokens, and read the audit trail.", no_args_is_help=True)
review = Typer(help="Decide on what the team has proposed.", no_args_is_help=True)

Since = Annotated[str | None, Option(metavar="DATE", help="The first day, in UTC.")]
Until = Annotated[str | None, Option(metavar="DATE", help="The day after the last.")]
Reason = Annotated[str, Option(metavar="TEXT", help="It is kept with the decision.")]


@app.command()
def token() -> None:
    """Make a token for a user, and the line for agent.yml that stands for it."""
    import secrets

    from text2sql.config.team import digest_of

    made = secrets.token_urlsafe(32)
    print(f'token: {made}\ntoken_sha256: "{digest_of(made)}"')


@app.command()
def usage(since: Since = None, until: Until = None, config: ConfigFile = None, output: AsFormat = Format.text) -> None:
    """Show what each user has asked and spent, and the questions that fail most."""
    from text2sql.cli.terminal import print_json, print_table, say
    from text2sql.db.result import short_text
    from text2sql.team.reports import COUNTS, usage_of

    report = usage_of(_records(config, since, until))
    if output is Format.json:
        print_json(report)
        return
    if not report["users"]:
        say("The audit trail has no record of that time.")
        return
    users = ([one["user"], *(f"{one[key]:,}" for key in COUNTS)] for one in report["users"])
    print_table(["User", *map(str.title, COUNTS)], users, right=range(1, len(COUNTS) + 1))
    if report["without_price"]:
        say(f"The cost leaves out {report['without_price']:,} runs whose model has no known price.", "yellow")
    if report["failing"]:
        keys = ("question", "db", "failed", "asked")
        rows = ([short_text(one[key], 80) for key in keys] for one in report["failing"])
        print_table(("Question", "Database", "Failed", "Asked"), rows)


@app.command()
def audit(
    file: Annotated[Path, Argument(help="CSV if it ends so, and else JSON Lines.")],
    since: Since = None,
    until: Until = None,
    user: Annotated[str | None, Option(help="Only this user's records.")] = None,
    config: ConfigFile = None,
) -> None:
    """Export the audit trail."""
    from text2sql.base.files import make_dir
    from text2sql.cli.terminal import say
    from text2sql.team.reports import export_audit

    export_audit(_records(config, since, until, user), make_dir(file.parent) / file.name)
    say(f"Wrote {file}.")


@review.command("list")
def list_proposals(
    db: Db = None, config: ConfigFile = None, user: UserName = None, output: AsFormat = Format.text
) -> None:
    """List the open proposals about a database."""
    from text2sql.cli.terminal import print_json, print_table, say
    from text2sql.db.result import short_text

    found = _review(db, config, user).listed()
    if output is Format.json:
        print_json({"proposals": [one.to_dict() for one in found]})
    elif found:
        rows = ((one.id, one.kind, one.by, short_text(one.task.question or one.sql, 80)) for one in found)
        print_table(("Proposal", "Kind", "By", "Question"), rows)
    else:
        say("No proposal is open.")


@review.command()
def show(
    id: str, db: Db = None, config: ConfigFile = None, user: UserName = None, output: AsFormat = Format.text
) -> None:
    """Show a proposal's question, query and rows."""
    from text2sql.cli.terminal import print_json, print_table, say
    from text2sql.db.result import short_text

    shown = _review(db, config, user).shown(id)
    if output is Format.json:
        print_json(shown)
        return
    say(f"{shown['question']}\n", "bold")
    for key in ("kind", "by", "status", "evidence", "comment", "note", "sql", "error"):
        if shown[key]:
            say(f"{key}: {shown[key]}")
    if shown["columns"]:
        print_table(shown["columns"], ([short_text(cell, 80) for cell in row] for row in shown["rows"]))


@review.command()
def approve(
    id: str,
    question: Annotated[str, Option(metavar="TEXT", help="In place of the proposal's.")] = "",
    sql: Annotated[str, Option(metavar="TEXT", help="In place of the proposal's.")] = "",
    note: Annotated[str, Option(metavar="TEXT", help="In place of the proposal's.")] = "",
    reason: Reason = "",
    db: Db = None,
    config: ConfigFile = None,
    user: UserName = None,
) -> None:
    """Approve a proposal, with any edits. It lands in the examples or the notes."""
    from text2sql.cli.terminal import say

    _review(db, config, user).approve(id, question, sql, note, reason)
    say("Approved.")


@review.command()
def reject(id: str, reason: Reason = "", db: Db = None, config: ConfigFile = None, user: UserName = None) -> None:
    """Reject a proposal."""
    from text2sql.cli.terminal import say

    _review(db, config, user).reject(id, reason)
    say("Rejected.")


def _records(
    config: Path | None, since: str | None, until: str | None, user: str | None = None
) -> Iterator[AuditRecord]:
    from text2sql.config.file import find_config
    from text2sql.run.request import read_day
    from text2sql.store.runs import open_store
    from text2sql.team.reports import start_of

    return open_store(find_config(config)).audit.records(start_of(read_day(since)), start_of(read_day(until)), user)


def _review(db: str | None, config: Path | None, user: str | None) -> Review:
    from text2sql import Text2SQL

    if found := Text2SQL(db, config=config, user=user).resources.review:
        return found
    raise ConfigError("agent.yml has no accounts, so nothing waits for review. See `service.users`.")
