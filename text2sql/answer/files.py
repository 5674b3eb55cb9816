"""An answer as files: the query, all of its rows, and the answer as JSON."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from text2sql.answer.answer import Answer, result_of
from text2sql.answer.building import answer_from
from text2sql.answer.formats import formats_of, with_real_dates
from text2sql.awel.threads import in_thread_until_cancelled
from text2sql.base.files import write_text
from text2sql.db.export import write_csv, write_xlsx
from text2sql.db.result import Row
from text2sql.errors import QueryError
from text2sql.run.context import RunContext
from text2sql.run.run import Run
from text2sql.run.state import State
from text2sql.source.view import View

BATCH = 10_000


async def write_files(state: State, context: RunContext) -> State:
    """If the run has an output folder. A file that cannot be written leaves a warning, and does not cost the answer."""
    run, folder = context.run, context.run.out
    if folder is None:
        return state
    return await in_thread_until_cancelled(lambda cancelled: _write(state, run, folder, context.view, cancelled))


def _write(state: State, run: Run, folder: Path, view: View, cancelled: threading.Event) -> State:
    answer = answer_from(state, run, view)
    suffixes = []
    if answer.sql and answer.status != "refused":
        suffixes.append(".sql")
    if answer.columns and answer.status == "answered":
        suffixes.append(".csv")
    for suffix in [*suffixes, ".json"]:
        path = folder / f"{run.id}{suffix}"
        run.files.append(path)  # The JSON lists itself.
        try:
            if suffix == ".sql":
                write_text(path, f"{answer.sql}\n")
            elif suffix == ".csv":
                export(answer, path, view, max(run.budget.seconds_left, 1), cancelled)
            else:
                write_text(path, f"{answer_from(state, run, view).to_json()}\n")
        except (OSError, QueryError) as error:
            run.files.pop()
            state = state.with_warning(f"{path} was not written: {getattr(error, 'strerror', None) or error}")
    return state


def export(answer: Answer, path: Path, view: View, timeout: float, cancelled: threading.Event | None = None) -> int:
    """As xlsx if the path ends so, and else as CSV. A truncated answer's query runs again. Returns the row count."""

    def write(path: Path, columns: Sequence[str], batches: Iterable[Iterable[Row]]) -> None:
        if path.suffix.lower() == ".xlsx":
            write_xlsx(path, columns, with_real_dates(batches, formats_of(result_of(answer))))
        else:
            write_csv(path, columns, batches)

    if not answer.truncated:
        write(path, answer.columns, [answer.rows])
        return len(answer.rows)
    sizes = []
    with view.stream(answer.sql or "", timeout, cancelled) as (columns, fetch):

        def batches() -> Iterator[list[Row]]:
            while rows := fetch(BATCH):
                sizes.append(len(rows))
                yield rows

        write(path, columns, batches())
    return sum(sizes)
