import asyncio
import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from text2sql.cli.main import run
from text2sql.errors import ConfigError

from . import accounts, commands, crowding, files, graphs, learning, local, ollama, serving

app = Typer(add_completion=False, no_args_is_help=True)


def _show(figures: Mapping[str, float], prefix: str = "") -> None:
    for name, value in figures.items():
        print(f"{value:10,.{0 if isinstance(value, int) else 3}f}  {prefix}{name}")


def _measure_peer(python: Path) -> Mapping[str, float]:
    done = subprocess.run([python, "-P", graphs.__file__, "dbgpt.core.awel"], capture_output=True, text=True)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        raise ConfigError(f"{python} cannot run dbgpt ({cause}). Install dbgpt==0.8.2 and cloudpickle there.")
    figures: dict[str, float] = json.loads(done.stdout.splitlines()[-1])
    return figures


@app.command()
def engine(
    peer: Annotated[Path | None, Option(help="The Python of an environment with dbgpt and cloudpickle.")] = None,
) -> None:
    """The graph engine, beside DB-GPT's."""
    theirs = _measure_peer(peer) if peer else {}
    _show(asyncio.run(graphs.measure("text2sql.awel")) | asyncio.run(graphs.growth("text2sql.awel")))
    _show(theirs, "dbgpt: ")


@app.command("local")
def later_questions(weights: Path) -> None:
    """`ask` with this GGUF file, after a first question: alone, and beside a busy process."""
    _show(local.later_questions(weights))


@app.command("ollama")
def beside_ollama(program: Path, weights: Path) -> None:
    """The default plan with this GGUF file of SmolLM3, beside the plain prompt through that Ollama program."""
    _show(ollama.beside_ollama(program, weights))


@app.command()
def cold(repeats: int = 5) -> None:
    """`ask` and `--help`, beside importing litellm."""
    _show(commands.cold(repeats))


@app.command()
def warm(questions: int = 200) -> None:
    """A question through `reflection`, saved, with a scripted model."""
    _show(commands.warm(questions))


@app.command()
def learn(url: str, tables: int = 200, rows: int = 100_000) -> None:
    """`learn` on a PostgreSQL database of your own, in which it first makes the tables."""
    _show(learning.on_postgres(url, tables, rows))


@app.command()
def crowd(url: str, slow: int = 40) -> None:
    """A quick question beside slow queries, on a PostgreSQL database of your own, in which it makes a table."""
    _show(crowding.beside_slow_queries(url, slow))


@app.command()
def csv(megabytes: int = 100) -> None:
    """Loading a CSV file, beside DuckDB's own reader."""
    _show(files.csv(Path(os.environ["TEXT2SQL_HOME"]), megabytes))


@app.command()
def parquet(megabytes: int = 1000) -> None:
    """The first answer on a Parquet file, beside DuckDB's query."""
    _show(files.parquet(Path(os.environ["TEXT2SQL_HOME"]), megabytes))


@app.command()
def workbook(rows: int = 500_000) -> None:
    """Loading a workbook, beside calamine alone."""
    _show(files.workbook(Path(os.environ["TEXT2SQL_HOME"]), rows))


@app.command()
def across(url: str, rows: int = 10_000_000) -> None:
    """A sum joined to a sheet, beside that sum alone, on a PostgreSQL database in which it first makes the table."""
    _show(files.across(Path(os.environ["TEXT2SQL_HOME"]), url, rows))


@app.command()
def log(queries: int = 100_000) -> None:
    """Reading a query log about 400 tables."""
    _show(learning.on_log(queries, Path(os.environ["TEXT2SQL_HOME"])))


@app.command()
def probes() -> None:
    """The queries that a question sends after `learn`."""
    _show(learning.queries_a_question())


@app.command()
def load(questions: int = 1000, users: bool = False, rounds: int = 3) -> None:
    """100 clients, and a model that takes half a second. With --users, as 100 users of 10 roles beside no accounts."""
    if users:
        _show(accounts.beside_no_accounts(questions, 0.5, rounds, Path(os.environ["TEXT2SQL_HOME"])))
    else:
        _show(serving.load(questions, delay=0.5, readings=1))


@app.command()
def killed(times: int = 5) -> None:
    """kill -9 under load: does each answer that was delivered have its audit record?"""
    _show(accounts.killed(times, Path(os.environ["TEXT2SQL_HOME"])))


@app.command()
def memory(questions: int = 5000) -> None:
    """The server's resident memory as it answers. Linux only."""
    _show(serving.load(questions, delay=0, readings=5))


@app.command()
def workers(broker: str, questions: int = 200) -> None:
    """A benchmark on two workers, of which one is killed midway, beside a local run."""
    _show(serving.on_workers(broker, questions, Path(os.environ["TEXT2SQL_HOME"])))


with tempfile.TemporaryDirectory() as os.environ["TEXT2SQL_HOME"]:
    run(lambda: app)
