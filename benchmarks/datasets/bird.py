from pathlib import Path

from text2sql.base.files import read_text
from text2sql.base.records import csv_rows, first_file, read_records

from ..question import DataSet, Question


def load(data: Path) -> DataSet:
    """Dev or mini-dev, with `dev_databases/` beside the questions."""
    file = first_file(data, ["dev.json", "mini_dev_sqlite.json", "MINIDEV/mini_dev_sqlite.json"])
    questions, seen = [], set()
    for position, record in enumerate(read_records(file)):
        own = record.text("question_id") or str(position)
        questions.append(
            Question(
                id=f"{own}-{position}" if own in seen else own,  # Mini-dev has a few questions twice.
                db=record.needed("db_id"),
                text=record.needed("question"),
                evidence=record.text("evidence"),
                difficulty=record.text("difficulty"),
                gold_sql=record.needed("SQL"),
            )
        )
        seen.add(own)
    databases = {path.stem: path for path in sorted(file.parent.glob("dev_databases/**/*.sqlite"))}
    return DataSet(questions, databases, {name: read_descriptions(path.parent) for name, path in databases.items()})


def read_descriptions(folder: Path) -> dict[tuple[str, str], str]:
    descriptions = {}
    for file in sorted(folder.glob("database_description/*.csv")):
        for _, row in csv_rows(read_text(file, any_encoding=True), str(file))[1:]:
            column, long_name, meaning, _, values = [" ".join(cell.split()) for cell in [*row, "", "", "", ""][:5]]
            said = {_letters(column): "", "": ""}
            for part in (long_name, meaning, values):
                said.setdefault(_letters(part), part)
            if text := "; ".join(filter(None, said.values())):
                descriptions[file.stem.lower(), column.lower()] = text
    return descriptions


def _letters(text: str) -> str:
    """Many descriptions only spell the column's name again."""
    return "".join(filter(str.isalnum, text.lower()))
