"""An answer as files: the query, all of its rows, and the answer as JSON."""

import threading
from pathlib import Path

from text2sql.answer.answer import Answer, answer_from
from text2sql.base.files import write_text
from text2sql.db.database import Database
from text2sql.db.export import write_csv, write_xlsx
from text2sql.errors import QueryError
from text2sql.run.state import State
from text2sql.run.trace import Run

BATCH = 10_000


def save(state: State, run: Run, db: Database, cancelled: threading.Event) -> State:
    """A file that cannot be written leaves a warning, and does not cost the answer."""
    answer = answer_from(state, run)
    has_rows = answer.status == "answered" and bool(answer.columns)
    for suffix in [".sql"] * bool(answer.sql and answer.status != "refused") + [".csv"] * has_rows + [".json"]:
        assert run.out
        path = run.out / f"{run.id}{suffix}"
        run.files.append(path)
        try:
            if suffix == ".csv":
                export(answer, path, db, max(run.budget.seconds_left, 1), cancelled)
            else:
                write_text(path, f"{answer.sql if suffix == '.sql' else answer_from(state, run).to_json()}\n")
        except (OSError, QueryError) as error:
            run.files.pop()
            state = state.with_warning(f"{path} was not written: {getattr(error, 'strerror', None) or error}")
    return state


def export(answer: Answer, path: Path, db: Database, timeout: float, cancelled: threading.Event | None = None) -> None:
    """As xlsx if the path ends so, and else as CSV. A truncated answer's query runs again, for all its rows."""
    write = write_xlsx if path.suffix.lower() == ".xlsx" else write_csv
    if not answer.truncated:
        write(path, answer.columns, [answer.rows])
        return
    with db.stream(answer.sql or "", timeout, cancelled) as (columns, fetch):
        write(path, columns, iter(lambda: fetch(BATCH), []))
