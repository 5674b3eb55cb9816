"""One question of a benchmark as a flow, so that a worker can ask and score it."""

import datetime as dt
import json
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from text2sql.answer.answer import Answer
from text2sql.awel import DAG, MapOperator, WorkflowRunner
from text2sql.awel.threads import in_thread
from text2sql.base.events import Listener, ignore
from text2sql.base.files import stamp
from text2sql.config.file import Config, find_config
from text2sql.config.origin import origin_of
from text2sql.config.setup import Setup
from text2sql.errors import ConfigError
from text2sql.workers.asking import ADVICE

from .benchmark import Benchmark, load_benchmark
from .outcome import Outcome
from .question import Question
from .runner import Contender, Runner

Json = dict[str, Any]
CONCURRENCY = 8


class RemoteRunner(Runner):
    """The workers read the data set from the same path."""

    def __init__(
        self, benchmark: Benchmark, config: Config, contender: Contender, cache: bool, on: WorkflowRunner
    ) -> None:
        super().__init__(benchmark, config, contender, cache)
        origin = origin_of(Setup(benchmark.db or "demo", contender.model, base_url=contender.base_url), config)
        origin.arguments(ADVICE)
        self._on, self.concurrency = on, CONCURRENCY
        self._job = {
            "name": benchmark.name,
            "data": benchmark.data and str(benchmark.data.resolve()),
            "db": benchmark.db and origin.db,
            "config": origin.config,
            "contender": asdict(contender) | {"model": origin.model},
            "cache": cache,
            "options": {key: str(path) for key in ("dbt", "query_log") if (path := getattr(benchmark.options, key))},
            "exact_columns": benchmark.options.exact_columns,
        }

    async def ask(
        self, question: Question, today: dt.date, listener: Listener, earlier: list[Answer]
    ) -> tuple[Outcome, bool]:
        if question.conversation:
            raise ConfigError("Workers take single questions. Run a benchmark of conversations without --runner.")
        call = {"run": self._job, "id": question.id, "question": question.text, "today": today}
        outcome, is_outage = (await self._on.execute_workflow(_judge, call)).output
        return Outcome(**outcome), is_outage


class _Judge(MapOperator[Json, Any]):
    async def map(self, call: Json) -> tuple[Json, bool]:
        job = call["run"] | {"config": self.current_dag_context.variables.get("config") or call["run"]["config"]}
        versions = tuple(stamp(Path(job[key])) for key in ("config", "data") if job[key])
        runner = await in_thread(_opened, json.dumps(job), versions)
        question = next((one for one in runner.benchmark.dataset.questions if one.id == call["id"]), None)
        if question is None or question.text != call["question"]:
            raise ConfigError(f"The question {call['id']} in {job['data']} is not the caller's. Restart the worker.")
        outcome, is_outage = await runner.ask(question, dt.date.fromisoformat(call["today"]), ignore, [])
        assert outcome  # Only a batch leaves a question open.
        return outcome.to_dict(), is_outage


@lru_cache(4)
def _opened(text: str, versions: object) -> Runner:
    job = json.loads(text)
    config = find_config(job["config"])
    benchmark = load_benchmark(job["name"], job["data"] and Path(job["data"]), job["db"], config)
    benchmark = benchmark.knowing({key: Path(path) for key, path in job.get("options", {}).items()})
    benchmark = benchmark.knowing({"exact_columns": job.get("exact_columns", benchmark.options.exact_columns)})
    return Runner(benchmark, config, Contender(**job["contender"]), job["cache"])


with DAG("text2sql.bench") as JUDGE:
    _judge = _Judge(task_name="judge")
