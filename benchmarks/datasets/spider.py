from pathlib import Path

from text2sql.base.records import first_file, read_records

from ..question import DataSet, Question


def load(data: Path) -> DataSet:
    """`dev.json` and `database/`. A question's id is its position, from 0."""
    file = first_file(data, ["dev.json"])
    questions = [
        Question(str(position), record.needed("db_id"), record.needed("question"), gold_sql=record.needed("query"))
        for position, record in enumerate(read_records(file))
    ]
    folder = file.parent / ("test_database" if file.stem == "test" else "database")
    return DataSet(questions, databases_in(folder))


def databases_in(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in folder.glob("*/*.sqlite") if path.stem == path.parent.name}
