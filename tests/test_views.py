"""Several callers' views of one data source."""

import sqlite3
from contextlib import closing

import pytest
from conftest import write

from text2sql import Text2SQL
from text2sql.errors import QueryError
from text2sql.source.settings import Policy
from text2sql.source.source import open_source
from text2sql.source.view import View
from text2sql.testing import ScriptedModel


def test_what_one_view_has_read_does_not_reach_another(shop):
    source = open_source(shop)
    whole, narrow, blind = (
        View(source),
        View(source, Policy(hide=("orders.city",))),
        View(source, Policy(share_values=False)),
    )
    found = [[one.value for one in view.link_schema("Orders in lyon", 1000).values] for view in (whole, narrow, blind)]
    assert found == [["Lyon"], [], []]
    assert whole.query("SELECT city FROM orders").rows[0] == ("Lyon",)
    with pytest.raises(QueryError, match="no such column"):
        narrow.query("SELECT city FROM orders")
    assert len({repr(view.identity) for view in (whole, narrow, blind)}) == 3


def test_the_caches_empty_when_the_database_changes(shop):
    view = View(open_source(shop))
    assert view.search_values("ghent", 5) == []
    with closing(sqlite3.connect(shop)) as connection, connection:
        connection.execute("INSERT INTO orders VALUES (4, 1, 'Ghent', 1, ?)", ["x" * 10_000])
    assert [one.value for one in view.search_values("ghent", 5)] == ["Ghent"]


@pytest.mark.parametrize("shares", [True, False])
def test_the_filter_covers_what_a_users_node_puts_in_its_prompt(shop, shares):
    write("agent.yml", f"namespace: {{shop: {{uri: shop.db, share_values: {shares}}}}}\nown: [curious.Curious]")
    write("curious.j2", "{{ found.groups[0].best.result.rows }} {{ found.result.columns }} {{ kept.result.rows }}")
    write(
        "curious.py",
        """
        from text2sql.db.result import Result
        from text2sql.node import Attempt, Node, StateData, tally

        class Kept(StateData):
            result: Result

        class Curious(Node):
            provides, template, template_variables = ("query",), "curious.j2", ("found", "kept")

            async def run(self, state, context):
                attempt = await context.execute(Attempt(sql="SELECT city AS Oslo FROM orders"))
                found = {"groups": tally([attempt], "sqlite"), "result": attempt.result}
                await context.call_model(state, found=found, kept=Kept(result=attempt.result))
                return state.with_attempt(attempt)
        """,
    )
    model = ScriptedModel("Thank you.")
    assert Text2SQL(model=model, plan="own").ask("Where?").rows[0] == ("Lyon",)
    assert (model.prompts[0].count("Lyon"), model.prompts[0].count("Oslo")) == ((4, 3) if shares else (0, 0))
