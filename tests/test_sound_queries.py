"""No rule may change the result of a sound query, however much it looks like a slip.

The files in cases/sound have a query a line. A line such as `-- engines: duckdb postgres` holds until the next one.
To save time, DuckDB and PostgreSQL get only a part of the queries that suit every engine. ALL_SOUND=1 gives them all.
"""

import os
import re
import sqlite3
from contextlib import closing
from functools import partial

import duckdb
import psycopg
import pytest
from conftest import ROOT, fenced, make_db, on_server, write

from text2sql import Text2SQL
from text2sql.testing import ScriptedModel

FOLDER = ROOT / "tests" / "cases" / "sound"
SCHEMA = (FOLDER / "schema.sql").read_text(encoding="utf-8")
KINDS = sorted(path.stem for path in FOLDER.glob("*.sql") if path.stem != "schema")
ENGINES = ("sqlite", "duckdb", "postgres")
STRIDE = 1 if os.environ.get("ALL_SOUND") else 6


def queries(kind):
    """Each query of a file, with the engines that it suits."""
    engines = ENGINES
    for line in (FOLDER / f"{kind}.sql").read_text(encoding="utf-8").splitlines():
        if line.startswith("-- engines:"):
            engines = line.split()[2:]
            assert engines and set(engines) <= set(ENGINES), line
        elif line and not line.startswith("--"):
            yield line, engines


def is_asked(engine, position, engines):
    if engine == "sqlite" or engines != ENGINES:
        return engine in engines
    return (position + ENGINES.index(engine)) % STRIDE == 0


def comparable(sql, rows):
    """The order of the rows counts only if the outermost query asks for one."""
    outermost, nested = sql, True
    while nested:
        outermost, nested = re.subn(r"\([^()]*\)", "", outermost)
    rows = [tuple(row) for row in rows]
    return rows if "ORDER BY" in outermost else sorted(rows, key=repr)


class Engine:
    def __init__(self, name, database, connect):
        self.name, self.sql = name, None
        # The driver goes first, since DuckDB will not open one file in two ways at once.
        with closing(connect()) as connection:
            suited = [sql for kind in KINDS for sql, engines in queries(kind) if name in engines]
            self.expected = {sql: connection.execute(sql).fetchall() for sql in suited}
        self.agent = Text2SQL(database, ScriptedModel(lambda _: fenced(self.sql)), plan="fixed")

    def offence(self, sql):
        self.sql = sql
        answer = self.agent.ask("A question")
        if answer.status == "answered" and comparable(sql, answer.rows) == comparable(sql, self.expected[sql]):
            return None
        rules = ", ".join(dict.fromkeys(repair.rule for repair in answer.repairs))
        return f"[{rules or answer.status}] {sql}\n    -> {answer.error or answer.sql}"


@pytest.fixture(scope="module", params=ENGINES)
def engine(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    if request.param == "postgres":
        database = on_server(request.getfixturevalue("postgres"), SCHEMA)
        connect = partial(psycopg.connect, database, autocommit=True)
    else:
        database = make_db(folder / f"dealer.{request.param}", SCHEMA)
        connect = partial({"sqlite": sqlite3, "duckdb": duckdb}[request.param].connect, str(database))
    with pytest.MonkeyPatch.context() as patch:  # This fixture is made before the `home` of any test.
        patch.chdir(folder)
        patch.setenv("TEXT2SQL_HOME", str(folder / "home"))
        write("agent.yml", "runs: {save: false}")
        made = Engine(request.param, database, connect)
    with made.agent.view.kept_open():
        yield made


def test_there_are_at_least_500_different_queries():
    written = [sql for kind in KINDS for sql, _ in queries(kind)]
    assert len(written) == len(set(written)) >= 500


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_a_sound_query_gives_the_rows_of_its_engine(engine, kind):
    asked = [sql for position, (sql, engines) in enumerate(queries(kind)) if is_asked(engine.name, position, engines)]
    offenders = [offence for sql in asked if (offence := engine.offence(sql))]
    assert not offenders, f"{len(offenders)} of {len(asked)} gave other rows:\n" + "\n".join(offenders)
