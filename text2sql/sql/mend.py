"""Applies the repair rules until none has anything left to do.

A reading that may change what the author meant is a guess. It becomes a doubt, unless guesses are allowed.
"""

from dataclasses import dataclass, field, replace

from text2sql.base.frozen import Frozen
from text2sql.errors import QueryError
from text2sql.sql.bind import bind
from text2sql.sql.patch import patched
from text2sql.sql.probe import Probe
from text2sql.sql.query import Finding, Query, Reading
from text2sql.sql.rules import FOR_QUERIES_THAT_RUN, TREE_REPAIRS, Rules, load_rules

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
    is_guess: bool = False


@dataclass(frozen=True)
class Mended:
    sql: str
    repairs: tuple[Repair, ...] = ()
    readings: tuple["Mended", ...] = ()
    """Where a fault can be mended in several ways that give different results."""
    doubts: tuple[Finding, ...] = ()
    query: Query | None = field(default=None, compare=False)
    """`sql` as read, if it parses."""

    def then(self, rule: str, message: str, sql: str, is_guess: bool = False) -> "Mended":
        repair = Repair(rule=rule, message=message, before=self.sql, after=sql, is_guess=is_guess)
        return Mended(sql, (*self.repairs, repair))


def mend(sql: str, probe: Probe, rules: Rules | None = None, may_guess: bool = False) -> Mended:
    """A statement that the guard refuses is left alone, and a query that compiles never ends as one that does not."""
    if len(sql) > MAX_LENGTH:
        return Mended(sql)
    try:
        rejected = probe.rejection(sql)
        mended = _Mender(probe, rules or load_rules()).finish(Mended(sql))
        if probe.rejection(mended.sql) and not rejected:
            return unmended(sql, probe)
        return mended if may_guess else _without_guesses(mended, probe)
    except QueryError:
        return Mended(sql)


def _without_guesses(mended: Mended, probe: Probe) -> Mended:
    """The query as it stood before the first guess. The guesses become doubts, and their outcome a reading."""
    guesses = [repair for repair in mended.repairs if repair.is_guess]
    if not guesses:
        return mended
    kept = mended.repairs[: mended.repairs.index(guesses[0])]
    readings = mended.readings or (() if probe.rejection(mended.sql) else (mended,))
    fix = readings[0].sql if len(readings) == 1 else ""
    doubts = tuple(Finding(rule=one.rule, message=f"A guess, not applied: {one.message}", fix=fix) for one in guesses)
    return Mended(guesses[0].before, kept, readings, doubts, _read(guesses[0].before, probe))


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
            with self._probe.for_rule(rule, ()):
                for message, sql in repair(mended.sql, error, self._probe):
                    if sql != mended.sql:
                        self._probe.unchecked.pop(rule, None)  # It may have tried readings that do not run.
                        return mended.then(rule, message, sql)
        return None

    def _mend_tree(self, mended: Mended, query: Query) -> Mended | None:
        """A sure fault with one reading comes first, since mending it may settle the others."""
        guesses, undecided = [], []
        for rule, repair in self._rules.repairs.items():
            with self._probe.for_rule(rule, query.tables):
                for position, readings in enumerate(() if rule in self._broken else repair(query)):
                    if len(readings) == 1 and not _is_guess(query, rule, readings[0]):
                        return self._apply(mended, query, rule, readings[0])
                    if len(readings) == 1:
                        guesses.append((rule, readings[0]))
                    elif 1 < len(readings) <= MAX_READINGS:
                        undecided.append((rule, position, len(readings)))
            if guesses and query.rejection:  # A later rule would make a wilder guess at the same fault.
                break
        if guesses:
            return self._apply(mended, query, *guesses[0])
        if undecided:
            with self._probe.for_rule(undecided[0][0], query.tables):
                return self._choose(mended, *undecided[0])
        return None

    def _apply(self, mended: Mended, query: Query, rule: str, reading: Reading) -> Mended:
        """If that fails, or would change another part too, the query stays as it was, and the other rules go on."""
        before = query.tree.copy()
        with self._probe.for_rule(rule, query.tables):
            reading.apply()
            if query.tree == before and rule not in TREE_REPAIRS:
                raise ValueError("its reading did not change the query")
            if sql := patched(query.sql, before, query.tree, query.dialect):
                return mended.then(rule, reading.message, sql, _is_guess(query, rule, reading))
        self._broken.add(rule)
        return mended

    def _choose(self, mended: Mended, rule: str, position: int, count: int) -> Mended | None:
        ends: list[Mended] = []
        for choice in range(count):
            query = _read(mended.sql, self._probe)
            faults = list(self._rules.repairs[rule](query)) if query else []
            if not query or len(faults) <= position or len(faults[position]) != count or self._steps >= MAX_STEPS:
                return None
            end = self.finish(self._apply(mended, query, rule, faults[position][choice]))
            if rule in self._broken:  # The other readings are no likelier because this one cannot be written.
                return None
            ends += [one for one in end.readings or [end] if not self._probe.rejection(one.sql)]
        results = [self._probe.rows(end.sql, ROWS_COMPARED) for end in ends]
        is_whole = bool(results and results[0] and len(results[0]) < ROWS_COMPARED)
        if len({end.sql for end in ends}) == 1 or (is_whole and all(rows == results[0] for rows in results)):
            return ends[0]
        if not ends:
            return None
        ways = dict.fromkeys(end.repairs[len(mended.repairs)].message for end in ends)
        message = f"The query can be read in several ways, so none was chosen. {' Or: '.join(ways)}"
        return replace(mended, readings=tuple(ends[:MAX_READINGS]), doubts=(Finding(rule=rule, message=message),))


def _is_guess(query: Query, rule: str, reading: Reading) -> bool:
    """A user's rule grades its own readings."""
    return reading.is_guess or (not query.rejection and rule in TREE_REPAIRS and rule not in FOR_QUERIES_THAT_RUN)


def _read(sql: str, probe: Probe) -> Query | None:
    binding = bind(sql, probe.catalog)
    return Query(sql, binding, probe) if binding else None
