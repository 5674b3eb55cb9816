"""Proposals, their review, and the examples as a regression suite."""

import json
from pathlib import Path

import pytest
import yaml
from conftest import asked_in, cli, cli_json, fenced, make_db, until, write
from team import EAST, SALES, TOTAL, As, served, team_config

from text2sql import AccessDenied, Text2SQL
from text2sql.testing import ScriptedModel

PAID = f"{TOTAL} WHERE status = 'paid'"


def documents(path):
    return list(yaml.safe_load_all(Path(path).read_text()))[1:]


def only_proposal(client):
    (proposal,) = client.rae.get("proposals").json()["proposals"]
    return proposal


def test_nothing_is_verified_until_a_reviewer_approves():
    team_config()
    with served(ScriptedModel(lambda _: fenced(TOTAL))) as client:
        run = client.ana.ask("Revenue?")["run_id"]
        said = client.ana.post(f"runs/{run}/feedback", verdict="right").json()
        assert (said["proposed"], said["saved_example"], Path("examples.yml").exists()) == (True, False, False)
        id = only_proposal(client)["id"]
        assert {client.ana.post(f"proposals/{id}/approve").status_code, client.ana.get("proposals").status_code} == {
            403
        }
        assert client.rae.get(f"proposals/{id}").json()["rows"] == [[4330]]
        assert client.rae.post(f"proposals/{id}/preview", sql=PAID).json()["rows"] == [[310]]
        assert client.rae.post(f"proposals/{id}/approve", sql="DELETE FROM orders").status_code == 400
        assert client.rae.post(f"proposals/{id}/approve", sql=PAID).json()["status"] == "approved"
        assert "decided already" in client.root.post(f"proposals/{id}/reject").json()["detail"]
        (example,) = documents("examples.yml")
        assert (example["sql"], example["approved"]["by"], example["approved"]["proposed_by"]) == (PAID, "rae", "ana")
        reused = client.bo.ask("revenue")
        assert (reused["rows"], reused["from_example"]) == ([[300]], True)

        client.bo.post(f"runs/{reused['run_id']}/feedback", verdict="wrong", comment="Held orders count.")
        assert client.bo.ask("revenue")["from_example"]
        wrong = only_proposal(client)
        assert (wrong["kind"], wrong["comment"]) == ("wrong", "Held orders count.")
        client.rae.post(f"proposals/{wrong['id']}/approve")
        assert not client.bo.ask("revenue")["from_example"]
    with pytest.raises(AccessDenied):
        Text2SQL(user="ana").save_example("Revenue?", TOTAL)


def test_a_change_of_mind_is_no_correction_and_its_author_learns_the_decision():
    team_config()
    with served(ScriptedModel(fenced(TOTAL))) as client:
        run = client.ana.ask("Revenue?")["run_id"]
        for verdict in ("wrong", "wrong", "right"):
            client.ana.post(f"runs/{run}/feedback", verdict=verdict)
        proposal = only_proposal(client)
        assert (proposal["kind"], client.ana.get(f"runs/{run}").json()["review"]) == ("right", None)
        client.rae.post(f"proposals/{proposal['id']}/reject", reason="It counts held orders.")
        decision = {"status": "rejected", "reviewer": "rae", "reason": "It counts held orders."}
        assert client.ana.get(f"runs/{run}").json()["review"] == decision
        assert [(one["failed"], one["asked"]) for one in client.root.get("usage").json()["failing"]] == [(1, 1)]


def test_a_corrected_query_replaces_its_authors_earlier_word():
    team_config()
    with served(ScriptedModel(lambda _: fenced(TOTAL))) as client:
        run = client.ana.ask("Revenue?")["run_id"]
        client.ana.post(f"runs/{run}/feedback", verdict="wrong", comment="Only paid.")
        for sql in ("SELECT nope FROM orders", f"{TOTAL} WHERE id > 0", PAID):
            client.ana.sql(sql, instead_of=run)
        proposal = only_proposal(client)
    assert [proposal[key] for key in ("kind", "question", "sql", "comment")] == [
        "corrected",
        "Revenue?",
        PAID,
        "Only paid.",
    ]
    assert proposal["id"] in cli("review", "list").stdout
    assert cli_json("review", "show", proposal["id"], "--user", "rae")["rows"] == [[310]]
    assert cli("review", "reject", proposal["id"], "--reason", "No.").returncode == 0
    assert (cli_json("review", "list"), Path("examples.yml").exists()) == ({"proposals": []}, False)


