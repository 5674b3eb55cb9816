import json
from pathlib import Path

import pytest
from conftest import SHOP, cli_json, fenced, make_db, write
from text2sql.benchmarks.benchmark import load_benchmark
from text2sql.benchmarks.scoring import score_predictions

from text2sql import ConfigError
from text2sql.base.records import read_records
from text2sql.config.file import find_config

COUNT = "SELECT count(*) FROM orders"


def run_and_score(name, server, expected_file):
    """Runs a data set, then scores the predictions that the run exported."""
    server.replies = [fenced("SELECT count(*) -- all of them\nFROM orders")]
    flags = "--benchmark", name, "--data", "data"
    report = cli_json("bench", "run", *flags, "--out", "run", *server.flags)
    assert report["files"]["predictions"] == f"run/{expected_file}"
    again = cli_json("bench", "score", *flags, "--predictions", report["files"]["predictions"])
    assert (again["correct"], again["total"]) == (report["correct"], report["total"])
    return report, str(server.requests)


def test_spider_counts_what_it_cannot_score(server):
    make_db("data/database/shop/shop.sqlite", SHOP)
    golds = [("shop", COUNT), ("shop", "SELECT 'gold secret'"), ("gone", COUNT), ("shop", "SELECT nope")]
    write("data/dev.json", json.dumps([{"db_id": db, "question": "How many?", "query": sql} for db, sql in golds]))
    report, prompts = run_and_score("spider", server, "predictions.sql")
    assert (report["correct"], report["total"]) == (1, 2)
    assert report["not_scored"] == {
        "no_database": 1,
        "gold_failed": 1,
        "missing_databases": ["gone"],
        "gold_failed_ids": ["3"],
    }
    assert "gold secret" not in prompts


@pytest.mark.parametrize("file", ["dev.json", "mini_dev_sqlite.json"])
def test_bird_shows_evidence_and_descriptions(server, file):
    make_db("data/dev_databases/shop/shop.sqlite", SHOP)
    described = write("data/dev_databases/shop/database_description/orders.csv", "")
    described.write_bytes("original_column_name,b,c,d,e\ntotal ,,paid in €,real,\n".encode("cp1252"))
    item = {
        "question_id": 7,
        "db_id": "shop",
        "question": "?",
        "evidence": "A hint.",
        "SQL": COUNT,
        "difficulty": "simple",
    }
    write(f"data/{file}", json.dumps([item]))
    report, prompts = run_and_score("bird", server, "predict_dev.json")
    assert (report["by_difficulty"]["simple"]["correct"], "A hint." in prompts, "paid in €" in prompts) == (
        1,
        True,
        True,
    )
    assert json.loads(Path("run/predict_dev.json").read_text())["7"].endswith("\t----- bird -----\tshop")


def test_spider2_shows_its_documents(server):
    make_db("data/resource/databases/spider2-localdb/shop.sqlite", SHOP)
    write("data/resource/documents/terms.md", "An order is a row.")
    write(
        "data/spider2-lite.jsonl",
        '{"instance_id": "local1", "db": "shop", "question": "?", "external_knowledge": "terms.md"}',
    )
    write("data/evaluation_suite/gold/spider2lite_eval.jsonl", '{"instance_id": "local1", "ignore_order": true}')
    write("data/evaluation_suite/gold/exec_result/local1_a.csv", "n\n3\n")
    report, prompts = run_and_score("spider2", server, "predictions")
    assert (report["correct"], "An order is a row." in prompts) == (1, True)


def test_defog_on_database_files(server):
    make_db("data/databases/shop/shop.duckdb", SHOP)
    write("data/questions_gen_postgres.csv", f"question,query,db_name,query_category\n?,SELECT 1;{COUNT},shop,ratio\n")
    assert run_and_score("defog", server, "predictions.csv")[0]["correct"] == 1


def verdicts(data, name="custom"):
    benchmark = load_benchmark(name, data and Path(data), "shop.db", find_config())
    return [outcome.verdict for outcome in score_predictions(benchmark, dict.fromkeys(["1", "a"], COUNT))]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.csv", f"Question;Gold SQL\r\nCombien à Lyon?;{COUNT}\r\n;\r\n".encode("cp1252")),
        ("q.csv", "question\tgold_result\nHow many?\t3\n".encode("utf-16")),
        ("q.json", b'\xef\xbb\xbf[{"question": "?", "gold_result": [[3]]}]'),
        ("q.jsonl", b'{"id": "a", "question": "?", "gold_result": [{"n": 3.0}]}\n\n'),
    ],
)
def test_own_questions_as_people_save_them(shop, name, content):
    Path(name).write_bytes(content)
    assert verdicts(name) == ["right"]


def test_columns_are_mapped_in_the_configuration(shop):
    write("set/q.csv", "key,frage\na,Wie viele?")
    write("set/gold/a.sql", COUNT)
    layout = "benchmark_path: set, question_file: q.csv, question_key: frage, question_id_key: key, gold_sql_path: gold"
    write("agent.yml", f"benchmark: {{mine: {{{layout}}}}}")
    assert verdicts(None, "mine") == ["right"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("q.csv", "question,answer\nHow many?,3", "q.csv:2: there is no `gold_sql`. It has: question, answer"),
        ("q.csv", "question,sql\nHow many?,SELECT a, b", "q.csv:2: this row has more cells"),
        ("q.csv", "id,question,sql\n1,a,SELECT 1\n1,b,SELECT 2", "2 questions have the id '1'"),
        ("q.jsonl", '{"question": "?", "sql": "SELECT 1"}\n{"question"', "q.jsonl:2: this is not valid JSON"),
        ("q.json", "[]", "no questions"),
    ],
)
def test_a_bad_file_is_named_with_its_line(shop, name, text, message):
    with pytest.raises(ConfigError, match=message):
        verdicts(write(name, text))


def test_every_gold_query_of_the_demo_gives_rows():
    benchmark = load_benchmark(None, None, None, find_config())
    outcomes = list(score_predictions(benchmark, {one.id: one.gold_sql for one in benchmark.dataset.questions}))
    assert [outcome.is_right and bool(outcome.gold.rows) for outcome in outcomes] == [True] * 40


def test_a_title_above_the_header_of_a_file_of_questions():
    path = write("titled.csv", "Our questions\n\nquestion;gold_sql\nHow many?;SELECT 1\n")
    assert [record.text("question") for record in read_records(path)] == ["How many?"]
