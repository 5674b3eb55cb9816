import pytest
from conftest import cases
from hypothesis import given
from hypothesis import strategies as st

from text2sql.sql.extract import extract_sql, unanswerable_reason


@pytest.mark.parametrize("case", cases("replies"))
def test_the_sql_in_a_reply(case, shop_db):
    assert extract_sql(case["reply"], shop_db.catalog) == case["sql"]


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
