"""Users and roles, over HTTP, MCP, flows and Python."""

import asyncio
import io
import json
import zipfile
from pathlib import Path

import httpx2
import pytest
from conftest import cli, cli_json, fenced, serving, until, write
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from team import EAST, HIDDEN, SALES, TOTAL, WEST, As, served, team_config

from text2sql import AccessDenied, ConfigError, Text2SQL
from text2sql.awel import DAG, EventTrigger, HttpTrigger, MapOperator, ScheduleTrigger
from text2sql.flows.operators import Ask
from text2sql.testing import ScriptedModel

NAMES = "SELECT c.name, o.status, o.total FROM orders o JOIN customers c ON c.id = o.customer_id"


def answering(sql=TOTAL):
    return ScriptedModel(lambda _: fenced(sql))


def test_each_user_sees_their_own_rows_and_runs():
    team_config(token="old-token")
    earlier = Text2SQL().sql(TOTAL).run_id
    with served(answering()) as client:
        totals = {name: getattr(client, name).ask("Total?") for name in ("ana", "bo", "rae")}
        assert [one["rows"] for one in totals.values()] == [[[30]], [[4300]], [[4330]]]
        assert [run["run_id"] for run in client.ana.get("runs").json()["runs"]] == [totals["ana"]["run_id"]]
        for id in (totals["bo"]["run_id"], earlier):
            tried = [client.ana.get(f"runs/{id}"), client.ana.get(f"runs/{id}/download")]
            tried += [client.ana.send("DELETE", f"runs/{id}"), client.ana.post(f"runs/{id}/resume")]
            tried += [
                client.ana.post("ask", question="?", follows=id),
                client.ana.post(f"runs/{id}/share", readers=["*"]),
            ]
            assert {one.status_code for one in tried} == {404}
        for admin in (client.root, As(client, "old-token")):
            assert admin.get("runs").json()["total"] == 4
            assert admin.get(f"runs/{earlier}").json()["rows"] == [[4330]]
        assert [As(client, token).get("runs").status_code for token in ("", "ana", "a.b.c")] == [401] * 3
        assert client.get("/metrics", headers={"Authorization": "Bearer anaana"}).status_code == 403


def test_a_role_names_its_databases():
    team_config(roles={"tourist": {"namespaces": {"demo": {}}}}, users={"tom": {"roles": ["tourist"]}})
    with served() as client:
        tom = As(client, "tomtom")
        assert tom.get("databases").json()["databases"] == []
        assert [tom.post("sql", sql="SELECT 1", **db).status_code for db in ({}, {"db": "dw"})] == [403, 403]
    with pytest.raises(AccessDenied, match="has no role for it"):
        Text2SQL("team.db", user="ana")
    assert cli_json("sql", TOTAL, "--user", "ana")["rows"] == [[30]]
    assert "email" not in cli("schema", "--user", "ana").stdout
    assert "There is no user 'anna'" in cli("sql", TOTAL, "--user", "anna").stderr


def test_a_shared_link_runs_again_under_the_readers_rights():
    team_config()
    model = ScriptedModel(
        fenced(TOTAL), fenced(f"{TOTAL} WHERE status = 'held {WEST}'"), fenced(f"{TOTAL} WHERE id > 3")
    )
    with served(model) as client:
        plain, quoting = (client.ana.ask(question)["run_id"] for question in ("Total?", "Total on hold?"))
        hidden = client.rae.sql("SELECT email FROM customers")["run_id"]
        assert "Did you mean 'bo'" in client.ana.post(f"runs/{plain}/share", readers=["boo"]).json()["detail"]
        for owner, id, readers in (
            (client.ana, plain, ["bo"]),
            (client.ana, quoting, ["role:sales"]),
            (client.rae, hidden, ["*"]),
        ):
            assert owner.post(f"runs/{id}/share", **{"with": readers}).json()["shared_with"] == readers
        assert client.bo.get("runs", whose="shared").json()["total"] == 3
        opened = client.bo.get(f"runs/{plain}").json()
        assert (opened["rows"], opened["user"], opened["usage"]["calls"]) == ([[4300]], "bo", 0)
        assert client.bo.get(f"runs/{plain}/download").text.split() == ["total", "4300"]
        asked_again = client.bo.get(f"runs/{quoting}")
        assert (asked_again.json()["rows"], WEST in asked_again.text) == ([[4000]], False)
        assert (client.bo.get(f"runs/{hidden}").status_code, client.rae.get(f"runs/{plain}").status_code) == (403, 404)
        assert client.bo.send("DELETE", f"runs/{plain}").status_code == 403
        assert client.rae.get("proposals").json() == {"proposals": []}
        client.ana.post(f"runs/{plain}/share", readers=[])
        assert client.bo.get(f"runs/{plain}").status_code == 404


