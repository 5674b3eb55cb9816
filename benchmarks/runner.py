"""Asks a benchmark's questions, and saves each outcome as it arrives."""

import asyncio
import datetime as dt
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from text2sql import Text2SQL
from text2sql.answer.answer import Answer
from text2sql.answer.history import history_after
from text2sql.awel.threads import in_thread
from text2sql.base.events import Listener, ignore
from text2sql.config.file import Config
from text2sql.config.models import Models
from text2sql.config.namespaces import choose_namespace
from text2sql.config.origin import Origin
from text2sql.config.setup import Setup, root_scope
from text2sql.config.source_settings import ScopedSettings
from text2sql.db.connect import without_secrets
from text2sql.errors import DatabaseUnavailable, ModelError
from text2sql.language.english.common import counted
from text2sql.llm.cache import ReplyCache
from text2sql.plans.plans import Plans
from text2sql.plans.show import as_data
from text2sql.plans.tree import NodeStep, walk
from text2sql.resources import Resources
from text2sql.run.request import RunRequest, Task

from .benchmark import Benchmark
from .judging import judged, scorer_for, with_first
from .log import Manifest, RunLog
from .outcome import Outcome
from .question import Question
from .scorers.base import Scorer

HOSTED_CONCURRENCY = 4
MAX_OUTAGES = 5
"""Questions in a row that meet one, before the run stops."""


@dataclass(frozen=True)
class Contender:
    plan: str | None = None
    model: str | None = None
    base_url: str | None = None
    nodes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


