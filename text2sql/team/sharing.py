"""Whose a run is, and what another reader gets of it: never its rows, but its query or its question once more."""

from collections.abc import Iterable

from text2sql.answer.answer import Answer
from text2sql.config.team import Member, Team
from text2sql.errors import AccessDenied, ConfigError, suggest
from text2sql.run.conversation import Turn, standing_alone
from text2sql.run.request import RunRequest, Task
from text2sql.source.view import View
from text2sql.store.records import SavedRun

EVERYONE = "*"
MOST_READERS = 200


def names_of(member: Member | None) -> list[str]:
    """Those under which something can be shared with them."""
    return [EVERYONE, member.user.name, *(f"role:{name}" for name in member.roles)] if member else [EVERYONE]


def readers_from(names: Iterable[str], team: Team) -> tuple[str, ...]:
    """Raises ConfigError. Someone who signs in elsewhere need not be listed, so then any name is taken."""
    readers = tuple(dict.fromkeys(name.strip() for name in names if name.strip()))
    known = [EVERYONE, *team.users, *(f"role:{name}" for name in team.roles)]
    if len(readers) > MOST_READERS:
        raise ConfigError(f"Share with at most {MOST_READERS} names, or with a role.")
    for name in readers:
        may_be_unlisted = (team.oidc or team.host_app) and not name.startswith("role:") and name.isprintable()
        if name not in known and not may_be_unlisted:
            raise ConfigError(f"There is no user or role '{name[:80]}'. {suggest(name[:80], known)}")
    return readers


def owns(member: Member | None, owner: str) -> bool:
    """Without accounts there is no member, and everything is the caller's."""
    return member is None or member.is_admin or member.user.name == owner


def may_open(member: Member | None, owner: str, shared_with: Iterable[str]) -> bool:
    return member is None or owns(member, owner) or not set(names_of(member)).isdisjoint(shared_with)


def may_see_as_saved(member: Member | None, saved: SavedRun, view: View) -> bool:
    """Its owner may, unless their rights have changed since. An admin may, unless it reads another's upload."""
    if member and saved.uploads and saved.owner not in ("", member.user.name):
        return False
    return member is None or member.is_admin or (owns(member, saved.owner) and saved.scope == view.scope)


def as_typed(answer: Answer) -> str:
    """Its question in the user's own words, with those that it follows."""
    return standing_alone(answer.question, "", [Turn(question=turn.question) for turn in answer.history])


def request_again(answer: Answer, view: View) -> RunRequest:
    """Its query, if the reader may be shown that. Otherwise its question. Raises AccessDenied."""
    typed = as_typed(answer)
    said = f"{typed} {answer.evidence}" if answer.question else answer.sql or ""
    # A model restates "their orders" with the name that it saw in the owner's rows.
    may_restate = answer.restated and not view.quotes_others(answer.restated, said)
    task = Task(
        question=answer.restated if may_restate else typed if answer.question else "",
        asked=answer.question if may_restate else "",
        evidence=answer.evidence,
        today=answer.today or view.calendar.today(),
    )
    sql = answer.sql if answer.status == "answered" and answer.is_one_query else None
    if sql and view.may_share(sql, said):
        return RunRequest(task=task, sql=sql)
    if not task.question:
        raise AccessDenied("This query reads data that you may not see.")
    return RunRequest(task=task)
