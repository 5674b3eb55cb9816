"""What a question asks about and the database has no word for."""

from text2sql.language.words import search_terms, terms
from text2sql.sql.bind import bind
from text2sql.sql.catalog import Catalog

OF_A_REASON = {"table", "column", "hold", "named"}


def absent_names(sql: str, question: str, catalog: Catalog) -> list[str]:
    """The names that a query made up from words of the question, which no name or comment of the catalog has."""
    binding = bind(sql, catalog)
    if binding is None:
        return []
    made_up = [*(table.name for table in binding.unknown_tables), *(one.node.name for one in binding.unknown_columns)]
    made_up += [one.node.name for one in binding.references if one.source and one.source.node in binding.unknown_tables]
    foreign = set(search_terms(question)) if made_up else set()
    for table in catalog if foreign else ():
        for name, comment in [(table.name, table.comment), *((one.name, one.comment) for one in table.columns)]:
            foreign.difference_update(terms(f"{name} {comment}"))
    return list(dict.fromkeys(name for name in made_up if foreign.intersection(terms(name))))


def is_disproved(reason: str, catalog: Catalog) -> bool:
    """Whether what a model says is absent is the very name of a column, as in "no column holds a major"."""
    subject = set(search_terms(reason)) - OF_A_REASON
    for table in catalog if subject else ():
        of_table = set(search_terms(table.short_name))
        of_columns = (set(search_terms(column.name)) for column in table.columns)
        if any(subject in (own, own | of_table) for own in of_columns):
            return True
    return False
