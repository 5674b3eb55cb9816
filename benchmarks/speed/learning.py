"""How long `learn` takes, and how little a question reads after it."""

import os
import shutil
import time
from pathlib import Path
from unittest.mock import patch

from text2sql import Text2SQL
from text2sql.base.records import read_records
from text2sql.db.database import Database
from text2sql.demo import warehouse
from text2sql.demo.warehouse.growth import add_queries, add_tables
from text2sql.testing import ScriptedModel

from .commands import COMMAND, timed

TABLE = """
CREATE TABLE IF NOT EXISTS learn_{number} AS SELECT
  i AS id, i % 5000 AS learn_0_id, (ARRAY['new', 'paid', 'Paid ', 'void'])[1 + i % 4] AS status, 'Name ' || i AS name,
  (i * 37 % 10000) / 100.0 AS amount, DATE '2024-01-01' + i % 700 AS made_on, nullif(i % 7, 0) AS rating,
  jsonb_build_object('plan', 'p' || i % 3) AS extra
FROM generate_series(1, {rows}) AS i"""


def on_postgres(url: str, tables: int, rows: int) -> dict[str, float]:
    """Makes the tables `learn_N`, of eight columns, if the database lacks them."""
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        for number in range(tables):
            connection.execute(TABLE.format(number=number, rows=rows))
        connection.execute("VACUUM ANALYZE")
    return {f"s, {run}": _learn("--db", url) for run in ("learn", "learn again")}


def on_log(queries: int, folder: Path) -> dict[str, float]:
    database, log = (Path(shutil.copy(path, folder)) for path in warehouse.warehouse_files())
    add_tables(database, 400)
    add_queries(log, database, queries)
    agent, started = Text2SQL(database, ScriptedModel(), query_log=log), time.perf_counter()
    _ = agent.view.catalog
    return {"s, reading the log": time.perf_counter() - started}


def queries_a_question() -> dict[str, float]:
    """On the demo warehouse, each in a new `Text2SQL`, with a script that replies with the gold query."""
    Text2SQL("demo_warehouse", ScriptedModel()).learn()
    counts = []
    for question in read_records(warehouse.FOLDER / "questions.jsonl"):
        agent = Text2SQL("demo_warehouse", ScriptedModel(question.text("gold_sql")), plan="fixed")
        with patch.object(Database, "query", autospec=True, side_effect=Database.query) as query:
            agent.ask(question.text("question"), today=question.text("today"))
        counts.append(query.call_count - 1)
    return {"queries besides its own, mean": sum(counts) / len(counts), "at most": max(counts)}


def _learn(*flags: str) -> float:
    return timed(COMMAND, "learn", *flags, "--out", os.devnull)[0]
