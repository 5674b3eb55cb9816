"""A team's notes on a database: descriptions, synonyms, joins and standing rules."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from text2sql.base.appending import append_documents, locked
from text2sql.base.entries import UNSET, Entry, read_yaml
from text2sql.errors import suggest
from text2sql.sql.catalog import Catalog, ForeignKey, Table

FORMAT_VERSION = 1
NOTES = "the notes"
ANSWERED = '" the team answered: '
HEADER = f"# Notes on a database. Each YAML document adds to those before it.\nversion: {FORMAT_VERSION}\n"


def with_notes(catalog: Catalog, path: Path) -> Catalog:
    """Raises ConfigError for a malformed file. A name that the database has lost is only a warning."""
    for document in read_yaml(path):
        catalog = _with_document(catalog, document)
    return catalog


def choice_as_rule(question: str, answer: str) -> str:
    return f'To "{question}{ANSWERED}{answer}'


def add_rule(path: Path, rule: str, approval: Mapping[str, str] | None = None) -> None:
    document: dict[str, object] = {"rules": [rule.replace("${", "$ {")]}  # It is text, and names no variable.
    with locked(path):
        append_documents(path, HEADER, [document | {"approved": approval} if approval else document])


def _with_document(catalog: Catalog, document: Entry) -> Catalog:
    root = document.mapping("the notes", ("version", "tables", "joins", "rules", "approved"))
    root.get("version", UNSET).check_version(FORMAT_VERSION)
    tables = {table.full_name: table for table in catalog}
    warnings: list[str] = []
    for name, entry in root.get("tables", UNSET).mapping("tables").items():
        if table := catalog.table(name):
            tables[table.full_name] = _described(table, entry, warnings)
        else:
            warnings.append(entry.at(f"there is no table {name}. {suggest(name, tables)}"))
    for entry in root.get("joins", UNSET).items():
        if joined := _join(entry, catalog, warnings):
            table = tables[joined[0]]
            tables[joined[0]] = table.replace(foreign_keys=tuple(dict.fromkeys((*table.foreign_keys, joined[1]))))
    rules = [entry.text("A rule") for entry in root.get("rules", UNSET).items()]
    noted = catalog.with_tables(tables.values(), warnings, rules)
    # Of two choices for one question, the later holds.
    noted.rules = tuple({rule.partition(ANSWERED)[0]: rule for rule in noted.rules}.values())
    return noted


def _described(table: Table, entry: Entry, warnings: list[str]) -> Table:
    columns = {column.name: column for column in table.columns}
    listed = entry.value.get("columns") if isinstance(entry.value, dict) else None
    for name, own in listed.mapping("columns").items() if listed else ():
        if column := table.column(name):
            columns[column.name] = column.described(_comment(own, column.comment), NOTES).replace(
                shows_facts=_shows_facts(own)
            )
        else:
            warnings.append(own.at(f"{table.full_name} has no column {name}. {suggest(name, columns)}"))
    table = table.described(_comment(entry, table.comment, ["columns"]), NOTES)
    return table.replace(columns=tuple(columns.values()), shows_facts=_shows_facts(entry))


def _shows_facts(entry: Entry) -> bool:
    setting = entry.value.get("facts", UNSET) if isinstance(entry.value, dict) else UNSET
    if not isinstance(setting.value, bool | None):
        raise setting.error("`facts` must be true or false.")
    return setting.value is not False


def _comment(entry: Entry, otherwise: str, more_keys: Iterable[str] = ()) -> str:
    is_short = not isinstance(entry.value, dict)
    fields = (
        {"description": entry}
        if is_short
        else entry.mapping("a note", ["description", "synonyms", "facts", *more_keys])
    )
    text = " ".join(one.text("A description") for one in fields.get("description", UNSET).items()) or otherwise
    synonyms = ", ".join(one.text("A synonym") for one in fields.get("synonyms", UNSET).items())
    return f"Also called: {synonyms}. {text}".strip() if synonyms else text


def _join(entry: Entry, catalog: Catalog, warnings: list[str]) -> tuple[str, ForeignKey] | None:
    pairs = [part.split("=") for part in re.split(r"(?i)\s+and\s+", entry.text("A join"))]
    if any(len(pair) != 2 or not all("." in side for side in pair) for pair in pairs):
        raise entry.error("write a join as child.column = parent.column, with AND between the parts of a key.")
    ends = []
    for sides in zip(*pairs, strict=True):
        table = catalog.table(sides[0].strip().rpartition(".")[0])
        found = [table and table.column(side.strip().rpartition(".")[2]) for side in sides]
        if not (table and all(found)):
            warnings.append(entry.at(f"the join names {', '.join(map(str.strip, sides))}, which does not exist."))
            return None
        ends.append((table.full_name, tuple(column.name for column in found if column)))
    return ends[0][0], ForeignKey(columns=ends[0][1], table=ends[1][0], references=ends[1][1])