def test_a_shared_answer_is_one_conversation_however_often_it_is_opened():
    team_config()
    with served() as client:
        run = client.ana.sql(TOTAL)["run_id"]
        client.ana.post(f"runs/{run}/share", readers=["bo"])
        assert [client.bo.get(f"runs/{run}").json()["rows"] for _ in range(3)] == [[[4300]]] * 3
        assert client.bo.get("conversations").json()["total"] == 1


def test_a_shared_follow_up_does_not_pass_on_what_the_model_saw():
    team_config()
    restated, own = f"Full question: What did Beta {EAST} spend?", f"SELECT total FROM spend WHERE name = 'Beta {EAST}'"
    model = ScriptedModel(fenced("SELECT min(name) FROM customers"), restated, fenced(own), lambda _: fenced(TOTAL))
    with served(model) as client:
        run = client.bo.ask("What did they spend?", follows=client.bo.ask("Who is first?")["run_id"])["run_id"]
        client.bo.post(f"runs/{run}/share", readers=["ana"])
        client.bo.post(f"runs/{run}/feedback", verdict="wrong")
        first, second = (client.ana.get(f"runs/{run}") for _ in range(2))
        assert (first.json()["question"], first.json()["run_id"]) == (
            "Who is first. What did they spend?",
            second.json()["run_id"],
        )
        client.ana.send("POST", "sql", content=b'{"sql": "SELECT 1", "db": "\\ud800"}')
        assert EAST not in first.text + client.root.get("audit", format="csv").text


def test_a_changed_role_takes_hold_at_once_even_for_earlier_runs(caplog):
    team_config()
    with served(model := answering()) as client:
        first = client.ana.sql(NAMES)["run_id"]
        team_config(users={"ana": {"roles": ["sales"], "attributes": {"region": "East"}}, "bo": None})
        assert (client.ana.sql(TOTAL)["rows"], client.bo.get("runs").status_code) == ([[4300]], 401)
        seen = [client.ana.get(f"runs/{first}"), client.ana.get(f"runs/{first}/download")]
        seen.append(client.ana.post("ask", question="In all?", follows=first))
        assert WEST not in "".join([*(one.text for one in seen), *model.prompts])
        text = Path("agent.yml").read_text()
        write("agent.yml", text.replace("hide:", "hid:"))
        assert (client.ana.get("runs").status_code, "unknown key 'hid'" in caplog.text) == (503, True)
        write("agent.yml", "")
        assert client.get("/api/v1/runs").status_code == 401
        write("agent.yml", text)
        assert client.ana.get("runs").status_code == 200


def test_a_token_can_be_kept_as_its_digest():
    made = dict(line.split(": ") for line in cli("team", "token").stdout.splitlines())
    team_config(users={"cy": {"roles": ["steward"], "token_sha256": made["token_sha256"].strip('"')}})
    with served() as client:
        assert As(client, made["token"]).get("me").json()["reviews"] == ["dw"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"users": {"cy": {"roles": ["sale"]}}}, "Did you mean 'sales'"),
        ({"users": {"cy": {"token": "anaana"}}}, "the same token"),
        ({"users": {"cy": {"token": "${NO_SUCH_TOKEN}"}}}, "NO_SUCH_TOKEN is not set"),
        ({"users": {"cy": {"limits": {"question": 3}}}}, "the key 'question' is not known"),
        ({"roles": {"x": {"namespaces": {"dww": {}}}}}, "Did you mean 'dw'"),
        ({"roles": {"x": {"namespaces": {"dw": {"row": {}}}}}}, "Did you mean 'rows'"),
        ({"roles": {"x": {"admin": True, "namespaces": {"dw": SALES}}}}, "sees everything"),
        ({"host_app": {"secret": "short"}}, "'secret' in service.host_app"),
    ],
)
def test_a_mistake_keeps_the_server_from_starting(change, said):
    team_config(**change)
    done = cli("serve", "--port", 0)
    assert (done.returncode, "agent.yml:" in done.stderr, said in done.stderr) == (2, True, True), done.stderr