class Runner:
    def __init__(
        self,
        benchmark: Benchmark,
        config: Config,
        contender: Contender,
        cache: bool = True,
        models: Models | None = None,
    ) -> None:
        """Checks the plan and its models, so that a mistake leaves no run behind."""
        self.benchmark = benchmark
        self._config = config
        namespace = choose_namespace(benchmark.db, config)[0] if benchmark.db else None
        scope = root_scope(config, namespace, Setup(**vars(contender)))
        models = models or Models()
        plans = Plans(scope, models)
        self._plan = plans.get().tree
        self._settings = {
            "budget": plans.budget.model_dump(),
            **as_data(self._plan, models),
            **benchmark.deciding_options(),
        }
        steps = [step for step in walk(self._plan) if isinstance(step, NodeStep) and step.prompt]
        self._models = list(dict.fromkeys(models.get(step.scope.model_of(step.name), step.scope) for step in steps))
        # A local model serves one request at a time, and waiting for it would count as latency.
        self.concurrency = 1 if any(model.is_serial for model in self._models) else HOSTED_CONCURRENCY
        self._databases = benchmark.open_databases(ScopedSettings(scope))
        replies = ReplyCache() if cache else None
        self._agents = {
            name: Text2SQL.of(Resources(view, plans, config, Origin(db=view.name), saves_runs=False, replies=replies))
            for name, view in self._databases.items()
        }

    def manifest(self, today: dt.date | None) -> Manifest:
        benchmark, file = self.benchmark, self._config.file
        is_file = benchmark.db and "://" not in benchmark.db and Path(benchmark.db).is_file()
        return Manifest(
            version=version("text2sql"),
            started=dt.datetime.now().astimezone().replace(microsecond=0),
            benchmark=benchmark.name,
            data=str(benchmark.data.resolve()) if benchmark.data else None,
            db=str(Path(benchmark.db or "").resolve()) if is_file else benchmark.db and without_secrets(benchmark.db),
            config=str(file.resolve()) if file else None,
            data_hash=benchmark.digest(),
            ids=tuple(question.id for question in benchmark.dataset.questions),
            plan=self._plan.name,
            model=", ".join(model.name for model in self._models),
            today=today or dt.date.today(),
            settings=self._settings,
        )

    async def run(
        self,
        log: RunLog,
        today: dt.date,
        concurrency: int | None = None,
        on_outcome: Callable[[Outcome], None] = lambda outcome: None,
        listener: Listener = ignore,
    ) -> None:
        """Asks what the log lacks. Raises ModelError if the model is out of service."""
        done = log.outcomes()
        conversations = self.benchmark.dataset.conversations()
        todo = iter([turns for turns in conversations if any(turn.id not in done for turn in turns)])
        missed: list[Outcome] = []
        in_a_row, kept = 0, f"The run is kept in {log.folder}. The same command resumes it."

        def stopped(why: str) -> ModelError:
            return ModelError(f"{why}: {missed[-1].error}\n{kept}")

        async def asked() -> AsyncIterator[tuple[Outcome, bool]]:
            """A conversation that was cut short starts again, since its later turns need the earlier answers."""
            for turns in todo:
                earlier: list[Answer] = []
                for question in turns:
                    outcome, is_outage = await self.ask(question, today, listener, earlier)
                    if outcome is None:
                        break
                    if question.id not in done:
                        yield outcome, is_outage
                    if is_outage:
                        break

        async def work() -> None:
            """An outage is no answer, right or wrong. It is not saved, so a resumed run asks again."""
            nonlocal in_a_row
            async for outcome, is_outage in asked():
                if is_outage:
                    missed.append(outcome)
                    if (in_a_row := in_a_row + 1) >= MAX_OUTAGES:
                        raise stopped(f"The model failed on {MAX_OUTAGES} questions in a row")
                else:
                    in_a_row = 0 if outcome.is_scored else in_a_row
                    log.append(outcome)
                    on_outcome(outcome)

        workers = [asyncio.create_task(work()) for _ in range(concurrency or self.concurrency)]
        try:
            await asyncio.gather(*workers)
        except DatabaseUnavailable as error:
            raise DatabaseUnavailable(f"The database is not available: {error}\n{kept}") from error
        finally:
            for worker in workers:
                worker.cancel()
        if missed:
            raise stopped(f"An outage left {counted(len(missed), 'question')} open")

    async def ask(
        self, question: Question, today: dt.date, listener: Listener, earlier: list[Answer]
    ) -> tuple[Outcome | None, bool]:
        """With whether the model or the database was out of service. None leaves the question for a later run.

        `earlier` has our own answers to the conversation so far, and gains this one.
        """
        scorer = await in_thread(scorer_for, question, self.benchmark.rules.scorer, self._databases)
        if isinstance(scorer, Outcome):
            return scorer, False
        answer = await self.answer(question, today, listener, earlier[-1] if earlier else None)
        earlier.append(answer)
        outcome = await in_thread(_outcome, answer, scorer)
        outages = [call.error for step in answer.trace for call in step.calls if call.is_outage]
        outages += [step.error for step in answer.trace if step.is_outage]
        return (outcome.replace(error=outages[0]), True) if outages else (outcome, False)

    async def answer(
        self, question: Question, today: dt.date, listener: Listener = ignore, follows: Answer | None = None
    ) -> Answer:
        task = Task(question=question.text, evidence=question.evidence, today=question.today or today, is_a_test=True)
        agent = self._agents[question.db]
        if follows:
            task = task.replace(history=history_after(follows, agent.view))
        return await agent.arun(RunRequest(task=task), listener)


def _outcome(answer: Answer, scorer: Scorer) -> Outcome:
    outcome = judged(scorer, answer.sql, answer.status, answer.error)
    nodes = [step.node for step in answer.trace]
    first = nodes.index("reflect") if "reflect" in nodes else len(nodes)
    has_spliced = any(step.round for step in answer.trace[first + 1 :])
    before = [step.sql for step in answer.trace[:first] if step.sql and has_spliced]
    outcome = outcome.replace(
        usage=answer.usage,
        warnings=tuple(answer.warnings),
        repairs=tuple(repair.rule for repair in answer.repairs),
        confidence=answer.confidence,
        restated=answer.restated,
        asked_back=answer.clarify.question if answer.clarify else "",
    )
    return with_first(outcome, scorer, before[-1] if before else None)
