"""What a model says beside its query: assumptions, a question back, parts, and terms to look up."""

import json
import os
from pathlib import Path

import pytest
from conftest import cli, cli_json, command, fenced, namespace, serving, write
from mcp import Client, StdioServerParameters

from text2sql import ConfigError, Text2SQL
from text2sql.testing import ScriptedModel

MOST = "SELECT city FROM orders GROUP BY city ORDER BY sum(total) DESC LIMIT 1"
LEAST = "SELECT city FROM orders GROUP BY city ORDER BY count(*) LIMIT 1"
ASKING = f"{fenced(MOST)}\nASK: What does best mean?\nOPTION: Most spent\nOPTION: Fewest orders\n{fenced(LEAST)}"


def ask(db, *replies, question="Which city is best?", **options):
    return Text2SQL(db, ScriptedModel(*replies), **options).ask(question)


@pytest.mark.parametrize(
    "said",
    [
        "ASSUMPTION: I took best to mean spend.",
        "**Assumption:** I took best to mean spend.",
        "I took best to mean spend.",
    ],
)
def test_assumptions_are_kept(shop, said):
    assert ask(shop, f"{fenced(MOST)}\n{said}").assumptions == ["I took best to mean spend."]


def test_a_number_that_is_in_no_row_is_not_shown(shop):
    answer = ask(shop, f"{fenced('SELECT sum(total) FROM orders')}\nASSUMPTION: All 35.5 count, from 812 orders.")
    assert answer.assumptions == ["All 35.5 count, from [?] orders."]
    assert "wrote a number" in answer.warnings[0]


def test_a_question_back_stands_beside_the_likeliest_answer(shop):
    answer = ask(shop, ASKING)
    assert (answer.status, answer.rows, answer.confidence) == ("answered", [("Lyon",)], "medium")
    options = json.loads(answer.to_json())["clarify"]["options"]
    assert [(one["label"], one["rows"]) for one in options] == [
        ("Most spent", [["Lyon"]]),
        ("Fewest orders", [["Oslo"]]),
    ]


@pytest.mark.parametrize("other", [MOST.replace("sum", "max"), "DELETE FROM orders", "SELECT weight FROM planets"])
def test_nobody_is_asked_if_no_other_reading_gives_other_rows(shop, other):
    assert ask(shop, ASKING.replace(LEAST, other)).clarify is None


def test_a_kept_choice_joins_the_notes_and_is_not_asked_again(shop):
    notes = write("notes.yml", "# Ours.\nrules: [Totals are in euros.]\n").read_text()
    namespace(shop, notes="notes.yml")
    model = ScriptedModel(lambda _: ASKING)
    agent = Text2SQL(model=model)
    chosen = agent.choose(agent.ask("Which city is best?"), 2, keep=True)
    again = agent.ask("Which city is best?")
    assert (chosen.rows, chosen.usage.calls, again.rows, again.clarify) == ([("Oslo",)], 0, [("Oslo",)], None)
    assert Path("notes.yml").read_text().startswith(notes)
    assert "Fewest orders" in model.prompts[1] and "in euros" in model.prompts[1]


def test_a_choice_must_be_one_of_the_options(shop):
    agent = Text2SQL(shop, ScriptedModel(ASKING, MOST))
    with pytest.raises(ConfigError, match="from 1 to 2"):
        agent.choose(agent.ask("Best?"), 3)
    with pytest.raises(ConfigError, match="asks nothing back"):
        agent.choose(agent.ask("Best?"), 1)


def test_choosing_in_the_cli_chat_and_http(shop, server):
    server.replies = [ASKING]
    run_id = cli_json("ask", "Best?", "--db", shop, *server.flags)["run_id"]
    assert cli_json("runs", "choose", run_id, 2)["rows"] == [["Oslo"]]
    with serving("--db", shop, *server.flags) as client:
        assert client.post(f"/api/v1/runs/{run_id}/choose", json={"option": 2}).json()["rows"] == [["Oslo"]]
        assert "from 1 to 2" in client.post(f"/api/v1/runs/{run_id}/choose", json={"option": 0}).text
    said = cli("chat", "--db", shop, *server.flags, input="Best?\n/choose 2 keep\n/new\nBest?").stdout
    assert (said.count("2. Fewest orders"), said.count("Oslo")) == (1, 2)


