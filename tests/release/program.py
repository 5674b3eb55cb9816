"""A program as the manual of the release teaches it. It runs in a folder with shop.db. Never edit this file."""

import asyncio
import datetime as dt
from pathlib import Path

from text2sql import Answer, ConfigError, Event, Text2SQL, Text2SQLError
from text2sql.awel import DAG, DefaultWorkflowRunner, MapOperator
from text2sql.flows.operators import Ask
from text2sql.testing import Reply, ScriptedModel

Path("agent.yml").write_text(
    """
namespace:
  shop: {uri: shop.db, examples: examples.yml}
own: [house.HouseRule, schema_linking, house.Writer, house.Sizes]
both:
  - schema_linking
  - parallel: [house.Writer, generate_sql]
  - selection
nodes:
  house.Writer: {tone: brief}
reflection_nodes:
  simple_regenerate: [house.HouseRule, execute_sql, reflect]
"""
)

model = ScriptedModel("SELECT weight FROM orders", "SELECT city FROM orders WHERE id = 3", "no idea")
shop = Text2SQL("shop", model, plan="own", config="agent.yml", nodes={"house.HouseRule": {"text": "Be careful."}})
events: list[Event] = []
answer = shop.ask("How heavy?", evidence="In grams.", today=dt.date(2025, 6, 30), listener=events.append, out="out")
assert isinstance(answer, Answer)
assert (answer.status, answer.rows, answer.plan) == ("answered", [(3,)], "own")
assert answer.warnings == ["The fallback was used.", "How heavy? | In grams. | 2025-06-30"]
assert [step["summary"] for step in answer.to_dict()["trace"]][::3] == [
    "house.HouseRule added the house rule",
    "2 attempts, 1 x 1, False",
]
assert "Be brief. Large model, SQLite, 2025-06-30.\nTrue ('Be careful.',) () () () [] ()" in model.prompts[0]
assert [event.kind for event in events][:3] == ["run", "step", "done"]
assert sorted(path.suffix for path in answer.files) == [".csv", ".json", ".sql"]

later = asyncio.run(shop.aask("And which city?", follows=answer))
assert (later.rows, later.history[0].question, later.summary != "") == ([("Oslo",)], "How heavy?", True)
assert shop.ask("Why?").error == "No query in: no idea"
assert shop.resume(answer.run_id).rows == answer.rows
assert shop.sql("SELECT 1", instead_of=later).question == "And which city?"
assert asyncio.run(shop.asql("DELETE FROM orders")).status == "refused"
assert shop.check("SELECT id FROM orders WHERE city = 'lyon'").repairs[0].rule == "value_spelling"
assert shop.link("orders from Lyon", top=1).to_dict()["tables"] == ["orders"]
assert shop.index_documents() == 0
assert shop.save_example("How many orders?", "SELECT count(*) FROM orders").name == "examples.yml"
assert shop.ask("How many orders?", plan="fixed").from_example

voting = ScriptedModel(lambda request: Reply(text="SELECT count(*) FROM customers"))
agreed = Text2SQL("shop", "main", models={"main": voting}).ask("How many customers?", plan="both")
assert (agreed.rows, agreed.confidence, len(agreed.attempts)) == ([(3,)], "high", 2)

retried = Text2SQL("shop", ScriptedModel("SELECT weight FROM orders", "SELECT 2")).ask("How heavy?")
assert [step.node for step in retried.trace if step.round] == ["house.HouseRule", "execute_sql", "reflect"]

with DAG("release_program") as dag:
    MapOperator(str.strip) >> Ask(shop, plan="fixed")
assert dag.run_sync(" How many orders? ").output["rows"] == [[3]]

elsewhere = Text2SQL("shop", plan="fixed", runner=DefaultWorkflowRunner())
assert elsewhere.ask("How many orders?").rows == [(3,)]

try:
    shop.ask("How many?", plan="missing")
except ConfigError as error:
    assert isinstance(error, Text2SQLError)
    print(error)
