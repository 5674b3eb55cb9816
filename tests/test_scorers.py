import shutil

import pytest
from conftest import SHOP, cases, make_db
from text2sql.benchmarks.benchmark import OWN, PUBLIC
from text2sql.benchmarks.datasets.gold import csv_result
from text2sql.benchmarks.judging import judged, scorer_for
from text2sql.benchmarks.question import GoldResult, Question
from text2sql.benchmarks.reports.statistics import mcnemar, wilson_interval

from text2sql import Text2SQL

SCORERS = {name: rules.scorer for name, (_, rules) in PUBLIC.items()} | {"custom": OWN.scorer}


@pytest.mark.parametrize("case", cases("verdicts"))
def test_each_benchmark_has_its_own_rule(case, shop):
    results = [GoldResult(csv_result(text, ""), tuple(case.get("columns", ()))) for text in case.get("results", ())]
    question = Question("1", "shop", case.get("question", "?"), gold_sql=case.get("gold", ""), gold_results=results)
    verdicts = {
        name: judged(SCORERS[name](question, Text2SQL(shop).view), case["sql"]).verdict
        for name in case.get("right", []) + case.get("wrong", [])
    }
    assert verdicts == {name: verdict for verdict in ("right", "wrong") for name in case.get(verdict, [])}


def test_spider_must_hold_on_every_database_of_the_folder():
    first = make_db("shop/shop.sqlite", SHOP)
    make_db(shutil.copy(first, "shop/other.sqlite"), "DELETE FROM orders WHERE id = 1")
    scorer = SCORERS["spider"](Question("1", "shop", "?", gold_sql="SELECT count(*) FROM orders"), Text2SQL(first).view)
    assert [scorer.judge(sql)[0] for sql in ("SELECT 3", "SELECT count(id) FROM orders")] == [False, True]


def test_gold_sql_goes_through_the_guard(shop):
    outcome = scorer_for(
        Question("1", "shop", "?", gold_sql="DELETE FROM orders"), OWN.scorer, {"shop": Text2SQL(shop).view}
    )
    assert (outcome.verdict, "Refused" in outcome.error) == ("gold_failed", True)


def test_statistics_match_the_textbook():
    assert wilson_interval(81, 263) == (0.2553, 0.3662)
    assert mcnemar(1, 9) == pytest.approx(22 / 1024)
    assert mcnemar(0, 0) == mcnemar(5000, 5000) == 1