async def test_choosing_over_mcp(shop, server):
    server.replies = [ASKING]
    program, *arguments = command("mcp", "--db", shop, *server.flags)
    async with Client(StdioServerParameters(command=program, args=arguments, env=dict(os.environ))) as client:
        answer = json.loads((await client.call_tool("ask", {"question": "Best?"})).content[0].text)
        chosen = await client.call_tool("choose", {"run_id": answer["run_id"], "option": 2})
    assert (answer["clarify"]["question"], bool(answer["explanation"])) == ("What does best mean?", True)
    assert json.loads(chosen.content[0].text)["rows"] == [["Oslo"]]


@pytest.mark.parametrize("plan", ["reflection", "fixed"])
def test_a_question_of_several_parts_gets_sections(shop, plan):
    reply = f"PART: How many orders?\n{fenced('SELECT count(*) FROM orders')}\nPART: The best <city>?\n{fenced(MOST)}"
    answer = ask(shop, reply, plan=plan)
    assert [(one.title, one.rows) for one in answer.sections] == [
        ("How many orders?", ((3,),)),
        ("The best <city>?", (("Lyon",),)),
    ]
    assert (answer.usage.calls, answer.sections[1].sql, "Lyon" in answer.text) == (1, MOST, True)
    assert "<td>Lyon</td>" in answer._repr_html_() and "<city>" not in answer._repr_html_()
    with pytest.raises(ConfigError, match="one query"):
        Text2SQL(shop).mark_right(answer)


def test_a_part_whose_query_fails_is_written_again(shop):
    reply = (
        f"PART: How many?\n{fenced('SELECT count(*) FROM orders')}\nPART: Best?\n{fenced('SELECT weight FROM planets')}"
    )
    assert ask(shop, reply, fenced(MOST)).sections[1].rows == (("Lyon",),)


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("What data is there?", "orders"),
        ("What does `status` mean?", "cancelled"),
        ("How is revenue defined?", "(From the metric's definition.)"),
    ],
)
def test_questions_about_the_data_need_no_call(question, said):
    answer = ask("demo", question=question)
    assert (answer.status, answer.sql, said in answer.text, bool(answer.sections)) == ("answered", None, True, True)


def test_the_model_may_ask_for_a_look_up_and_translates_it():
    answer = ask("demo", "ABOUT: revenue", "Umsatz ist die Summe.", question="Wie ist der Umsatz bei uns definiert?")
    assert (answer.text, answer.sections[0].title) == ("Umsatz ist die Summe.", "revenue")


def test_a_translation_that_brings_its_own_number_is_dropped():
    answer = ask("demo", "ABOUT: revenue", "Umsatz ist 4711.", question="Wie ist der Umsatz bei uns definiert?")
    assert "From the metric's definition" in answer.text


def test_a_term_that_nothing_defines(shop):
    assert ask(shop, "ABOUT: churn", question="What does churn mean?").status == "unanswerable"


@pytest.mark.parametrize("shares", [True, False])
def test_a_look_up_keeps_to_the_callers_view(shop, shares):
    namespace(shop, hide=["orders.note"], share_values=shares)
    model = ScriptedModel("Full question: Which?", "SELECT 1")
    agent = Text2SQL(model=model)
    assert "note" not in str(agent.ask("What data is there?").sections)
    agent.ask("Which?", follows=agent.ask("What does city mean?"))
    assert ("Lyon" in model.prompts[0]) == shares


def test_the_model_sees_the_glossarys_entries_for_the_terms_of_the_question():
    model = ScriptedModel("SELECT 1")
    answer = Text2SQL("demo", model).ask("Which accounts are key ones?")
    assert ("at least 30 orders" in model.prompts[0], "Consumables" in model.prompts[0]) == (True, False)
    assert [one.source for one in answer.citations] == ["glossary.md:5"]


def test_the_later_of_two_kept_choices_holds(shop):
    model = ScriptedModel(lambda _: ASKING)
    agent = Text2SQL(shop, model)
    answer = agent.ask("Which city is best?")
    for option in (1, 2):
        agent.choose(answer, option, keep=True)
    assert (agent.ask("Which city is best?").rows, "Most spent" in model.prompts[1]) == ([("Oslo",)], False)


def test_a_mended_value_of_a_chosen_option_obeys_share_values(shop):
    namespace(shop, share_values=False)
    reply = ASKING.replace(LEAST, "SELECT id FROM orders WHERE city = 'oslo'")
    model = ScriptedModel(reply, "Full question: Which?", "SELECT 1")
    agent = Text2SQL(model=model)
    agent.ask("Which?", follows=(chosen := agent.choose(agent.ask("Best?"), 2)))
    assert ("Oslo" in chosen.sql, "Oslo" in "".join(model.prompts)) == (True, False)
