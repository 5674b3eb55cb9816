"""Predicted queries, read and written in each leaderboard's format."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from text2sql.base.files import make_dir, read_text, write_text
from text2sql.base.records import read_json, read_records
from text2sql.db.export import write_csv
from text2sql.errors import ConfigError
from text2sql.sql.parse import one_line

from .question import Question

BIRD_MARK = "\t----- bird -----\t"
NO_QUERY = "SELECT"
"""It fails to run, and keeps the lines of a file in step with the questions."""

Predictions = Mapping[str, str]
"""SQL by question id."""


def read_predictions(path: Path, everything: Sequence[Question], chosen: Sequence[Question]) -> Predictions:
    """A folder of <id>.sql, a JSON object by id, records with an id and `sql`, or a query a line."""
    if path.is_dir():
        found = {file.stem: read_text(file, any_encoding=True) for file in path.glob("*.sql")}
    elif path.suffix.lower() in (".jsonl", ".csv"):
        found = _from_records(path, everything)
    elif path.suffix.lower() == ".json":
        found = _from_json(path, everything, chosen)
    else:
        lines = re.split(r"\r\n|\r|\n", read_text(path, any_encoding=True))
        while lines and not lines[-1].strip() and len(lines) not in (len(everything), len(chosen)):
            lines.pop()
        found = _by_position(lines, path, everything, chosen)
    if not found.keys() & {question.id for question in chosen}:
        raise ConfigError(f"{path} has no prediction for any of these questions, whose ids start at {chosen[0].id}.")
    return {name: sql.partition(BIRD_MARK)[0] for name, sql in found.items()}


def _from_records(path: Path, everything: Sequence[Question]) -> dict[str, str]:
    found = {}
    ids = {str(position): question.id for position, question in enumerate(everything)}
    for position, record in enumerate(records := read_records(path)):
        name = record.text("id", "question_id", "instance_id") or ids.get(record.text("index") or str(position), "")
        found[name] = record.text("sql", "generated_query", "prediction", "predicted_sql")
    if records and not any(found.values()):
        records[0].needed("sql")
    return found


def _from_json(path: Path, everything: Sequence[Question], chosen: Sequence[Question]) -> dict[str, str]:
    data = read_json(path)
    if isinstance(data, list):
        is_plain = all(isinstance(item, str) for item in data)
        return _by_position(data, path, everything, chosen) if is_plain else _from_records(path, everything)
    if not isinstance(data, dict):
        raise ConfigError(f"{path}: expected an object with a query for each id.")
    found = {name: sql if isinstance(sql, str) else "" for name, sql in data.items()}
    counts_from_zero = list(found) == [str(position) for position in range(len(found))]
    if counts_from_zero and not found.keys() <= {question.id for question in everything}:  # As for mini-dev.
        return _by_position(list(found.values()), path, everything, chosen)
    return found


def _by_position(queries: list[str], path: Path, *options: Sequence[Question]) -> dict[str, str]:
    for questions in options:
        if len(questions) == len(queries):
            return {question.id: sql for question, sql in zip(questions, queries, strict=True)}
    sizes = " or ".join(dict.fromkeys(str(len(questions)) for questions in options))
    raise ConfigError(f"{path} has {len(queries)} predictions, for {sizes} questions. It needs one for each, in order.")


def write_lines(folder: Path, questions: Sequence[Question], found: Predictions) -> Path:
    write_text(
        path := folder / "predictions.sql", "".join(f"{one_line(found.get(q.id) or NO_QUERY)}\n" for q in questions)
    )
    return path


def write_bird(folder: Path, questions: Sequence[Question], found: Predictions) -> Path:
    """BIRD's script reads the entries in order, whatever their keys."""
    entries = {q.id: f"{found.get(q.id) or NO_QUERY}{BIRD_MARK}{q.db}" for q in questions}
    write_text(path := folder / "predict_dev.json", json.dumps(entries, indent=1))
    return path


def write_files(folder: Path, questions: Sequence[Question], found: Predictions) -> Path:
    target = make_dir(folder / "predictions")
    for question in questions:
        if found.get(question.id):
            write_text(target / f"{Path(question.id).name}.sql", found[question.id] + "\n")
    return target


def write_table(folder: Path, questions: Sequence[Question], found: Predictions) -> Path:
    rows = [(q.id, q.db, q.text, found.get(q.id) or "") for q in questions]
    write_csv(path := folder / "predictions.csv", ("id", "db_name", "question", "generated_query"), [rows])
    return path


def write_records(folder: Path, questions: Sequence[Question], found: Predictions) -> Path:
    lines = (json.dumps({"id": q.id, "sql": found.get(q.id)}, ensure_ascii=False) + "\n" for q in questions)
    write_text(path := folder / "predictions.jsonl", "".join(lines))
    return path
