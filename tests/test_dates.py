import datetime as dt

import pytest
import yaml
from conftest import ROOT, cli_json, fenced
from hypothesis import given
from hypothesis import strategies as st

from text2sql import Text2SQL
from text2sql.dates.calendar import Calendar
from text2sql.dates.reader import read_dates
from text2sql.testing import ScriptedModel

TODAY = dt.date(2025, 5, 14)
CASES = yaml.safe_load((ROOT / "tests" / "cases" / "dates.yml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("text", CASES)
def test_a_phrase(text):
    case = CASES[text] if isinstance(CASES[text], dict) else {"ranges": CASES[text]}
    ranges = read_dates(text, TODAY, Calendar(**case.get("settings", {}))).ranges
    assert [f"{one.start or '-'} {one.end or '-'}" for one in ranges] == case["ranges"]


@given(st.lists(st.sampled_from([*" ".join(CASES).split(), "9999", "0", "31st", "week"]), max_size=8).map(" ".join))
def test_any_text_gives_sound_ranges(text):
    for found in read_dates(text, TODAY, Calendar()).ranges:
        assert found.text in text
        assert (found.start or dt.date.min) <= (found.end or dt.date.max)


def test_the_command():
    ranges = cli_json("dates", "sales since March", "--today", "2025-05-14")["ranges"]
    assert ranges == [{"text": "since March", "start": "2025-03-01", "end": None}]


def test_the_time_zone_decides_today():
    east, west = (
        cli_json("dates", "today", "--timezone", zone)["ranges"] for zone in ("Pacific/Kiritimati", "Etc/GMT+12")
    )
    assert east[0]["start"] > west[0]["start"]


def test_the_range_reaches_the_prompt_and_the_answer_with_no_call_of_its_own(shop):
    model = ScriptedModel(fenced("SELECT 1"))
    answer = Text2SQL(shop, model, plan="metric_to_sql").ask("Orders last month?", today=TODAY)
    assert "date >= '2025-04-01' AND date < '2025-05-01'" in model.prompts[0]
    assert answer.to_dict()["dates"] == [{"text": "last month", "start": "2025-04-01", "end": "2025-05-01"}]


@pytest.mark.parametrize(
    ("reply", "ranges"), [("1: 2024-06-21 to 2024-09-22", ["2024-06-21 to 2024-09-22"]), ("1: none", [])]
)
def test_a_model_is_the_fallback(shop, reply, ranges):
    model = ScriptedModel(reply, fenced("SELECT '2024-06-21', '2024-09-23'"))
    answer = Text2SQL(shop, model, plan="metric_to_sql").ask("Orders last summer?")
    assert ([str(one) for one in answer.dates], len(answer.warnings)) == (ranges, len(ranges))
