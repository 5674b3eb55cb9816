"""Limits on questions, tokens and cost. A question is let in while none is used up, so the last may go past one."""

import datetime as dt
import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from text2sql.config.accounts import Period
from text2sql.config.team import Limit
from text2sql.errors import LimitReached
from text2sql.language.english.common import counted

if TYPE_CHECKING:
    from text2sql.store.audit import AuditTrail

LENGTHS = {"minute": dt.timedelta(minutes=1), "hour": dt.timedelta(hours=1), "day": dt.timedelta(days=1)}


class Use(NamedTuple):
    """Of one limit, in its present period."""

    whose: str
    """`yours`, or a role."""
    limit: str
    """Such as "3 questions each day"."""
    most: float
    used: float
    until: dt.datetime


def uses(limits: Sequence[Limit], trail: "AuditTrail", now: dt.datetime) -> Iterator[Use]:
    for subject, allowance in limits:
        start, end = period_around(now, allowance.per)
        spent = trail.spent(subject, start.isoformat(timespec="microseconds"))
        amounts = (
            (allowance.questions, spent.questions, counted(allowance.questions or 0, "question")),
            (allowance.tokens, spent.tokens, counted(allowance.tokens or 0, "token")),
            (allowance.cost, spent.cost, f"${allowance.cost or 0:g}"),
        )
        whose = f"the role {subject.removeprefix('role:')}" if subject.startswith("role:") else "yours"
        for most, used, what in amounts:
            if most is not None:
                yield Use(whose, f"{what} each {allowance.per}", most, used, end)


def reached(limits: Sequence[Limit], trail: "AuditTrail", now: dt.datetime) -> LimitReached | None:
    """Of those that are used up, the one that lasts longest."""
    used_up = (one for one in uses(limits, trail, now) if one.used >= one.most)
    if not (use := max(used_up, key=lambda one: one.until, default=None)):
        return None
    message = f"A limit of {use.whose} is reached: {use.limit}. It begins again at {use.until:%Y-%m-%d %H:%M} UTC."
    return LimitReached(message, math.ceil((use.until - now).total_seconds()))


def period_around(now: dt.datetime, period: Period) -> tuple[dt.datetime, dt.datetime]:
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    if period == "month":
        first = midnight.replace(day=1)
        return first, (first + dt.timedelta(days=32)).replace(day=1)
    start = now - (now - midnight) % LENGTHS[period]
    return start, start + LENGTHS[period]
