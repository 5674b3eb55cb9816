"""Opt in with TRINO_HOME, a folder made by `micromamba create -p FOLDER -c conda-forge trino-server`."""

import os
import subprocess
import time
from pathlib import Path

import pytest
from conftest import fenced, namespace, write
from servers import free_port

from text2sql import Text2SQL
from text2sql.db.connect import open_database
from text2sql.errors import QueryError, QueryTimeout
from text2sql.testing import ScriptedModel

pytestmark = pytest.mark.skipif("TRINO_HOME" not in os.environ, reason="TRINO_HOME is not set")


@pytest.fixture(scope="module")
def trino(tmp_path_factory):
    home, etc, port = Path(os.environ["TRINO_HOME"]), tmp_path_factory.mktemp("trino"), free_port()
    server = next(home.rglob("plugin/tpch")).parent.parent
    for name in ("tpch", "memory"):
        write(etc / "etc" / "catalog" / f"{name}.properties", f"connector.name={name}")
        (etc / "plugin").mkdir(exist_ok=True)
        (etc / "plugin" / name).symlink_to(server / "plugin" / name)
    settings = f"http-server.http.port={port}\ndiscovery.uri=http://127.0.0.1:{port}\nplugin.dir={etc}/plugin"
    config = write(etc / "etc" / "config.properties", settings)
    node = [f"-Dnode.{one}" for one in ("environment=test", "bind-ip=127.0.0.1", "internal-address=127.0.0.1")]
    java = [
        next(home.rglob("bin/java")),
        "-Xmx2G",
        "-Djdk.attach.allowAttachSelf=true",
        "--add-modules=jdk.incubator.vector",
    ]
    with (etc / "log").open("w") as log:
        arguments = [*java, *node, f"-Dconfig={config}", "-cp", f"{server}/lib/*", "io.trino.server.TrinoServer"]
        process = subprocess.Popen(arguments, cwd=etc, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 180
        while "SERVER STARTED" not in (said := (etc / "log").read_text()):
            assert process.poll() is None and time.monotonic() < deadline, said[-3000:]
            time.sleep(0.5)
        yield f"trino://tester@127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


def test_a_question_is_mended_and_runs_on_the_server(trino):
    model = ScriptedModel(fenced("SELECT count(*) FROM nations WHERE name = 'France';"))
    answer = Text2SQL(f"{trino}/tpch/tiny", model).ask("Is France there?")
    assert answer.rows == [(1,)], answer
    assert "Trino" in model.prompts[0]


def test_a_cap_a_deadline_and_an_estimate(trino):
    db = open_database(f"{trino}/tpch/sf1000")
    assert db.query("SELECT orderkey FROM lineitem").truncated
    with pytest.raises(QueryTimeout):
        db.query("SELECT max(comment) FROM lineitem", timeout=2)
    namespace(f"{trino}/tpch/sf1", max_estimate=100_000)
    assert [Text2SQL().sql(f"SELECT max(comment) FROM {t}").status for t in ("nation", "lineitem")] == [
        "answered",
        "refused",
    ]


def test_the_transaction_alone_stops_a_write(trino, monkeypatch):
    db = open_database(f"{trino}/memory/default")
    monkeypatch.setattr(db, "guard", lambda sql, access: sql)
    with pytest.raises(QueryError, match=r"(?i)read.only"):
        db.query("CREATE TABLE made AS SELECT 1 AS n")
    assert db.query("SELECT count(*) FROM information_schema.tables WHERE table_name = 'made'").rows == ((0,),)
