"""Limits on questions, tokens and cost. A question is let in while none is used up, so the last may go past one."""

import datetime as dt
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from text2sql.config.accounts import Period
from text2sql.config.team import Limit
from text2sql.errors import LimitReached
from text2sql.language.english.common import counted

if TYPE_CHECKING:
    from text2sql.store.audit import AuditTrail

LENGTHS = {"minute": dt.timedelta(minutes=1), "hour": dt.timedelta(hours=1), "day": dt.timedelta(days=1)}


def reached(limits: Sequence[Limit], trail: "AuditTrail", now: dt.datetime) -> LimitReached | None:
    """Of those that are used up, the one that lasts longest."""
    found = []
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
            if most is not None and used >= most:
                message = f"A limit of {whose} is reached: {what} each {allowance.per}."
                message += f" It begins again at {end:%Y-%m-%d %H:%M} UTC."
                found.append(LimitReached(message, math.ceil((end - now).total_seconds())))
    return max(found, key=lambda one: one.seconds_to_wait, default=None)


def period_around(now: dt.datetime, period: Period) -> tuple[dt.datetime, dt.datetime]:
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    if period == "month":
        first = midnight.replace(day=1)
        return first, (first + dt.timedelta(days=32)).replace(day=1)
    start = now - (now - midnight) % LENGTHS[period]
    return start, start + LENGTHS[period]
