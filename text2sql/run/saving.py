"""An answer as files: the query, all of its rows, and the answer as JSON."""

import threading

from text2sql.db.database import Database
from text2sql.db.export import write_csv
from text2sql.errors import QueryError
from text2sql.files import write_text
from text2sql.run.answer import Answer, answer_from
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
                _export(answer, run, db, cancelled)
            else:
                write_text(path, f"{answer.sql if suffix == '.sql' else answer_from(state, run).to_json()}\n")
        except (OSError, QueryError) as error:
            run.files.pop()
            state = state.with_warning(f"{path} was not written: {getattr(error, 'strerror', None) or error}")
    return state


def _export(answer: Answer, run: Run, db: Database, cancelled: threading.Event) -> None:
    if not answer.truncated:
        write_csv(run.files[-1], answer.columns, [answer.rows])
        return
    with db.stream(answer.sql or "", max(run.budget.seconds_left, 1), cancelled) as (columns, fetch):
        write_csv(run.files[-1], columns, iter(lambda: fetch(BATCH), []))
