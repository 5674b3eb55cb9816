"""How often `selection` picks a right query among published ones, by its vote and with a model as the judge.

SET is a folder of files of predictions in DATA, or one JSON file with a list of queries for each question's id. The
judge is reached through batch files in --batch, as for `bench run`. Without it, a tie goes to the first candidate.
"""

import asyncio
import datetime as dt
import tempfile
from pathlib import Path
from typing import Annotated

from typer import Option

from text2sql.base.events import ignore
from text2sql.base.files import write_text
from text2sql.base.records import read_json
from text2sql.config.file import find_config
from text2sql.config.models import Models
from text2sql.node import Attempt, Node, RunContext, State
from text2sql.testing import ScriptedModel

from .batch import BatchFiles, BatchRunner
from .benchmark import Benchmark, load_benchmark
from .predictions import read_predictions
from .runner import Contender, Runner
from .script import run_script

PLAN = """
given: [schema_linking, {module}.Given, selection]
nodes: {{selection: {{judge_below: {share}}}, execute_sql: {{check: {check}}}}}
"""
_queries: dict[str, list[str]] = {}
"""By the text of their question."""


class Given(Node):
    """Makes candidates of the published queries."""

    provides = ("query",)

    async def run(self, state: State, context: RunContext) -> State:
        queries = _queries[state.task.question]
        return state.replace(candidates=tuple(Attempt(sql=sql, origin="given") for sql in queries))


def main(
    name: str,
    data: Path,
    queries: Annotated[str, Option("--set")],
    database: Annotated[list[str] | None, Option()] = None,
    judge_below: float = 0,
    check: Annotated[bool, Option(help="Mend the candidates, and put those without a doubt first.")] = True,
    batch: Path | None = None,
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_text(path := Path(folder) / "agent.yml", PLAN.format(module=__name__, share=judge_below, check=check))
        config = find_config(path)
    whole = load_benchmark(name, data, None, config)
    benchmark = whole.on(whole.dataset.chosen(databases=database or []))
    _read_queries(whole, benchmark, data / queries)
    files = BatchFiles(batch) if batch else None
    if files:
        runner: Runner = BatchRunner(benchmark, config, Contender("given", "openai/judge"), files)
    else:
        models = Models({"first": ScriptedModel(lambda _: "1")})
        runner = Runner(benchmark, config, Contender("given", "first"), cache=False, models=models)
    questions = [question for question in benchmark.dataset.questions if _queries.get(question.text)]
    outcomes = [asyncio.run(runner.ask(question, dt.date(2025, 1, 1), ignore, []))[0] for question in questions]
    if files and files.pending:
        print(f"Wrote {len(files.pending)} requests to {files.write_pending()}.")
        return
    right, calls = (
        sum(one.is_right for one in outcomes if one),
        sum(one.usage.calls for one in outcomes if one and one.usage),
    )
    print(f"{right} of {len(outcomes)} right, with {calls} calls to the judge.")


def _read_queries(whole: Benchmark, chosen: Benchmark, path: Path) -> None:
    questions = chosen.dataset.questions
    if path.is_dir():
        systems = [read_predictions(file, whole.dataset.questions, questions) for file in sorted(path.iterdir())]
        by_id = {question.id: [sql for one in systems if (sql := one.get(question.id))] for question in questions}
    else:
        by_id = read_json(path)
    _queries.update({question.text: by_id.get(question.id, []) for question in questions})


if __name__ == "__main__":
    run_script(main, __doc__)
