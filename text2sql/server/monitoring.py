"""Prometheus metrics. Their labels come from the configuration, so a client cannot make them grow."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from text2sql.answer.answer import Answer

BUCKETS = (0.05, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180, 900)


class Monitor:
    def __init__(self) -> None:
        own = self.registry = CollectorRegistry()
        ProcessCollector(registry=own)
        self.running = Gauge("text2sql_runs_under_way", "Runs under way.", registry=own)
        self._runs = Counter("text2sql_runs", "Runs that have ended.", ["db", "plan", "status"], registry=own)
        self._seconds = Histogram("text2sql_run_seconds", "Time of a run.", ["plan"], buckets=BUCKETS, registry=own)
        self._calls = Counter("text2sql_model_calls", "Model calls.", registry=own)
        self._tokens = Counter("text2sql_model_tokens", "Tokens.", ["direction"], registry=own)

    def ended(self, db: str, plan: str, answer: Answer | None) -> None:
        self._runs.labels(db, plan, answer.status if answer else "interrupted").inc()
        if answer:
            self._seconds.labels(plan).observe(answer.usage.seconds)
            self._calls.inc(answer.usage.calls)
            self._tokens.labels("input").inc(answer.usage.input_tokens)
            self._tokens.labels("output").inc(answer.usage.output_tokens)
