from pathlib import Path

from text2sql.base.records import first_file, read_records

from ..question import DataSet, Question

SUFFIXES = (".duckdb", ".sqlite", ".db")
UNANSWERABLE = "idk"
"""The stem of the file whose questions the data cannot answer. Its instructions would give that away."""


def load(data: Path) -> DataSet:
    """Defog's questions, on the server that --db names, or on files named for `db_name` below the folder."""
    file = first_file(data, ["questions_gen_postgres.csv", "questions_gen_*.csv"])
    questions = [
        Question(
            id=str(position),
            db=record.needed("db_name"),
            text=record.needed("question"),
            evidence="" if file.stem == UNANSWERABLE else record.text("instructions"),
            difficulty=record.text("query_category"),
            gold_sql=record.needed("query"),
            is_unanswerable=file.stem == UNANSWERABLE,
        )
        for position, record in enumerate(read_records(file))
    ]
    return DataSet(questions, {path.stem: path for path in sorted(file.parent.rglob("*")) if path.suffix in SUFFIXES})
