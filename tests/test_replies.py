import json

import pytest
from conftest import cases, cli
from hypothesis import given
from hypothesis import strategies as st

from text2sql.sql.catalog import Catalog
from text2sql.sql.extract import extract_sql, unanswerable_reason

COUNT = "SELECT count(*) FROM orders"


@pytest.mark.parametrize("case", cases("replies"))
def test_the_sql_in_a_reply(case, shop_db):
    catalog = Catalog(list(shop_db.catalog), case.get("dialect", "sqlite"))
    assert extract_sql(case["reply"], catalog) == case["sql"]


def test_strings_keep_their_backslashes_on_mysql(shop_db):
    test = r"""note = 'it\'s a\_b' OR note = "a\_b" OR"""
    reply = rf"SELECT id FROM orders WHERE {test} `customer\_id` = 1"
    assert extract_sql(reply, Catalog(list(shop_db.catalog), "mysql")).endswith(f"{test} `customer_id` = 1")


@pytest.mark.parametrize(
    ("message", "is_used"),
    [
        ({"content": None, "reasoning_content": COUNT}, True),
        ({"content": "\n", "reasoning": COUNT}, True),
        ({"content": "No.", "reasoning": COUNT}, False),
        ({"content": None, "reasoning": COUNT, "finish_reason": "length"}, False),
        ({"content": None, "reasoning": COUNT, "tool_calls": [{"id": "1", "function": {"name": "look"}}]}, False),
    ],
)
def test_a_query_filed_with_the_thoughts(message, is_used, shop, server):
    server.replies = [message]
    answer = json.loads(cli("ask", "How many orders?", "--db", shop, *server.flags, "--format", "json").stdout)
    assert (answer["rows"] == [[3]]) == is_used


@pytest.mark.parametrize("reply", ["```sql\n-- unanswerable: no weather\n```", "**Unanswerable:** no weather"])
def test_a_reply_that_declines(reply, shop_db):
    assert extract_sql(reply, shop_db.catalog) is None
    assert unanswerable_reason(reply) == "no weather"


PIECES = [
    "SELECT ",
    "id ",
    "FROM ",
    "orders",
    "```",
    "sql\n",
    "'",
    '"',
    ";",
    "(",
    ")",
    "<think>",
    "</think>",
    "\n",
    "{",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_extracted_sql_is_part_of_the_reply(shop_db, reply):
    assert (extract_sql(reply, shop_db.catalog) or "") in reply