def test_a_correction_after_this_is_wrong_withdraws_the_example_behind_the_answer():
    team_config()
    Text2SQL().save_example("Total in region West?", f"{PAID} AND region = 'West'")
    with served(ScriptedModel(lambda _: fenced(TOTAL))) as client:
        run = client.rae.ask("Total in region East?")["run_id"]
        client.rae.post(f"runs/{run}/feedback", verdict="wrong")
        client.rae.sql(f"{TOTAL} WHERE region = 'East'", instead_of=run)
        client.rae.post(f"proposals/{only_proposal(client)['id']}/approve")
        assert client.rae.ask("Total in region West?")["rows"] == [[30]]


def test_a_kept_choice_waits_too_and_lands_in_the_notes():
    team_config(namespace={"notes": str(write("notes.yml", "version: 1"))})
    asking = f"{fenced(TOTAL)}\nASK: Which orders count?\nOPTION: All\nOPTION: Paid ones\n{fenced(PAID)}"
    with served(model := ScriptedModel(lambda _: asking)) as client:
        run = client.ana.ask("Revenue?")["run_id"]
        assert client.ana.post(f"runs/{run}/choose", option=2, keep=True).json()["rows"] == [[10]]
        assert documents("notes.yml") == []
        client.rae.post(f"proposals/{only_proposal(client)['id']}/approve", note="Revenue is of paid orders.")
        client.bo.ask("Revenue?")
    assert documents("notes.yml")[0]["approved"]["by"] == "rae"
    assert "Revenue is of paid orders." in model.prompts[-1]


def test_a_reviewer_under_a_row_rule_sees_no_proposal_about_other_rows():
    lead = {"roles": ["lead"], "attributes": {"region": "West"}}
    team_config(roles={"lead": {"review": True, "namespaces": {"dw": SALES}}}, users={"lee": lead})
    with served(ScriptedModel(lambda _: fenced(TOTAL))) as client:
        for user, question in ((client.ana, "Revenue?"), (client.bo, f"Revenue of Beta {EAST}?")):
            user.post(f"runs/{user.ask(question)['run_id']}/feedback", verdict="right")
        lee, theirs = As(client, "leelee"), client.rae.get("proposals").json()["proposals"][0]
        assert [one["by"] for one in lee.get("proposals").json()["proposals"]] == ["ana"]
        assert lee.get(f"proposals/{theirs['id']}").status_code == 404


def test_a_server_with_its_own_files_lands_what_another_approved(postgres, monkeypatch):
    monkeypatch.setattr("text2sql.team.landing.SECONDS_BETWEEN_LOOKS", 0)
    store, model = {"runs": {"url": postgres.database("SELECT 1")}}, ScriptedModel(lambda _: fenced(TOTAL))
    team_config(top=store)
    team_config(Path("team.db").resolve(), top=store, path="other/agent.yml")
    with served(model) as client, served(model, config="other/agent.yml") as other:
        client.ana.post(f"runs/{client.ana.ask('Revenue?')['run_id']}/feedback", verdict="right")
        client.rae.post(f"proposals/{only_proposal(other)['id']}/approve")
        until(lambda: other.bo.ask("Revenue?")["from_example"])
        assert documents("other/examples.yml") == documents("examples.yml")
    Path("other/examples.yml").unlink()
    with served(model, config="other/agent.yml") as other:
        assert not other.bo.ask("Revenue?")["from_example"]


def test_the_examples_are_a_regression_suite(server):
    team_config()
    shop = Text2SQL()
    queries = {
        "Revenue?": PAID,
        "How many buyers?": "SELECT count(*) FROM customers",
        "Mails?": 'SELECT "email" FROM customers',
    }
    for question, sql in queries.items():
        shop.save_example(question, sql)
    replies = queries | {"Revenue?": TOTAL, "Mails?": "SELECT id, email FROM customers"}
    server.replies = [lambda body: fenced(replies[asked_in(body)])]
    report = cli_json("examples", "test", *server.flags, code=1)
    assert [one["outcome"] for one in report["examples"]] == ["other rows", "passed", "passed"]
    assert PAID not in json.dumps([body for body in server.requests if asked_in(body) == "Revenue?"])
    known = write("known.json", json.dumps(report))
    assert cli("examples", "test", *server.flags, "--known", known).returncode == 0
    make_db("team.db", "ALTER TABLE customers DROP COLUMN email")
    done = cli("examples", "test", "--no-ask")
    assert (done.returncode, "query fails: Mails?" in done.stdout, "Revenue" in done.stdout) == (1, True, False)
    assert cli_json("runs", "list")["total"] == 0
