"""Published queries whose verdicts are known, each run as if a capable model had just written it."""

import asyncio
import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from text2sql import Answer
from text2sql.base.records import read_json
from text2sql.config.file import Config
from text2sql.config.models import Models
from text2sql.sql.catalog import Catalog
from text2sql.testing import ScriptedModel

from .benchmark import load_benchmark
from .judging import judged, scorer_for
from .outcome import Outcome
from .predictions import read_predictions
from .question import Question
from .runner import Contender, Runner


@dataclass(frozen=True)
class Replayed:
    question: Question
    is_right: bool
    answer: Answer
    catalog: Catalog


class Replay:
    def __init__(self, name: str, data: Path, databases: list[str]) -> None:
        self._whole, self._data = load_benchmark(name, data, None, Config()), data
        self._benchmark = self._whole.on(self._whole.dataset.chosen(databases=databases))
        self._views = self._benchmark.open_databases()
        self._sql = ""
        models = Models({"replay": ScriptedModel(lambda _: f"```sql\n{self._sql}\n```")})
        self._runner = Runner(self._benchmark, Config(), Contender("fixed", "replay"), cache=False, models=models)
        self._seen: dict[tuple[str, str], Replayed] = {}

    def labelled(self) -> Iterator[Replayed]:
        """Those of `labelled.json`, with its labels."""
        for one in read_json(self._data / "labelled.json"):
            if one["db_id"] in self._views:
                question = Question(str(one["id"]), one["db_id"], one["question"], one["evidence"])
                yield Replayed(question, one["label"], self._answer(question, one["sql"]), self._catalog(question))

    def predictions(self, path: Path) -> Iterator[Replayed]:
        """With the benchmark's verdicts on the queries that the product ran."""
        questions = self._benchmark.dataset.questions
        queries = read_predictions(path, self._whole.dataset.questions, questions)
        for question in questions:
            if (sql := queries.get(question.id)) and (found := self.one(question, sql)):
                yield found

    def one(self, question: Question, sql: str) -> Replayed | None:
        if (question.id, sql) not in self._seen:
            scorer = scorer_for(question, self._benchmark.rules.scorer, self._views)
            if isinstance(scorer, Outcome):
                return None
            answer = self._answer(question, sql)
            is_right = judged(scorer, answer.sql, answer.status).is_right
            self._seen[question.id, sql] = Replayed(
                question, is_right, replace(answer, trace=[]), self._catalog(question)
            )
        return self._seen[question.id, sql]

    def _catalog(self, question: Question) -> Catalog:
        return self._views[question.db].catalog

    def _answer(self, question: Question, sql: str) -> Answer:
        self._sql = sql
        return asyncio.run(self._runner.answer(question, dt.date(2025, 1, 1)))
