"""Time and memory for a made-up schema of many tables, in SQLite."""

import os
import random
import resource
import shutil
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from text2sql import Text2SQL
from text2sql.base.events import ignore
from text2sql.base.files import cache_dir
from text2sql.knowledge.embeddings import load_embedder
from text2sql.testing import ScriptedModel

COLUMNS = 20
QUESTIONS = 30
WORDS = 6000


def measure(size: int) -> dict[str, float]:
    """From an empty cache, but for the embedding model. The language model is instant."""
    load_embedder(ignore)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(cache_dir() / "models" / "all-MiniLM-L6-v2", Path(folder, "cache/models/all-MiniLM-L6-v2"))
        os.environ["TEXT2SQL_HOME"] = folder
        questions = _make(Path(folder, "many.db"), size)
        started = time.perf_counter()
        agent = Text2SQL(Path(folder, "many.db"), ScriptedModel(lambda _: "SELECT 1"), plan="fixed")
        agent.ask(questions.popitem()[1])
        first = time.perf_counter() - started
        steps = [agent.ask(question).trace[0].seconds for question in questions.values()]
        found = sum(table in agent.link(question).to_dict()["tables"] for table, question in questions.items())
    return {
        "first question, s": round(first, 1),
        "linking, median ms": round(1000 * statistics.median(steps)),
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        f"found of {len(questions)}": found,
    }


def _make(path: Path, size: int) -> dict[str, str]:
    chance = random.Random(0)
    words = ["".join(chance.choice("bcdfglmnprstv") + chance.choice("aeiou") for _ in range(3)) for _ in range(WORDS)]
    names: list[str] = []
    questions = {}
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("BEGIN")
        for position in range(size):
            name = "_".join(chance.sample(words, 3))
            columns = list(dict.fromkeys("_".join(chance.sample(words, 2)) for _ in range(COLUMNS - 2)))
            own = ", ".join(f"{column} {'TEXT' if at % 3 == 0 else 'INTEGER'}" for at, column in enumerate(columns))
            key = f"REFERENCES {chance.choice(names[-50:])}(id)" if names else ""
            connection.execute(f"CREATE TABLE {name} (id INTEGER PRIMARY KEY, parent INTEGER {key}, {own})")
            connection.execute(f"INSERT INTO {name} (id, {columns[0]}) VALUES (1, ?)", [chance.choice(words)])
            names.append(name)
            if position % (size // QUESTIONS) == 0:
                questions[name] = f"What is the total {columns[1]} of {name} by {columns[0]}?".replace("_", " ")
        connection.commit()
    return questions
