"""Files that users bring to a server."""

import shutil

import pytest
from conftest import fenced, serving, write
from team import EAST, As, served, team_config

from text2sql.testing import ScriptedModel

TARGETS = b"area,target\nWest,25\nEast,4000\n"
ACROSS = "SELECT area, sum(total) - max(target) AS above FROM orders JOIN targets ON area = region GROUP BY area"


def upload(user: As, name, content):
    return user.send("POST", "uploads", params={"name": name}, content=content)


def test_an_upload_is_its_users_and_is_asked_under_their_rights(home):
    team_config()
    model = ScriptedModel(lambda _: fenced(ACROSS))
    with served(model) as client:
        id = upload(client.ana, "../../targets.csv", TARGETS).json()["id"]
        answer = client.ana.ask("How far over target?", uploads=[id], plan="fixed")
        assert (answer["rows"], EAST in "".join(model.prompts)) == ([["West", 5]], False)
        client.ana.post(f"runs/{answer['run_id']}/share", readers=["*"])
        for other in (client.bo, client.root):
            assert other.get("uploads").json()["uploads"] == []
            assert [other.get(f"uploads/{id}").status_code, other.send("DELETE", f"uploads/{id}").status_code] == [
                404
            ] * 2
            assert other.post("ask", question="Any?", uploads=[id]).status_code == 404
            assert "West" not in other.get(f"runs/{answer['run_id']}").text
            assert other.get(f"runs/{answer['run_id']}/download").status_code == 404
    shutil.rmtree(home / "cache" / "uploads")
    with served(model) as client:
        assert client.ana.ask("And again?", follows=answer["run_id"], plan="fixed")["rows"] == [["West", 5]]
        assert client.ana.send("DELETE", f"uploads/{id}").status_code == 204
        assert client.ana.get(f"runs/{answer['run_id']}").json()["rows"] == [["West", 5]]
        assert "deleted" in client.ana.post("ask", question="More?", follows=answer["run_id"]).text
    assert list((home / "cache" / "uploads").iterdir()) == []


def test_uploads_from_before_there_were_accounts_go_to_the_admins(shop):
    with serving("--db", shop) as client:
        json = {"Content-Type": "application/json"}
        id = client.post("/api/v1/uploads?name=targets.csv", content=TARGETS, headers=json).json()["id"]
    team_config()
    with served(ScriptedModel(fenced("SELECT count(*) FROM targets"))) as client:
        assert [len(user.get("uploads").json()["uploads"]) for user in (client.ana, client.root)] == [0, 1]
        assert client.root.ask("How many?", uploads=[id], plan="fixed")["rows"] == [[2]]


def test_an_answer_says_that_verified_examples_were_not_used():
    team_config()
    write("examples.yml", "{question: How far over target, sql: SELECT 1}")
    with served(ScriptedModel(lambda _: fenced(ACROSS))) as client:
        id = upload(client.ana, "targets.csv", TARGETS).json()["id"]
        assert "not used beside an upload" in client.ana.ask("How far over target?", uploads=[id])["warnings"][0]


@pytest.mark.parametrize(
    ("name", "content", "status", "said"),
    [
        ("run.exe", b"MZ", 400, "must end in"),
        ("empty.csv", b"", 400, "is empty"),
        ("torn.xlsx", b"PK\x03\x04 no more", 400, "torn.xlsx"),
        ("large.csv", b"a\n" + b"1\n" * 1000, 413, ""),
    ],
    ids=["kind", "empty", "torn", "large"],
)
def test_a_file_that_cannot_be_used_is_not_kept(home, name, content, status, said):
    team_config(max_upload=1000)
    with served() as client:
        reply = upload(client.ana, name, content)
        assert (reply.status_code, said in reply.text, str(home) in reply.text) == (status, True, False)
        assert client.ana.get("uploads").json()["uploads"] == []


def test_an_upload_has_its_own_limit():
    team_config(max_body=10)
    with served() as client:
        assert [upload(client.ana, "t.csv", TARGETS).status_code, client.ana.post("sql", sql=ACROSS).status_code] == [
            201,
            413,
        ]
