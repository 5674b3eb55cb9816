"""A quick question while slow ones hold the same server's connections."""

import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from text2sql import Text2SQL
from text2sql.testing import ScriptedModel

SET_UP = """
CREATE TABLE IF NOT EXISTS crowd_quick AS SELECT n FROM generate_series(1, 1000) AS n;
CREATE OR REPLACE VIEW crowd_slow AS SELECT 1 AS n FROM pg_sleep(120)"""
REPEATS = 60
SECONDS_TO_SETTLE = 4


def beside_slow_queries(url: str, slow: int) -> dict[str, float]:
    """The slow ones wait rather than compute, as if the server had processors of its own."""
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(SET_UP)
    agent, cancelled = Text2SQL(url, ScriptedModel(lambda _: "SELECT max(n) FROM crowd_quick")), threading.Event()

    def seconds() -> float:
        started = time.perf_counter()
        assert agent.ask("What is the highest n?").rows
        return time.perf_counter() - started

    seconds()
    alone = statistics.median(seconds() for _ in range(REPEATS))
    with ThreadPoolExecutor(slow) as threads:
        try:
            for _ in range(slow):
                threads.submit(agent.view.query, "SELECT n FROM crowd_slow", 1, 100, cancelled)
            time.sleep(0.1)
            at_once = seconds()
            time.sleep(SECONDS_TO_SETTLE)
            beside = statistics.median(seconds() for _ in range(REPEATS))
        finally:
            cancelled.set()
    return {
        "ms, alone": 1000 * alone,
        "times as long beside them": beside / alone,
        "ms, as they arrive": 1000 * at_once,
    }
