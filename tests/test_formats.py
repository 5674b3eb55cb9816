"""Files as a release stored them. Never edit one: add a folder for a new version."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, cli_json

from text2sql import Text2SQL
from text2sql.testing import ScriptedModel


@pytest.fixture(autouse=True, params=sorted((ROOT / "tests" / "formats").iterdir()), ids=lambda folder: folder.name)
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
