import json
from pathlib import Path

import pytest
from conftest import cli, cli_json
from prompt_toolkit.document import Document

from text2sql import ConfigError, Text2SQL
from text2sql.cli.chat import Chat
from text2sql.config.setup import Setup
from text2sql.testing import ScriptedModel

BY_CITY = "SELECT city, sum(total) AS spent FROM orders GROUP BY city"


def test_chat_and_its_commands(shop, server):
    server.replies = [BY_CITY, "Full question: One city's spending", f"{BY_CITY} LIMIT 1", BY_CITY]
    lines = [
        "/save",
        "By city",
        "Only one",
        "/export a.csv",
        "/save",
        "/pln",
        "/plan fixed",
        "/sql DELETE FROM orders",
        "/new",
        "Fresh",
        "/db demo",
        "/tables",
    ]
    said = cli("chat", "--db", shop, *server.flags, input="\n".join(lines)).stdout
    for text in (
        "no answer yet",
        "Did you mean '/plan'",
        "Taken as: One city's spending",
        "The plan is fixed",
        "Refused",
        "suppliers",
    ):
        assert text in said
    assert Path("a.csv").read_text(encoding="utf-8").split() == ["city,spent", "Lyon,30.0"]
    assert ["Earlier question: By city" in json.dumps(one) for one in server.requests] == [False, True, True, False]
    assert cli_json("examples", "list", "--db", shop)["examples"][0]["question"] == "One city's spending"


def test_chat_offers_other_readings(shop, server):
    server.replies = [
        lambda body: (
            "SELECT max(total) FROM orders" if "work out" in json.dumps(body) else "SELECT min(total) FROM orders"
        )
    ]
    said = cli("chat", "--db", shop, "--plan", "ensemble", *server.flags, input="The total?\n/choose 1\n/sql").stdout
    assert said.rstrip().endswith("SELECT max(total) FROM orders")


def test_chat_completes_tables_and_commands(shop):
    chat = Chat(Setup(str(shop), ScriptedModel()), None)
    completed = [
        [one.text for one in chat.get_completions(Document(text), None)] for text in ("all CUS", "/ex", "/plan f")
    ]
    assert completed == [["customers"], ["/export"], ["fixed"]]


def test_a_slip_in_chat_leaves_the_conversation_where_it_was(shop, server):
    server.replies = [BY_CITY]
    lines = "Spending by town\n/sql SELECT weight FROM orders\n/export ~nobody-here/a.csv\nOnly the top two\n"
    cli("chat", "--db", shop, *server.flags, input=lines)
    assert "Spending by town" in json.dumps(server.requests[-1])


def test_a_follow_up_takes_an_answer_and_not_its_id(shop):
    with pytest.raises(ConfigError, match="takes an Answer"):
        Text2SQL(shop, ScriptedModel()).ask("Now by month", follows="20261225-091500-5f1c2ab0")
