"""python -m text2sql.benchmarks.row_rules sqlite|duckdb|postgresql://..."""

import tempfile
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from text2sql.cli.main import run
from text2sql.errors import ConfigError

from .comparing import compare, make_file
from .data import script

SUFFIXES = {"sqlite": ".db", "duckdb": ".duckdb"}
MOST_SHOWN = 10

app = Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def main(
    engine: Annotated[str, Argument(help="sqlite, duckdb, or the URL of a PostgreSQL where databases may be made.")],
    queries: Annotated[int, Option(min=1)] = 20_000,
    seed: int = 0,
) -> None:
    """Compare generated queries under a row rule with the same on a copy that holds only the permitted rows."""
    with ExitStack() as stack:
        places: list[str | Path]
        if engine in SUFFIXES:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            places = [make_file(folder / f"shop{n}{SUFFIXES[engine]}", bool(n)) for n in range(2)]
        elif engine.startswith("postgresql://"):
            places = [stack.enter_context(_database(engine, script(bool(n)))) for n in range(2)]
        else:
            raise ConfigError("Name sqlite, duckdb, or a URL that begins with postgresql://.")
        counts, faults = compare(places[0], places[1], queries, seed)
    print(*faults[:MOST_SHOWN], *(f"{verdict}: {number:,}" for verdict, number in counts.items()), sep="\n")
    raise Exit(1 if counts["other rows"] or counts["marks shown"] else 0)


@contextmanager
def _database(url: str, statements: str) -> Iterator[str]:
    import psycopg
    from sqlalchemy import make_url

    name = f"text2sql_rules_{uuid.uuid4().hex[:8]}"
    own = make_url(url).set(database=name).render_as_string(hide_password=False)
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            with psycopg.connect(own) as connection:
                connection.execute(f"{statements} ANALYZE")
            yield own
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


if __name__ == "__main__":
    run(lambda: app)
