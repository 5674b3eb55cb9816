"""The public schemas as catalogs, with the tables and columns that each gold query needs."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from text2sql.base.files import read_text
from text2sql.base.records import read_json, read_records
from text2sql.sql.bind import bind
from text2sql.sql.catalog import Catalog, Column, ForeignKey, Table

from ..datasets.bird import read_descriptions

DEFINITION = re.compile(r'(?m)^\s+[`"]?(\w+)[`"]? (\w+)(?:.*?description="(.*)")?')


@dataclass(frozen=True)
class Case:
    text: str
    tables: frozenset[str]
    columns: frozenset[tuple[str, str]] = frozenset()


def spider(data: Path, questions: str = "dev.json") -> tuple[Catalog, list[Case]]:
    """All databases as one, with tables named db__table."""
    entries = read_json(data / "tables.json")
    own = {entry["db_id"]: Catalog(_tables(entry), "sqlite") for entry in entries}
    whole = Catalog((table for entry in entries for table in _tables(entry, f"{entry['db_id']}__")), "sqlite")
    cases = [
        _case(one["question"], one["query"], own[one["db_id"]], f"{one['db_id']}__")
        for one in read_json(data / questions)
    ]
    return whole, [case for case in cases if case.tables]


def bird(data: Path) -> Iterator[tuple[Catalog, list[Case]]]:
    questions = read_json(data / "dev.json")
    for entry in read_json(data / "dev_tables.json"):
        described = read_descriptions(data / "dev_databases" / entry["db_id"])
        catalog = Catalog(_tables(entry, described=described), "sqlite")
        own = [one for one in questions if one["db_id"] == entry["db_id"]]
        yield catalog, [_case(f"{one['question']} {one['evidence']}", one["SQL"], catalog) for one in own]


def spider2(data: Path) -> Iterator[tuple[Catalog, list[Case]]]:
    gold = {one.text("instance_id"): one.get("gold_tables") for one in read_records(data / "gold-tables.jsonl")}
    questions = read_records(data / "spider2-lite.jsonl")
    for folder in sorted(data.glob("resource/databases/*/*/")):
        catalog = Catalog((table for file in sorted(folder.glob("*/DDL.csv")) for table in _defined(file)), "")
        cases = []
        for one in questions:
            if one.text("db") == folder.name and (names := gold.get(one.text("instance_id"))):
                tables = [catalog.table(".".join(name.split(".")[-2:])) for name in names]
                cases.append(Case(one.text("question"), frozenset(t.full_name if t else "(absent)" for t in tables)))
        yield catalog, cases


def _case(text: str, sql: str, catalog: Catalog, prefix: str = "") -> Case:
    binding = bind(sql, catalog)
    tables = (prefix + one.table.name for one in (binding.sources if binding else ()) if one.table)
    columns = ((r.table.name, r.column.name) for r in (binding.references if binding else ()) if r.table and r.column)
    return Case(text, frozenset(tables), frozenset(columns))


def _tables(
    entry: dict[str, Any], prefix: str = "", described: dict[tuple[str, str], str] | None = None
) -> Iterator[Table]:
    names, columns = entry["table_names_original"], entry["column_names_original"]
    keys = [at for key in entry["primary_keys"] for at in (key if isinstance(key, list) else [key])]
    for position, name in enumerate(names):
        own = [at for at, (table, _) in enumerate(columns) if table == position]
        comments = {at: (described or {}).get((name.lower(), columns[at][1].lower()), "") for at in own}
        yield Table(
            name=prefix + name,
            columns=tuple(
                Column(name=columns[at][1], type=entry["column_types"][at], comment=comments[at]) for at in own
            ),
            primary_key=tuple(columns[at][1] for at in keys if at in own),
            foreign_keys=tuple(
                ForeignKey(
                    columns=(columns[at][1],), table=prefix + names[columns[to][0]], references=(columns[to][1],)
                )
                for at, to in entry["foreign_keys"]
                if at in own
            ),
        )


def _defined(file: Path) -> Iterator[Table]:
    for row in list(csv.reader(io.StringIO(read_text(file))))[1:]:
        columns = tuple(Column(name=name, type=kind, comment=said) for name, kind, said in DEFINITION.findall(row[-1]))
        yield Table(name=row[0].rpartition(".")[2], schema_name=file.parent.name.rpartition(".")[2], columns=columns)
