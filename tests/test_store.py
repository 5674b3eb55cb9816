import datetime as dt
import json
import signal
import sqlite3
import threading
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest
from conftest import cli, cli_json, command, make_db, nodes_of, on_server, until, write
from forking import Forked
from servers import PASSWORD

from text2sql import ConfigError, Text2SQL
from text2sql.config.file import find_config
from text2sql.errors import ModelError
from text2sql.store import migrations
from text2sql.store.records import SavedRun, timestamp
from text2sql.store.runs import RunStore, open_store
from text2sql.store.storage import QuerySpec, StorageError
from text2sql.testing import ScriptedModel

COUNT = "SELECT count(*) FROM orders"


def saved(id, **fields):
    task = {"question": "a\0'b", "today": "2026-01-01"}
    return SavedRun(id=id, task=task, origin={"db": "x"}, **{"source": "x", **fields})


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, tmp_path):
    is_file = request.param == "sqlite"
    return RunStore(tmp_path / "runs.db" if is_file else on_server(request.getfixturevalue("postgres"), "SELECT 1"))


def test_the_storage_interface(store):
    runs = store.runs
    runs.save(first := saved("a"))
    runs.upsert(saved("b", source="y"))
    runs.upsert(saved("b", source="z"))
    runs.update(first := first.replace(status="failed"))
    assert (runs.load("a"), runs.load("c"), runs.count(QuerySpec())) == (first, None, 2)
    assert [one.id for one in runs.query(QuerySpec({"source": ["x", "z"]}, 1, 1, newest_first="created"))] == ["a"]
    assert not runs.update(saved("c"))
    assert not runs.update(first, status="running")
    with pytest.raises(StorageError):
        runs.save(first)
    assert (runs.delete("a"), runs.delete("a")) == (True, False)


@pytest.mark.parametrize("has_fault", [False, True])
def test_writes_that_queue_up_are_committed_together_and_fail_alone(store, has_fault):
    is_busy, is_free, causes, connections = threading.Event(), threading.Event(), [], []

    def submit(id):
        def save():
            with store.transaction() as connection:
                connections.append(connection)
                store.runs.save(saved(id))

        return store.writer.submit(save, causes.append)

    store.writer.submit(lambda: (is_busy.set(), is_free.wait(10)), causes.append)
    is_busy.wait(10)
    writes = [submit(id) for id in ("a", "a" if has_fault else "b", "c")]
    is_free.set()
    for one in writes:
        one.result(10)
    assert [run.id for run in store.runs.query(QuerySpec({}))] == (["a", "c"] if has_fault else ["a", "b", "c"])
    assert causes == (["'a' is already saved."] if has_fault else [])
    assert has_fault or len(set(connections)) == 1


def test_an_answer_comes_back_with_its_python_values():
    db = make_db("kinds.duckdb", "CREATE TABLE t(a INT)")
    answer = Text2SQL(db).sql("SELECT 1.10::DECIMAL(30,20), DATE '2024-02-29', 'a'::BLOB, {'k': [1]}, 2::HUGEINT << 90")
    assert answer.rows[0][:3] == (Decimal("1.1"), dt.date(2024, 2, 29), b"a")
    assert open_store(find_config()).answer(answer.run_id) == answer


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("finished", range(4))
def test_resuming_repeats_no_finished_call(shop, server, finished, ending):
    """The calls: two of generate_sql, one of reflect, and one of a spliced reflect."""
    script = ["Sorry", "SELECT weight FROM orders", "SELECT height FROM orders", COUNT]
    hold = threading.Event()
    server.replies = [*script[:finished], lambda _: hold.wait(60) and None, *script[finished:]]
    process = Forked(command("ask", "How many?", "--db", shop, *server.flags))
    until(lambda: len(server.requests) > finished)
    process.send_signal(ending)
    process.wait(30)
    hold.set()
    (run,) = cli_json("runs", "list")["runs"]
    assert run["status"] == "interrupted"
    answer = cli_json("runs", "resume", run["run_id"])
    assert (answer["rows"], answer["run_id"], answer["usage"]["calls"]) == ([[3]], run["run_id"], 4)
    assert (len(server.requests), sum(step["spliced"] for step in answer["trace"])) == (5, 4)


