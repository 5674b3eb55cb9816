import re
from collections.abc import Iterator
from pathlib import Path

from text2sql.base.files import read_text
from text2sql.base.records import Record, first_file, read_records

from ..question import DataSet, GoldResult, Question
from .gold import csv_result


def load(data: Path) -> DataSet:
    """Spider 2.0-lite. Only its `local` questions have a database that is a file."""
    file = first_file(data, ["spider2-lite.jsonl"])
    root = file.parent
    gold = root / "evaluation_suite" / "gold"
    rules = {rule.needed("instance_id"): rule for rule in read_records(first_file(gold, ["spider2lite_eval.jsonl"]))}
    files = {_plain(path.stem): path for path in root.glob("resource/databases/spider2-localdb/*.sqlite")}
    questions, databases = [], {}
    for record in read_records(file):
        name, db = record.needed("instance_id"), record.needed("db")
        if name.startswith("local") and _plain(db) in files:
            databases[db] = files[_plain(db)]
        document = root / "resource" / "documents" / Path(record.text("external_knowledge")).name
        questions.append(
            Question(
                id=name,
                db=db,
                text=record.needed("question"),
                evidence=read_text(document, any_encoding=True) if document.is_file() else "",
                gold_results=tuple(_results(gold, name, rules[name])) if db in databases and name in rules else (),
            )
        )
    return DataSet(questions, databases)


def _results(gold: Path, name: str, rule: Record) -> Iterator[GoldResult]:
    files = sorted(f for f in gold.glob("exec_result/*.csv") if re.fullmatch(rf"{re.escape(name)}(_[a-z])?", f.stem))
    columns = rule.get("condition_cols") or []
    for position, file in enumerate(files):
        per_file = any(isinstance(item, list) for item in columns)
        own = columns
        if per_file:
            own = columns[position] if position < len(columns) else []
        counted = tuple(index for index in own or () if index is not None)
        yield GoldResult(csv_result(read_text(file), str(file)), counted, ordered=not rule.get("ignore_order"))


def _plain(name: str) -> str:
    return name.lower().replace("-", "_")
