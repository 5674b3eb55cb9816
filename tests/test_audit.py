"""The audit trail, limits and usage."""

import csv
import datetime as dt
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import sqlalchemy as sa
from conftest import cli, cli_json, fenced, serving
from team import TOTAL, WEST, As, served, team_config
from text2sql.benchmarks.speed.accounts import killed

from text2sql import LimitReached, Text2SQL
from text2sql.config.file import find_config
from text2sql.store.runs import open_store
from text2sql.store.storage import StorageError
from text2sql.team.limits import period_around
from text2sql.testing import ScriptedModel

ANA = {"roles": ["sales"], "attributes": {"region": "West"}}


@pytest.fixture(params=["sqlite", "postgres"])
def store(request):
    """The top-level keys of agent.yml that name it."""
    return (
        {"runs": {"url": request.getfixturevalue("postgres").database("SELECT 1")}}
        if request.param == "postgres"
        else {}
    )


def test_the_trail_has_who_and_what_but_no_cell_and_cannot_be_changed(store):
    team_config(top=store)
    held = "SELECT c.name FROM orders o JOIN customers c ON c.id = customer_id"
    held += f" WHERE status = 'held {WEST}' AND total = 20"
    with served(ScriptedModel(fenced(held), lambda _: fenced("-- unanswerable: No weather."))) as client:
        run = client.ana.ask("=Who is on hold?")["run_id"]
        client.ana.get(f"runs/{run}/download")
        client.bo.sql("DELETE FROM orders")
        assert client.bo.get("audit").status_code == 403
        for user in (client.ana, client.bo):
            user.ask("The weather?")
        text = client.root.get("audit").text
        asked, *others = records = list(map(json.loads, text.splitlines()))
        assert [(one["user"], one["kind"], one["status"]) for one in records[:4]] == [
            ("ana", "question", "answered"),
            ("ana", "download", ""),
            ("bo", "query", "refused"),
            ("bo", "refusal", "denied"),
        ]
        assert (asked["tables"], asked["rows"], asked["calls"], others[0]["rows"]) == (["customers", "orders"], 1, 1, 1)
        assert (WEST in text, asked["queries"][0]["sql"].endswith("status = ? AND total = ?")) == (False, True)
        usage = client.root.get("usage").json()
        assert [usage["failing"][0][key] for key in ("question", "failed", "asked")] == ["The weather?", 2, 2]
        assert [one["user"] for one in client.bo.get("usage").json()["users"]] == ["bo"]
    cli("team", "audit", "out/trail.csv", "--user", "ana")
    with Path("out/trail.csv").open() as file:
        assert [row["question"] for row in csv.DictReader(file)] == ["'=Who is on hold?", "", "The weather?"]
    assert cli_json("team", "usage")["users"][0]["questions"] == 2
    assert "The weather?" in cli("team", "usage").stdout
    cli("runs", "delete", "--older-than", 0)
    kept = open_store(find_config())
    for change in ("DELETE FROM text2sql_audit", "UPDATE text2sql_audit SET who = 'x'"):
        with pytest.raises(StorageError, match="append-only"), kept.transaction() as connection:
            connection.execute(sa.text(change))
    assert len(list(kept.audit.records())) == len(records) + 1


def test_an_answer_that_cannot_be_put_on_record_is_not_given(monkeypatch):
    def fail(*_):
        raise StorageError("The disk is full.")

    team_config()
    with served() as client:
        monkeypatch.setattr("text2sql.store.audit.AuditTrail.append", fail)
        refused = client.ana.post("sql", sql=TOTAL)
        assert (refused.status_code, "rows" in refused.json()) == (503, False)


def test_limits_of_users_and_roles(store, server):
    pool = {"namespaces": {"dw": {}}, "limits": {"tokens": 200}, "shared_limits": [{"questions": 3, "per": "month"}]}
    users = {
        "ana": ANA | {"limits": {"questions": 1, "per": "month"}},
        "cy": {"roles": ["pool"]},
        "di": {"roles": ["pool"]},
    }
    team_config(top=store, roles={"pool": pool}, users=users)
    server.replies = [fenced(TOTAL)]
    with serving(*server.flags) as client:
        ana, cy, di = (As(client, name * 2) for name in users)
        first, second, streamed = (ana.post("ask", question="Total?", stream=stream) for stream in (False, False, True))
        assert [one.status_code for one in (first, second, streamed, ana.post("sql", sql=TOTAL))] == [
            200,
            429,
            429,
            200,
        ]
        assert ("1 question each month" in second.text, int(second.headers["Retry-After"]) > 0) == (True, True)
        assert [(one["limit"], one["used"]) for one in ana.get("usage").json()["limits"]] == [
            ("1 question each month", 1)
        ]
        assert "200 tokens each day" in [cy.post("ask", question="Total?") for _ in range(3)][-1].text
        assert "the role pool" in [di.post("ask", question="Total?") for _ in range(2)][-1].text
    with pytest.raises(LimitReached):
        Text2SQL(model=ScriptedModel()).ask("Total?", user="ana")


def test_a_limit_on_cost(server):
    priced = {"model": "openai/stub", "base_url": server.url, "input_price": 10_000, "output_price": 0}
    models = {"priced": priced, "unpriced": {"model": "openai/stub", "base_url": server.url}}
    team_config(
        top={"models": models, "target": "priced"}, users={"ana": ANA | {"limits": {"cost": 0.5, "per": "month"}}}
    )
    server.replies = [fenced(TOTAL)]
    with served() as client:
        assert "cannot be kept" in client.ana.ask("Total?", model="unpriced")["warnings"][-1]
        assert [client.ana.post("ask", question="Total?").status_code for _ in range(2)] == [200, 429]


def test_two_servers_share_one_limit_and_their_runs(postgres, server):
    store = {"runs": {"url": postgres.database("SELECT 1")}}
    team_config(top=store, users={"ana": ANA | {"limits": {"questions": 7, "per": "month"}}})
    server.replies = [fenced(TOTAL)]
    with serving(*server.flags) as first, serving(*server.flags) as second, ThreadPoolExecutor(20) as threads:
        anas = [As(one, "anaana") for one in (first, second)]
        statuses = list(threads.map(lambda n: anas[n % 2].post("ask", question="Total?").status_code, range(20)))
        assert sorted(statuses) == [200] * 7 + [429] * 13
        assert [ana.get("runs").json()["total"] for ana in anas] == [7, 7]


@pytest.mark.slow
def test_every_delivered_answer_has_its_record_after_a_kill(tmp_path):
    found = killed(1, tmp_path)
    assert (found["answers delivered"] >= 60, found["without a record"]) == (True, 0)


def test_periods_go_by_the_calendar():
    now = dt.datetime(2025, 12, 31, 23, 59, 30, tzinfo=dt.UTC)
    starts = {per: period_around(now, per)[0].isoformat()[5:16] for per in ("minute", "hour", "day", "month")}
    assert list(starts.values()) == ["12-31T23:59", "12-31T23:00", "12-31T00:00", "12-01T00:00"]
    assert {period_around(now, per)[1] for per in starts} == {dt.datetime(2026, 1, 1, tzinfo=dt.UTC)}
