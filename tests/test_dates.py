import datetime as dt

import pytest
import yaml
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from text2sql.dates.calendar import Calendar
from text2sql.dates.reader import read_dates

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
