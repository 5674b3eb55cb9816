"""Scores queries that exist already: a saved run's, or anyone's predictions."""

from collections.abc import Iterator, Mapping

from .benchmark import Benchmark
from .judging import judged, scorer_for, with_first
from .outcome import Outcome
from .predictions import Predictions

OF_THE_ANSWER = ("usage", "warnings", "repairs", "confidence", "restated", "asked_back")


def score_predictions(benchmark: Benchmark, predictions: Predictions) -> Iterator[Outcome]:
    databases = benchmark.open_databases()
    for question in benchmark.dataset.questions:
        scorer = scorer_for(question, benchmark.rules.scorer, databases)
        yield scorer if isinstance(scorer, Outcome) else judged(scorer, predictions.get(question.id))


def score_again(benchmark: Benchmark, saved: Mapping[str, Outcome]) -> Iterator[Outcome]:
    databases = benchmark.open_databases()
    for question in benchmark.dataset.questions:
        if old := saved.get(question.id):
            scorer = scorer_for(question, benchmark.rules.scorer, databases)
            if isinstance(scorer, Outcome) or not old.is_scored:
                yield scorer if isinstance(scorer, Outcome) else old
            else:
                new = with_first(judged(scorer, old.sql, old.status, old.error), scorer, old.first_sql)
                yield new.replace(**{name: getattr(old, name) for name in OF_THE_ANSWER})