def test_a_failed_run_resumes_after_its_finished_steps_in_every_branch(shop):
    write("agent.yml", "both: [schema_linking, {parallel: [fixed, fixed]}, generate_sql, execute_sql]")
    model = ScriptedModel("SELECT weight FROM orders", "SELECT height FROM orders", ModelError("down"), COUNT)
    agent = Text2SQL(shop, model, plan="both")
    failed = agent.ask("How many?")
    answer = agent.resume(failed.run_id)
    assert (failed.status, answer.rows, len(model.requests)) == ("failed", [(3,)], 4)
    assert [one.sql for one in answer.attempts[:-1]] == [one.sql for one in failed.attempts]
    assert sorted(nodes_of(answer)) == sorted([*nodes_of(failed), "execute_sql"])
    assert agent.resume(failed.run_id) == answer


def test_runs_are_listed_shown_and_deleted(shop):
    id = cli_json("sql", COUNT, "--db", shop)["run_id"]
    assert id in cli("runs", "list").stdout
    assert cli_json("runs", "show", id)["rows"] == [[3]]
    assert cli("runs", "delete", id, "other").returncode == 2
    assert cli_json("runs", "delete", id) == {"deleted": 1}
    assert "no saved run" in cli("runs", "show", id).stderr
    assert open_store(find_config()).journal.count(QuerySpec()) == 0


def test_old_runs_go_only_if_the_configuration_says_so(shop):
    store = open_store(find_config())
    store.runs.save(saved("old", created=timestamp(8)))
    Text2SQL(shop).sql(COUNT)
    assert store.runs.load("old")
    write("agent.yml", "runs: {keep_days: 7}")
    Text2SQL(shop).sql(COUNT)
    write("agent.yml", "runs: {save: false}")
    Text2SQL(shop).sql(COUNT)
    assert (store.runs.load("old"), store.runs.count(QuerySpec())) == (None, 2)


def test_old_runs_go_also_if_the_first_try_is_rolled_back(tmp_path):
    store = RunStore(tmp_path / "runs.db", keep_days=7)
    store.runs.save(saved("old", created=timestamp(8)))
    with pytest.raises(StorageError), store.transaction():
        store.begin(saved("new"))
        store.runs.save(saved("new"))
    store.begin(saved("new"))
    assert [run.id for run in store.runs.query(QuerySpec())] == ["new"]


def test_no_password_is_stored(postgres, server):
    url, own = on_server(postgres), on_server(postgres, "SELECT 1")
    write("agent.yml", json.dumps({"runs": {"url": own}}))
    server.replies = [(401, {}, {}), COUNT]
    id = cli_json("ask", "How many?", "--db", url, *server.flags, code=1)["run_id"]
    assert PASSWORD not in str(postgres.run("SELECT * FROM text2sql_runs, text2sql_entries", own.rpartition("/")[2]))
    assert "Give it again" in cli("runs", "resume", id).stderr
    assert cli_json("runs", "resume", id, "--db", url)["rows"] == [[3]]


def test_a_run_of_another_database_is_not_resumed(shop):
    with pytest.raises(ConfigError, match="is about"):
        Text2SQL("demo").resume(Text2SQL(shop).sql(COUNT).run_id)


def test_migrations_run_in_order_and_a_later_store_is_left_alone(monkeypatch):
    path = Path("runs.db").resolve()
    RunStore(path).runs.save(saved("a"))
    with monkeypatch.context() as later:
        later.setitem(migrations.MIGRATIONS, max(migrations.MIGRATIONS) + 1, ("CREATE TABLE more (a)",))
        assert RunStore(path).runs.load("a")
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("SELECT count(*) FROM more").fetchone() == (0,)
    with pytest.raises(StorageError, match="later release"):
        RunStore(path).runs.load("a")


def test_a_run_that_failed_on_what_the_model_wrote_asks_it_again(shop):
    agent = Text2SQL(shop, ScriptedModel("SELECT weight FROM orders", COUNT), plan="fixed")
    failed = agent.ask("How many?")
    assert (failed.status, agent.resume(failed.run_id).rows) == ("failed", [(3,)])


def test_a_run_under_way_is_not_deleted():
    open_store(find_config()).runs.save(saved("busy"))
    assert "still under way" in cli("runs", "delete", "busy").stderr
