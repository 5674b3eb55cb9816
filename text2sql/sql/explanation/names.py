"""What to call the tables and columns of one query."""

import re
from collections.abc import Sequence

from sqlglot import exp

from text2sql.language.english.common import plural, stem
from text2sql.language.words import search_terms, spoken
from text2sql.sql.bind import Binding, Reference, Source
from text2sql.sql.catalog import Column, Table

SYNONYMS = re.compile(r"Also called: (?P<all>(?P<first>[^,.]+)[^.]*)\.\s*")
FIRST_SENTENCE = re.compile(r".*?(?=[.;](?:\s|$)|\n|$)")
MAX_DESCRIPTION = 160


class Names:
    def __init__(self, binding: Binding) -> None:
        self._binding = binding
        self._references = {id(one.node): one for one in binding.references}
        self._sources = {id(select): sources for select, sources in binding.selects}
        self.steps: dict[int, str] = {}
        """The title of each subquery that has been explained, by the id of its node."""
        self.descriptions: dict[str, str] = {}
        """Of the columns that have been named so far, where the team has written one."""

    def sources(self, select: exp.Expr) -> list[Source]:
        return self._sources.get(id(select), [])

    def reference(self, column: exp.Expr) -> Reference | None:
        return self._references.get(id(column))

    def source(self, source: Source) -> str:
        """As in "orders", or "airports no. 2" where the query reads one table twice."""
        name = self._plain(source)
        siblings = next(own for _, own in self._binding.selects if source in own)
        same = [one for one in siblings if self._plain(one) == name]
        return f"{name} no. {same.index(source) + 1}" if len(same) > 1 else name

    def column(self, node: exp.Column) -> str:
        """With its table where the query has several, as in "customer city"."""
        found = self.reference(node)
        name = _term(found.column) if found and found.column else spoken(node.name)
        if found and found.table and found.column and (description := _description(found.table, found.column)):
            self.descriptions.setdefault(name, description)
        return self._qualified(name, found, found.source) if found and found.source else name

    def rows_of(self, table: Table) -> str:
        """What a count of its rows counts. Without a key, one thing may have several rows."""
        return plural(_term(table)) if len(table.primary_key) == 1 else f"rows in {_term(table)}"

    def _qualified(self, name: str, found: Reference, source: Source) -> str:
        owner = self.source(source)
        if source not in found.sources:
            return f"the {name} of the current row of {owner}"
        is_telling = " " in name and sum(one.has(found.node.name) for one in found.sources) == 1
        if len(found.sources) == 1 or is_telling:
            return name
        if source.table is None or owner != self._plain(source):
            return f"{name} in {owner}"
        one = thing(source.table)
        return name if f"{name} ".startswith(f"{one} ") else f"{one} {name}"

    def _plain(self, source: Source) -> str:
        if source.table:
            return _term(source.table)
        node = source.node
        if isinstance(node, exp.Table) and (definition := _definition_of(node)):
            node = definition
        return self.steps.get(id(node.this)) or self.steps.get(id(node)) or spoken(node.name or source.alias)


def thing(table: Table) -> str:
    """What one row stands for: "order item" for `order_items`."""
    said = _term(table).split()
    return " ".join([*said[:-1], *map(stem, said[-1:])])


def listed(parts: Sequence[str], link: str = "and") -> str:
    """As in "a, b and c". Parts that hold a comma are set apart by semicolons."""
    if len(parts) < 2:
        return "".join(parts)
    if any("," in part or f" {link} " in part for part in parts):
        return f"{'; '.join(parts[:-1])}; {link} {parts[-1]}"
    return f"{', '.join(parts[:-1])} {link} {parts[-1]}"


def _definition_of(table: exp.Table) -> exp.CTE | None:
    """The nearest WITH entry of that name."""
    holder = None if table.db else table.parent
    while holder:
        for cte in holder.ctes if isinstance(holder, exp.Query) else ():
            if cte.alias.lower() == table.name.lower():
                return cte
        holder = holder.parent
    return None


def _term(item: Table | Column) -> str:
    """The notes' first synonym, or else its own name."""
    synonyms = SYNONYMS.match(item.comment)
    return synonyms["first"] if synonyms else spoken(item.short_name if isinstance(item, Table) else item.name)


def _description(table: Table, column: Column) -> str:
    """The first sentence of its comment, if that says more than its name."""
    found = FIRST_SENTENCE.match(SYNONYMS.sub("", column.comment, count=1).strip())
    text = found[0] if found else ""
    adds_words = set(search_terms(text)) - set(search_terms(f"{table.name} {column.name}"))
    return text.rstrip(".") if adds_words and len(text) <= MAX_DESCRIPTION else ""
