"""Files as a release stored them. Never edit one: add a folder for a new version."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, cli_json, make_db
from team import served, team_config

from text2sql import Text2SQL
from text2sql.awel import FlowFactory, FlowPanel
from text2sql.testing import ScriptedModel

FORMATS = ROOT / "tests" / "formats"


@pytest.fixture(autouse=True, params=sorted(FORMATS.glob("[0-9]*")), ids=lambda folder: folder.name)
def stored(request, shop):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)


def test_the_configuration_with_its_notes_and_examples_still_answers():
    answer = Text2SQL(model=ScriptedModel()).ask("How many orders?", plan="fixed")
    assert (answer.rows, answer.from_example, answer.warnings) == ([(3,)], True, [])
    assert "careful" in json.dumps(cli_json("plans", "check"))


def test_an_answer_keeps_every_field():
    answer = Text2SQL(model=ScriptedModel()).ask("How many orders?", plan="fixed").to_dict()
    saved = json.loads(Path("answer.json").read_text(encoding="utf-8"))
    assert saved.keys() <= answer.keys()
    assert saved["trace"][0].keys() <= answer["trace"][0].keys()


def test_a_run_is_scored_again():
    report = cli_json("bench", "score", "run", "--data", "questions.jsonl")
    assert (report["correct"], report["total"], report["usage"]["calls"]) == (1, 2, 3)


def test_saved_runs_open_whole_and_resume(home):
    script = Path("runs.sql").read_text(encoding="utf-8").replace("{folder}", str(Path.cwd()))
    make_db(home / "runs.db", script)
    interrupted, answered = cli_json("runs", "list")["runs"]
    shown = cli_json("runs", "show", answered["run_id"], "--trace")
    assert (shown["rows"], shown["feedback"]["verdict"]) == ([[3, "base64:AA=="]], "right")
    assert "How many?" in shown["trace"][1]["calls"][0]["prompt"][1]["content"]
    answer = Text2SQL(model=ScriptedModel()).resume(interrupted["run_id"])
    assert (answer.rows, answer.usage.calls) == ([(3, b"\0")], 1)


def test_a_flow_still_answers():
    flow = FlowPanel(**json.loads(Path("flow.json").read_text(encoding="utf-8")))
    dag = FlowFactory({"text2sql": Text2SQL(model=ScriptedModel())}).build(flow)
    assert dag.run_sync("How many orders?").output["rows"] == [[3]]


def test_a_teams_store_opens_whole(home):
    team_config()
    Path("examples.yml").unlink()
    make_db(
        home / "runs.db", (FORMATS / "store-3.sql").read_text(encoding="utf-8").replace("{folder}", str(Path.cwd()))
    )
    with served(ScriptedModel()) as client:
        ana = client.ana
        [conversation], [board], [upload] = (
            ana.get(name).json()[name] for name in ("conversations", "boards", "uploads")
        )
        assert (conversation["title"], ana.get(f"runs/{conversation['id']}").json()["rows"]) == ("Totals", [[30]])
        assert client.bo.get(f"runs/{conversation['id']}").json()["rows"] == [[4300]]
        tile = ana.get(f"boards/{board['id']}/tiles/{board['tiles'][0]['id']}").json()
        assert (board["schedule"]["to"], tile["rows"]) == ("chat", [[30]])
        assert ana.get(f"uploads/{upload['id']}").json()["tables"][0]["rows"] == [["West", 25]]
        assert [one["by"] for one in client.rae.get("proposals").json()["proposals"]] == ["ana"]
        assert '"question": "The total?"' in client.root.get("audit").text
