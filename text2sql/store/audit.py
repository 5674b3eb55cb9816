"""The audit trail, which is also the count of what each user has asked and spent. Its table takes only new rows."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import sqlalchemy as sa

from text2sql.store.migrations import take_turn
from text2sql.store.records import as_listed, timestamp
from text2sql.store.tables import StoreDatabase
from text2sql.store.team import AuditRecord

PAGE = 2000
LONGEST_PERIOD = 32
"""In days."""


def _table(name: str, *more: str) -> sa.TableClause:
    return sa.table(name, *map(sa.column, ("id", "created", "who", "roles", *more)))


AUDIT = _table("text2sql_audit", "kind", "status", "tokens", "cost", "data")
ADMITTED = _table("text2sql_admitted")
"""Questions under a limit that have begun, and have no record yet."""
APPEND = AUDIT.insert()


class Spent(NamedTuple):
    questions: int
    tokens: int
    cost: float


class AuditTrail:
    """Each method raises StorageError."""

    def __init__(self, db: StoreDatabase) -> None:
        self._db = db

    def append(self, record: AuditRecord, was_admitted: bool = False) -> None:
        row = _who_and_when(record) | {"kind": record.kind, "status": record.status}
        row |= {"tokens": record.tokens, "cost": record.cost, "data": json.dumps(record.model_dump(mode="json"))}
        with self._db.transaction() as connection:
            connection.execute(APPEND, row)
            if was_admitted:
                is_stale = ADMITTED.c.created < timestamp(LONGEST_PERIOD)
                connection.execute(ADMITTED.delete().where((ADMITTED.c.id == record.id) | is_stale))

    def check(self) -> None:
        """That the store can be opened, since no question is answered without it."""
        with self._db.transaction():
            pass

    def lock(self) -> None:
        """Within a transaction: no other server counts or admits a question until it ends."""
        with self._db.transaction() as connection:
            take_turn(connection)

    def admit(self, record: AuditRecord) -> None:
        with self._db.transaction() as connection:
            connection.execute(ADMITTED.insert(), _who_and_when(record))

    def spent(self, subject: str, since: str) -> Spent:
        """By `user:NAME`, or by all holders of `role:NAME`. Questions under way count."""
        kind, _, name = subject.partition(":")

        def rows_of(table: sa.TableClause) -> list[Any]:
            is_own = (
                table.c.who == name if kind == "user" else table.c.roles.contains(as_listed([name]), autoescape=True)
            )
            return [is_own, table.c.created >= since]

        ended = sa.select(AUDIT.c.tokens, AUDIT.c.cost).where(*rows_of(AUDIT), AUDIT.c.kind == "question")
        both = ended.union_all(sa.select(sa.literal(0), sa.literal(0.0)).where(*rows_of(ADMITTED))).subquery()
        with self._db.transaction() as connection:
            sums = sa.select(sa.func.count(), sa.func.sum(both.c.tokens), sa.func.sum(both.c.cost))
            questions, tokens, cost = connection.execute(sums).one()
        return Spent(questions, int(tokens or 0), cost or 0.0)

    def records(self, since: str = "", until: str = "", user: str | None = None) -> Iterator[AuditRecord]:
        """The oldest first, read a page at a time."""
        select = sa.select(AUDIT.c.created, AUDIT.c.id, AUDIT.c.data).order_by(AUDIT.c.created, AUDIT.c.id).limit(PAGE)
        if until:
            select = select.where(AUDIT.c.created < until)
        if user is not None:
            select = select.where(AUDIT.c.who == user)
        after = AUDIT.c.created >= since
        while True:
            with self._db.transaction() as connection:
                rows = connection.execute(select.where(after)).all()
            yield from (AuditRecord.model_validate(json.loads(row.data)) for row in rows)
            if len(rows) < PAGE:
                return
            after = sa.tuple_(AUDIT.c.created, AUDIT.c.id) > (rows[-1].created, rows[-1].id)


def _who_and_when(record: AuditRecord) -> dict[str, Any]:
    return {"id": record.id, "created": record.time, "who": record.user, "roles": as_listed(record.roles)}
