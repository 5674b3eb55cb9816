"""A user's own questions, with gold SQL or gold results."""

import json
from collections.abc import Mapping
from pathlib import Path

from pydantic import Field

from text2sql.base.files import read_text
from text2sql.base.frozen import Frozen
from text2sql.base.records import Record, first_file, read_records
from text2sql.db.connect import Location
from text2sql.db.result import Result
from text2sql.errors import ConfigError
from text2sql.run.request import read_day

from ..question import DataSet, GoldResult, Question
from .gold import csv_result

FILES = ("questions.csv", "questions.jsonl", "questions.json", "*.csv", "*.jsonl", "*.json")


class Layout(Frozen):
    """An entry under `benchmark:`. The keys are Datus Agent's, and each names a column or a path."""

    benchmark_path: Path | None = None
    question_file: str | None = None
    namespace: str | None = Field(None, description="The default for --db.")
    question_key: str | None = None
    question_id_key: str | None = None
    db_key: str | None = None
    ext_knowledge_key: str | None = None
    difficulty_key: str | None = None
    gold_sql_key: str | None = None
    gold_sql_path: str | None = Field(None, description="A file of ids and queries, or a folder of <id>.sql.")
    gold_result_key: str | None = None
    gold_result_path: str | None = Field(None, description="A file of ids and results, or a folder of <id>.csv.")
    use_tables_key: str | None = Field(None, description="Not used: gold tables never reach a prompt.")


USUAL = {
    "question_key": ("question", "task", "text"),
    "question_id_key": ("id", "question_id", "task_id", "instance_id"),
    "db_key": ("db", "db_id", "db_name", "database"),
    "ext_knowledge_key": ("evidence", "external_knowledge", "instructions"),
    "difficulty_key": ("difficulty", "category"),
    "gold_sql_key": ("gold_sql", "sql", "query", "gold"),
    "gold_result_key": ("gold_result", "result", "expected"),
}


def load(data: Path, layout: Layout, databases: Mapping[str, Location]) -> DataSet:
    """`databases` come from --db. Without any, they are looked for beside the questions."""
    file = first_file(data, [layout.question_file] if layout.question_file else FILES)
    folder = data if data.is_dir() else file.parent
    keys = {name: (own,) if (own := getattr(layout, name)) else usual for name, usual in USUAL.items()}
    records = read_records(file)
    for name in USUAL:
        if (own := getattr(layout, name)) and records and "gold" not in name and not any(r.text(own) for r in records):
            records[0].needed(own)
    databases = databases or {
        path.stem: path for path in sorted(folder.rglob("*")) if path.suffix in (".sqlite", ".db", ".duckdb")
    }
    if not databases:
        raise ConfigError(f"There is no database beside {file}. Name one with --db.")
    only = next(iter(databases)) if len(databases) == 1 else ""
    has_many = len({record.text(*keys["db_key"]) for record in records} - {""}) > 1
    queries = _Gold(folder, layout.gold_sql_path, ".sql", keys["question_id_key"], keys["gold_sql_key"])
    results = _Gold(folder, layout.gold_result_path, ".csv", keys["question_id_key"], keys["gold_result_key"])
    questions = []
    for position, record in enumerate(records, 1):
        name, text = record.text(*keys["question_id_key"]) or str(position), record.needed(*keys["question_key"])
        sql, result = queries.of(name, record), results.of(name, record)
        if sql is None and result is None:
            record.needed(*keys["gold_sql_key"])
        try:
            today = read_day(record.text("today") or None)
        except ConfigError as error:
            raise ConfigError(f"{record.place}: {error}") from error
        questions.append(
            Question(
                id=name,
                db=only if only and not has_many else record.needed(*keys["db_key"]),
                text=text,
                evidence=record.text(*keys["ext_knowledge_key"]),
                today=today,
                difficulty=record.text(*keys["difficulty_key"]),
                gold_sql=str(sql or "").strip(),
                gold_results=() if result is None else (GoldResult(_result(result, folder, record.place)),),
            )
        )
    return DataSet(questions, databases)


class _Gold:
    """Gold answers from the questions' own file, from a second file, or from a folder of files."""

    def __init__(
        self, folder: Path, path: str | None, suffix: str, ids: tuple[str, ...], keys: tuple[str, ...]
    ) -> None:
        self._keys = keys
        self._elsewhere: dict[str, object] = {}
        if path and (folder / path).is_dir():
            self._elsewhere = {file.stem: read_text(file) for file in (folder / path).glob(f"*{suffix}")}
        elif path:
            self._elsewhere = {record.needed(*ids): record.get(*keys) for record in read_records(folder / path)}

    def of(self, name: str, record: Record) -> object:
        return self._elsewhere.get(name, record.get(*self._keys))


def _result(gold: object, folder: Path, place: str) -> Result:
    """JSON rows, CSV text with a header, the name of such a file, or one value."""
    if isinstance(gold, str):
        text = gold.strip()
        if text.startswith("["):
            try:
                gold = json.loads(text)
            except ValueError as error:
                raise ConfigError(f"{place}: the gold result is not valid JSON: {error}.") from error
        elif "\n" in gold:
            return csv_result(gold, place)
        elif text.lower().endswith(".csv"):
            return csv_result(read_text(folder / text, any_encoding=True), str(folder / text))
    items = gold if isinstance(gold, list) else [gold]
    rows = [_cells(row) for row in items]
    if len(set(map(len, rows))) > 1:
        raise ConfigError(f"{place}: the rows of the gold result differ in length.")
    return Result(columns=tuple(f"column {n + 1}" for n in range(len(rows[0]) if rows else 0)), rows=tuple(rows))


def _cells(row: object) -> tuple[object, ...]:
    if isinstance(row, dict):
        return tuple(row.values())
    return tuple(row) if isinstance(row, list) else (row,)
