"""Applies the repair rules until none has anything left to do."""

from dataclasses import dataclass, field, replace

from text2sql.base.frozen import Frozen
from text2sql.errors import QueryError
from text2sql.sql.bind import bind
from text2sql.sql.probe import Probe
from text2sql.sql.query import Finding, Query, Reading
from text2sql.sql.render import render
from text2sql.sql.rules import TREE_REPAIRS, Rules, load_rules, report_failure

MAX_STEPS = 60
"""For a query and all its readings together."""
MAX_READINGS = 4
MAX_LENGTH = 50_000
ROWS_COMPARED = 200


class Repair(Frozen):
    rule: str
    message: str
    before: str
    after: str


@dataclass(frozen=True)
class Mended:
    sql: str
    repairs: tuple[Repair, ...] = ()
    readings: tuple["Mended", ...] = ()
    """Where a fault can be mended in several ways that give different results."""
    doubt: Finding | None = None
    query: Query | None = field(default=None, compare=False)
    """`sql` as read, if it parses."""

    def then(self, rule: str, message: str, sql: str) -> "Mended":
        return Mended(sql, (*self.repairs, Repair(rule=rule, message=message, before=self.sql, after=sql)))


def mend(sql: str, probe: Probe, rules: Rules | None = None) -> Mended:
    """A statement that the guard refuses is left alone, and a query that compiles never ends as one that does not."""
    if len(sql) > MAX_LENGTH:
        return Mended(sql)
    mender = _Mender(probe, rules or load_rules())
    try:
        rejected = probe.rejection(sql)
        mended = mender.finish(Mended(sql))
        return mended if not probe.rejection(mended.sql) or rejected else unmended(sql, probe)
    except Exception:  # A query that defeats a rule must still be run, or refused, as it is.
        return Mended(sql)


def unmended(sql: str, probe: Probe) -> Mended:
    """For a query that is to be checked as it stands."""
    try:
        return Mended(sql, query=_read(sql, probe) if len(sql) <= MAX_LENGTH else None)
    except QueryError:
        return Mended(sql)


class _Mender:
    def __init__(self, probe: Probe, rules: Rules) -> None:
        self._probe = probe
        self._rules = rules
        self._steps = 0
        self._broken: set[str] = set()

    def finish(self, mended: Mended) -> Mended:
        while self._steps < MAX_STEPS:
            self._steps += 1
            query = _read(mended.sql, self._probe)
            after = self._mend_text(mended) or (query and self._mend_tree(mended, query))
            if not after or after.readings:
                return replace(after or mended, query=query)
            if any(after.sql == repair.before for repair in after.repairs):
                break
            mended = after
        return unmended(mended.repairs[0].before if mended.repairs else mended.sql, self._probe)  # It does not settle.

    def _mend_text(self, mended: Mended) -> Mended | None:
        if not (error := self._probe.rejection(mended.sql)):
            return None
        for rule, repair in self._rules.text_repairs.items():
            for message, sql in repair(mended.sql, error, self._probe):
                if sql != mended.sql:
                    return mended.then(rule, message, sql)
        return None

    def _mend_tree(self, mended: Mended, query: Query) -> Mended | None:
        """A fault with one reading comes first, since mending it may settle the others."""
        undecided = []
        for rule, repair in self._rules.repairs.items():
            for position, readings in enumerate(() if rule in self._broken else repair(query)):
                if len(readings) == 1:
                    return self._apply(mended, query, rule, readings[0])
                if 1 < len(readings) <= MAX_READINGS:
                    undecided.append((rule, position, len(readings)))
        return self._choose(mended, *undecided[0]) if undecided else None

    def _apply(self, mended: Mended, query: Query, rule: str, reading: Reading) -> Mended:
        """If a user's rule fails or changes nothing, the query stays as it was and the other rules go on."""
        try:
            before = None if rule in TREE_REPAIRS else query.tree.copy()
            reading.apply()
            if query.tree == before:
                raise ValueError("its reading did not change the query")
        except Exception as error:
            if rule in TREE_REPAIRS:
                raise
            report_failure(rule, error)
            self._broken.add(rule)
            return mended
        return mended.then(rule, reading.message, render(query.tree, query.dialect, pretty="\n" in query.sql.strip()))

    def _choose(self, mended: Mended, rule: str, position: int, count: int) -> Mended | None:
        ends: list[Mended] = []
        for choice in range(count):
            query = _read(mended.sql, self._probe)
            faults = list(self._rules.repairs[rule](query)) if query else []
            if not query or len(faults) <= position or len(faults[position]) != count or self._steps >= MAX_STEPS:
                return None
            end = self.finish(self._apply(mended, query, rule, faults[position][choice]))
            ends += [one for one in end.readings or [end] if not self._probe.rejection(one.sql)]
        results = [self._probe.rows(end.sql, ROWS_COMPARED) for end in ends]
        is_whole = bool(results and results[0] and len(results[0]) < ROWS_COMPARED)
        if len({end.sql for end in ends}) == 1 or (is_whole and all(rows == results[0] for rows in results)):
            return ends[0]
        if not ends:
            return None
        ways = dict.fromkeys(end.repairs[len(mended.repairs)].message for end in ends)
        message = f"The query can be read in several ways, so none was chosen. {' Or: '.join(ways)}"
        return replace(mended, readings=tuple(ends[:MAX_READINGS]), doubt=Finding(rule=rule, message=message))


def _read(sql: str, probe: Probe) -> Query | None:
    binding = bind(sql, probe.catalog)
    return Query(sql, binding, probe) if binding else None
