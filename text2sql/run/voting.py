"""Groups attempts that give the same answer."""

from collections.abc import Iterable
from dataclasses import dataclass

from text2sql.db.compare import same_rows
from text2sql.run.attempt import Attempt
from text2sql.sql.parse import is_ordered


@dataclass
class Group:
    members: list[Attempt]

    @property
    def best(self) -> Attempt:
        return max(self.members, key=lambda member: (member.standing, -len(member.findings)))

    @property
    def strength(self) -> tuple[object, ...]:
        """Evidence comes before numbers: a clean result beats any number of doubtful ones."""
        return (self.best.standing, len(self.members), -len(self.best.findings))


def tally(attempts: Iterable[Attempt], dialect: str) -> list[Group]:
    """Strongest first, and among equals in the order given. Attempts without a result have no vote."""
    groups: list[Group] = []
    for attempt in attempts:
        if attempt.result is None:
            continue
        if group := next((group for group in groups if _agree(group.members[0], attempt, dialect)), None):
            group.members.append(attempt)
        else:
            groups.append(Group([attempt]))
    return sorted(groups, key=lambda group: group.strength, reverse=True)


def _agree(first: Attempt, second: Attempt, dialect: str) -> bool:
    assert first.result and second.result
    ordered = is_ordered(first.sql, dialect) and is_ordered(second.sql, dialect)
    same_size = first.result.truncated == second.result.truncated
    return same_size and same_rows(first.result.rows, second.result.rows, ordered)
