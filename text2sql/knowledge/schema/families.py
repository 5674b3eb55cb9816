"""Tables that differ only in a number or a date, such as one a year."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from text2sql.sql.catalog import Table

MIN_SHARED = 0.8
NAMES_LISTED = 12


@dataclass(frozen=True, eq=False)
class Family:
    members: tuple[Table, ...]
    """In order of their names. Most tables are a family of one."""

    @cached_property
    def head(self) -> Table:
        """The one that dbt and the log favour, or else the last."""
        return max(reversed(self.members), key=lambda table: table.standing)

    def member_for(self, text: str) -> Table:
        """The one whose number the text names, or else the head."""
        asked = re.findall(r"\d+", text) if len(self.members) > 1 else []
        named = (t for t in reversed(self.members) if set(asked) & (set(re.findall(r"\d+", t.name)) - self._shared))
        return next(named, self.head) if asked else self.head

    def shown(self, text: str) -> Table:
        """One member, with a comment that names the others."""
        table = self.member_for(text)
        names = [other.name for other in self.members if other is not table]
        if not names:
            return table
        if len(names) > NAMES_LISTED:
            names = [*names[:2], f"... ({len(names) - 4} more)", *names[-2:]]
        return table.replace(comment=f"Like it: {', '.join(names)}. {table.comment}".strip(), ddl="")

    @property
    def _shared(self) -> set[str]:
        return set(re.findall(r"\d+", self.members[0].name)) & set(re.findall(r"\d+", self.members[-1].name))


def families(tables: Iterable[Table]) -> list[Family]:
    alike: dict[tuple[str, str], list[tuple[set[str], list[Table]]]] = defaultdict(list)
    found: list[list[Table]] = []
    for table in tables:
        columns = {column.name.lower() for column in table.columns}
        known = alike[table.schema_name, re.sub(r"\d+", "0", table.name.lower())]
        same = (members for own, members in known[-20:] if len(own & columns) >= MIN_SHARED * len(own | columns))
        if (members := next(same, None)) is None:
            found.append(members := [])
            known.append((columns, members))
        members.append(table)
    return [Family(tuple(sorted(members, key=lambda table: table.name))) for members in found]
