"""How tables join: their declared keys, and those that their names imply."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from text2sql.language.english.names import KEY_ENDINGS, KEY_WORDS
from text2sql.sql.catalog import Catalog, Table
from text2sql.sql.spelling import squashed

MAX_HOPS = 4
MAX_PATHS = 12

Place = tuple[str, str]
"""A table's full name and a column's, in lower case."""


@dataclass(frozen=True, eq=False)
class Link:
    """A key, walked from `start` to `end`."""

    start: Table
    end: Table
    pairs: tuple[tuple[str, str], ...]
    """Columns of `start` and of `end` that are equal."""
    to_parent: bool
    is_inferred: bool = False

    @property
    def multiplies(self) -> bool:
        """Whether a row of `start` may meet several of `end`."""
        return not self.to_parent and not is_unique(self.end, (name for _, name in self.pairs))

    def __str__(self) -> str:
        return " AND ".join(f"{self.start.name}.{own} = {self.end.name}.{other}" for own, other in self.pairs)


Path = tuple[Link, ...]


class Keys:
    def __init__(self, catalog: Catalog) -> None:
        self._links: dict[str, list[Link]] = defaultdict(list)
        self._parents: dict[Place, Place] = {}
        self._joined: set[Place] = set()
        for link in [*_declared(catalog), *_inferred(catalog)]:
            back = Link(link.end, link.start, tuple((b, a) for a, b in link.pairs), False, link.is_inferred)
            self._links[link.start.full_name].append(link)
            self._links[link.end.full_name].append(back)
            for own, other in link.pairs:
                places = place(link.start, own), place(link.end, other)
                self._joined.update(places)
                child, parent = map(self._root, places)
                if child != parent:
                    self._parents[child] = parent

    def links(self, table: Table) -> list[Link]:
        return self._links.get(table.full_name, [])

    def parent_link(self, table: Table, column: str) -> Link | None:
        """The key that consists of this column."""
        own = (link for link in self.links(table) if link.to_parent and len(link.pairs) == 1)
        return next((link for link in own if link.pairs[0][0].lower() == column.lower()), None)

    def domain(self, table: Table, column: str) -> Place | None:
        """The same for all columns that identify the same things. None for a column that is no key."""
        is_key = place(table, column) in self._joined or is_unique(table, [column])
        return self._root(place(table, column)) if is_key else None

    def paths(self, starts: Iterable[Table], is_goal: Callable[[Table], bool]) -> list[Path]:
        """The shortest ways from any of `starts` to another table that is a goal."""
        tables = {table.full_name: table for table in starts}
        seen = set(tables)
        paths: list[Path] = [(link,) for table in tables.values() for link in self.links(table)]
        for _ in range(MAX_HOPS):
            by_end: dict[str, list[Path]] = defaultdict(list)
            for path in paths:
                if path[-1].end.full_name not in seen:
                    by_end[path[-1].end.full_name].append(path)
            paths = [path for same in by_end.values() for path in same[:MAX_PATHS]]
            if found := [path for path in paths if is_goal(path[-1].end)]:
                fewest = min(map(_doubt, found))
                return [path for path in found if _doubt(path) == fewest][:MAX_PATHS]
            seen.update(by_end)
            paths = [(*path, link) for path in paths for link in self.links(path[-1].end)]
        return []

    def _root(self, one: Place) -> Place:
        while one in self._parents:
            one = self._parents[one]
        return one


def place(table: Table, column: str) -> Place:
    return table.full_name.lower(), column.lower()


def is_unique(table: Table, columns: Iterable[str]) -> bool:
    return bool(table.primary_key) and {name.lower() for name in table.primary_key} <= {c.lower() for c in columns}


def _doubt(path: Path) -> tuple[int, int]:
    """Two children of one parent are related less closely than two parents of one child."""
    turns = sum(first.to_parent and second.multiplies for first, second in pairwise(path))
    return turns, sum(link.is_inferred for link in path)


def _declared(catalog: Catalog) -> Iterator[Link]:
    for table in catalog:
        for key in table.foreign_keys:
            if parent := catalog.table(key.table):
                yield Link(table, parent, tuple(zip(key.columns, key.references, strict=True)), True)


def _inferred(catalog: Catalog) -> Iterator[Link]:
    """`customer_id` refers to `customers.id`, or to `customers.customer_id`. A table of its own group comes first."""
    named: dict[tuple[str | None, str], list[tuple[Table, str]]] = defaultdict(list)
    for table in catalog:
        own = squashed(table.short_name)
        names = table.primary_key or [column.name for column in table.columns]
        for name in names if len(table.primary_key) < 2 else ():
            word = squashed(name)
            if word.removeprefix(own) in (KEY_WORDS if table.primary_key else ("id",)):
                word = own + word.removeprefix(own)
            elif table.primary_key and word.endswith(KEY_ENDINGS):
                word = f"?{word}"
            else:
                continue
            named[table.group, word].append((table, name))
            if table.short_name == table.name:
                named[None, word].append((table, name))
    for table in catalog:
        declared = {name.lower() for key in table.foreign_keys for name in key.columns}
        group = table.group
        for column in table.columns:
            word = squashed(column.name)
            found = named.get((group, word)) or named.get((group, f"?{word}")) or named.get((None, word), [])
            if len(found) == 1 and found[0][0] is not table and column.name.lower() not in declared:
                yield Link(table, found[0][0], ((column.name, found[0][1]),), True, is_inferred=True)
