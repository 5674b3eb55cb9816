import json
from pathlib import Path

import pytest
from conftest import cli, cli_json
from prompt_toolkit.document import Document

from text2sql import ConfigError, Text2SQL
from text2sql.answer.charts import charts
from text2sql.answer.summary import summarize
from text2sql.cli.chat import Chat
from text2sql.config.setup import Setup
from text2sql.db.result import Result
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


@pytest.mark.parametrize(
    ("columns", "rows", "kinds", "summary"),
    [
        ("n", [(1234,)], "figure", "The n is 1,234."),
        ("month n", [("2024-02", 5), ("2024-01", 2)], "line bar", "goes from 2 in 2024-01 to 5 in 2024-02"),
        ("year n", [(2023, 0.1 + 0.2), (2024, None), (2025, 1.5)], "line bar", "2023 the lowest (0.3)"),
        ("city n", [("a", 1), ("b", 9)], "bar", "b has the highest n (9)"),
        ("city month n", [("a", 1, 1), ("a", 2, 9)], "bar", "a / month 2 has the highest n (9)"),
        ("id city n", [(1, "a", 1), (2, "b", 9)], "bar", " b has the highest n (9)"),
        ("city sales_last_year", [("a", 2001), ("b", 2009)], "bar", "b has the highest sales last year"),
        ("price cost", [(1.5, 2), (2.5, 3), (9.0, 1)], "scatter", "highest price is 9,"),
        ("id name", [(1, "a"), (2, "b")], "", "There are 2 rows."),
        ("n", [], "", "No row matches."),
    ],
)
def test_the_chart_and_the_summary_fit_the_shape(columns, rows, kinds, summary):
    result = Result(columns=columns.split(), rows=rows)
    assert list(charts(result)) == kinds.split()
    assert summary in summarize(result)


def test_markup_stays_text_in_a_chart_file_and_a_notebook(shop, server):
    server.replies = ["""SELECT '<script>' || city AS "<b>.x[0]\\", total AS "a""b\\" FROM orders"""]
    assert cli_json("ask", "Totals", "--db", shop, "--chart", "c.svg", *server.flags)["files"] == ["c.svg"]
    for text in (Path("c.svg").read_text(encoding="utf-8"), Text2SQL(shop).sql(server.replies[0])._repr_html_()):
        assert ("&lt;script&gt;Lyon" in text, "<script>" in text) == (True, False)
    assert (cli("ask", "Totals", "--db", shop, "--chart", "c.doc", *server.flags).returncode, len(server.requests)) == (
        2,
        1,
    )


def test_a_slip_in_chat_leaves_the_conversation_where_it_was(shop, server):
    server.replies = [BY_CITY]
    lines = "Spending by town\n/sql SELECT weight FROM orders\n/export ~nobody-here/a.csv\nOnly the top two\n"
    cli("chat", "--db", shop, *server.flags, input=lines)
    assert "Spending by town" in json.dumps(server.requests[-1])


def test_a_follow_up_takes_an_answer_and_not_its_id(shop):
    with pytest.raises(ConfigError, match="takes an Answer"):
        Text2SQL(shop, ScriptedModel()).ask("Now by month", follows="20261225-091500-5f1c2ab0")