def test_flows_run_for_whoever_starts_them():
    team_config(users={"cron": {"roles": ["sales"], "attributes": {"region": "East"}}})
    shop, got = Text2SQL(model=answering()), {}
    with DAG("asking") as asking:
        HttpTrigger("/total", "POST") >> Ask(shop)
    with DAG("events") as events:
        EventTrigger("/event") >> MapOperator(lambda _: got.update(event=shop.sql(TOTAL).rows))
    with DAG("timed") as timed:
        ScheduleTrigger("* * * * * *", user="cron") >> MapOperator(lambda _: got.update(timed=shop.sql(TOTAL).rows))
    with served(flows=[asking, events, timed]) as client:
        assert client.bo.post("awel/trigger/total", question="Total?").json()["rows"] == [[4300]]
        assert client.ana.post("awel/trigger/event").status_code == 202
        until(lambda: len(got) == 2)
    assert got == {"event": [(30,)], "timed": [(4300,)]}


async def test_mcp_over_http_runs_each_call_for_its_sender(server):
    team_config()
    server.replies = [fenced(NAMES)]

    async def calls_of(name, url):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {name * 2}"}) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            calls = [("run_sql", {"sql": NAMES}), ("ask", {"question": "Orders of alpha or beta?"})]
            calls += [("describe_table", {"table": "customers"}), ("find_tables", {"question": "alpha beta held"})]
            calls += [("check_sql", {"sql": f"{NAMES} WHERE c.name IN ('alpha', 'beta')"})]
            return "".join([(await client.call_tool(*call)).content[0].text for call in calls])

    with serving(*server.flags) as client:
        url = f"{client.base_url}/mcp"
        ana, bo = await asyncio.gather(calls_of("ana", url), calls_of("bo", url))
        assert [mark in text for text in (ana, bo) for mark in (WEST, EAST, HIDDEN)] == [
            True,
            False,
            False,
            False,
            True,
            False,
        ]
        assert client.post("/mcp", json={}).status_code == 401
        hello = {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {"name": "run_sql", "arguments": {"sql": TOTAL}},
        }
        older = {"Authorization": "Bearer bobo", "Accept": "application/json, text/event-stream"}
        assert "4300" in client.post("/mcp", json=hello, headers=older | {"MCP-Protocol-Version": "2025-06-18"}).text


@pytest.mark.slow
def test_no_cell_of_another_user_reaches_any_prompt_reply_error_or_file():
    quoting = f"SELECT sum(total) FROM orders WHERE status = 'held {EAST}'"
    write("log.sql", "".join(f"{quoting} AND id > {n} AND total {'<>' if n % 2 else '>'} 0;\n" for n in range(6)))
    examples = [
        {"question": f"Total of orders held {EAST}", "sql": quoting},
        {"question": f"Total of orders of Beta {EAST}", "sql": f"{TOTAL} WHERE customer_id = 2"},
        {"question": f"Total of orders of b@{HIDDEN}", "sql": "SELECT id FROM customers WHERE email LIKE 'b@%'"},
        {"question": f"Total of orders, not by Gamma {EAST}", "sql": TOTAL},
        {"question": "Total of orders of beta", "sql": f'{TOTAL} AS "Beta {EAST}"'},
        {"question": "Total of orders paid", "sql": f"{TOTAL} WHERE status = 'paid'"},
    ]
    write("examples.yml", "\n---\n".join(map(json.dumps, examples)))
    write("dbt/dbt_project.yml", "name: shop")
    write("dbt/models/orders.sql", "select 1")
    tested = {"name": "status", "tests": [{"accepted_values": {"values": ["paid", f"held {EAST}"]}}]}
    write("dbt/models/schema.yml", json.dumps({"models": [{"name": "orders", "columns": [tested]}]}))
    team_config(namespace={"query_log": "log.sql", "dbt": "dbt"}, top={"nodes": {"execute_sql": {"max_rows": 1}}})
    queries = [NAMES, "SELECT * FROM spend", "SELECT * FROM customers", f"{NAMES} WHERE c.name = 'beta'"]
    queries += [f"{NAMES} WHERE o.status = 'held'", "SELECT json(status) FROM orders", "SELECT mail FROM customers"]
    model = ScriptedModel(lambda _: fenced(queries[len(model.prompts) % len(queries)]))
    questions = ["Total of orders of beta or gamma, held?", "What does status mean?", "What data is there?"]

    def everything(user, others=()):
        replies = [user.post("sql", sql=sql) for sql in queries]
        for plan in ("reflection", "ensemble", "baseline"):
            replies += [user.post("ask", question=question, plan=plan) for question in questions]
        own = [reply.json()["run_id"] for reply in replies]
        replies.append(user.post("ask", question="Total of orders?", stream=True))
        for id in [*own, *others]:
            replies += [
                user.get(f"runs/{id}"),
                *(user.get(f"runs/{id}/download", format=kind) for kind in ("csv", "xlsx")),
            ]
            replies += [user.post(f"runs/{id}/{action}", **body) for action, body in actions.items()]
            replies += [user.post("ask", question="And?", follows=id), user.post("sql", sql=NAMES, instead_of=id)]
            replies += [user.get(f"runs/{id}/rows", sort=0), user.get(f"conversations/{id}")]
            replies.append(behind := user.post(f"runs/{id}/rows_behind", row=0))
            started = behind.json().get("run_id", id)
            replies += [user.get(f"runs/{started}/events"), user.get(f"runs/{started}")]
        board = user.post("boards", title="Mine").json()["id"]
        replies += [user.post(f"boards/{board}/tiles", run_id=id) for id in [*own, *others]]
        replies.append(user.send("PATCH", f"boards/{board}", json={"shared_with": ["*"]}))
        for one in user.get("boards").json()["boards"]:
            replies += [user.get(f"boards/{one['id']}/tiles/{tile['id']}") for tile in one["tiles"]]
        file = user.send("POST", "uploads", params={"name": "notes.csv"}, content=b"id,note\n1,late\n2,lost\n")
        replies += [file, *(user.post("ask", question=one, uploads=[file.json()["id"]]) for one in questions)]
        replies += [user.get(f"tables/{name}") for name in ("orders", "customers", "spend")]
        replies += [user.get("conversations", search=word) for word in ("beta", "held")]
        plain = [
            path.removeprefix("/api/v1/") for path, methods in paths.items() if "get" in methods and "{" not in path
        ]
        replies += [user.get(path) for path in plain] + [user.get("runs", whose=whose) for whose in ("shared", "all")]
        assert [reply.text for reply in replies if reply.status_code >= 500] == []
        return own, "".join(map(text_of, replies))

    def text_of(reply):
        if not reply.content.startswith(b"PK"):
            return reply.text
        with zipfile.ZipFile(io.BytesIO(reply.content)) as book:
            return "".join(book.read(name).decode() for name in book.namelist())

    actions = {"resume": {}, "choose": {"option": 1}, "feedback": {"verdict": "right"}, "share": {"with": ["*"]}}
    actions |= {"chart": {"words": "something finer"}, "select": {}, "stop": {}}
    with served(model) as client:
        paths = client.get("/openapi.json", headers={"Authorization": "Bearer bobo"}).json()["paths"]
        others, shown = everything(client.bo)
        others += [client.rae.ask(questions[0])["run_id"], client.rae.sql("SELECT * FROM customers")["run_id"]]
        for id in others[-2:]:
            client.rae.post(f"runs/{id}/share", readers=["*"])
        assert EAST in shown
        assert all(part in "".join(model.prompts) for part in (quoting, "accepted values", f"Beta {EAST}"))
        before = len(model.prompts)
        shown = everything(client.ana, others)[1] + "".join(model.prompts[before:])
        assert WEST in shown
        assert client.ana.ask("Total of orders paid")["from_example"]
        assert [mark for mark in (EAST, HIDDEN, "email") if mark.lower() in shown.lower()] == []
        trail = client.root.get("audit").text
        assert [mark for mark in (WEST, EAST, HIDDEN) if mark in trail] == []


def test_in_python_an_answer_of_another_user_gives_a_follow_up_nothing():
    team_config()
    shop = Text2SQL(model=(model := answering()))
    theirs = shop.sql(f"{NAMES} WHERE c.name = 'Beta {EAST}'", user="bo")
    assert shop.ask("In all?", follows=theirs, user="ana").rows == [(30,)]
    assert EAST not in "".join(model.prompts)
    with pytest.raises(ConfigError, match="no saved run"):
        shop.as_user("ana").saved_answer(theirs.run_id)
