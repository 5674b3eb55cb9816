import json
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from conftest import SHOP, benchmark_script, cli, cli_json, command, fenced, make_db, write

FLAGS = ("--data", "q.jsonl", "--db", "shop.db")


def number_in(request):
    return int(re.search(r"Number (\d+)", request["messages"][-1]["content"])[1])


def right_at_second_try_if_odd(request):
    number = number_in(request)
    is_retry = "Attempt 1" in request["messages"][-1]["content"]
    return fenced("SELECT weight FROM orders" if number % 2 and not is_retry else f"SELECT {number}")


@pytest.fixture(autouse=True)
def questions(shop, server):
    server.replies = [right_at_second_try_if_odd]
    write("q.jsonl", "\n".join(json.dumps({"question": f"Number {n} <b>", "sql": f"SELECT {n}"}) for n in range(12)))


def run(server, *flags, code=0):
    return cli_json("bench", "run", *FLAGS, *server.flags, *flags, code=code)


def test_runs_reports_the_cache_and_a_comparison(server):
    fixed = run(server, "--plan", "fixed", "--out", "a", "--min-accuracy", "0.6", code=1)
    assert (fixed["correct"], fixed["total"], fixed["failures"]) == (6, 12, {"unknown column": 6})
    better = run(server, "--out", "b", "--min-accuracy", "100")
    assert better["reflection"] == {"used": 6, "helped": 6, "hurt": 0}
    assert (better["usage"]["calls"], better["usage"]["cached_calls"], len(server.requests)) == (18, 12, 18)
    assert (fixed["usage"]["timed_questions"], better["usage"]["timed_questions"]) == (12, 0)

    second = cli_json("bench", "compare", "a", "b")["runs"][1]
    assert (second["won"], second["lost"], second["p_value"]) == (["2", "4", "6", "8", "10", "12"], [], 2 / 64)
    assert "Won 6, lost 0" in cli("bench", "compare", "a", "b").stdout

    page = Path("b/report.html").read_text()
    assert ("Number 3 &lt;b&gt;" in page, "<script" in page, "SELECT weight" in page) == (True, False, True)

    write("q.jsonl", Path("q.jsonl").read_text().replace("SELECT 0", "SELECT -1"))
    assert cli_json("bench", "score", "b")["correct"] == 11


def test_choosing_questions(server):
    run(server, "--every", "5", "--limit", "2", "--out", "a")
    assert json.loads(Path("a/run.json").read_text())["ids"] == ["1", "6"]
    assert run(server, "--ids", "3,4", "--database", "shop")["total"] == 2
    assert "No question has the id '99'" in cli("bench", "run", *FLAGS, "--ids", "99").stderr


def test_concurrency_is_bounded(server):
    busy, most = [], []

    def slow(request):
        busy.append(request)
        most.append(len(busy))
        time.sleep(0.15)
        busy.remove(request)
        return fenced("SELECT 1")

    server.replies = [slow]
    run(server, "--concurrency", "3")
    assert max(most) == 3


def test_after_kill_9_nothing_is_lost_or_done_twice(server):
    reached, released = threading.Event(), threading.Event()

    def hang_at_five(request):
        if number_in(request) == 5 and not reached.is_set():
            reached.set()
            released.wait(30)
        return fenced(f"SELECT {number_in(request)}")

    server.replies = [hang_at_five]
    flags = "--concurrency", "1", "--no-cache"
    with subprocess.Popen(command("bench", "run", *FLAGS, *server.flags, *flags)) as process:
        assert reached.wait(30)
        process.kill()
    released.set()
    (results,) = Path("home").rglob("results.jsonl")
    with results.open("a") as file:
        file.write('{"id": "6", "db"')
    assert run(server, *flags)["correct"] == 12
    assert [number_in(request) for request in server.requests] == [0, 1, 2, 3, 4, 5, *range(5, 12)]
    assert [json.loads(line)["id"] for line in results.read_text().splitlines()] == [str(n) for n in range(1, 13)]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda: write("agent.yml", "workflow: {plan: fixed}"), "plan"),
        (lambda: write("agent.yml", "nodes: {reflect: {review: true}}"), "reflect.review"),
        (lambda: write("q.jsonl", Path("q.jsonl").read_text().replace("<b>", "")), "data"),
    ],
)
def test_a_run_is_not_resumed_under_other_settings(server, change, named):
    run(server, "--limit", "1", "--out", "a")
    change()
    done = cli("bench", "run", *FLAGS, *server.flags, "--limit", "1", "--out", "a")
    assert (done.returncode, named in done.stderr.partition("differ:")[2]) == (2, True)


def test_an_outage_stops_the_run_and_is_asked_again(server):
    server.replies = [(401, {"error": "bad key"}, {})]
    done = cli("bench", "run", *FLAGS, *server.flags, "--out", "a")
    assert (done.returncode, "API key" in done.stderr) == (1, True)
    server.replies = [right_at_second_try_if_odd]
    assert run(server, "--out", "a")["correct"] == 12


def test_tune_writes_a_configuration_that_works(server):
    model = f"{{model: openai/stub, base_url: '{server.url}', api_key: '${{SOME_KEY:-none}}'}}"
    write("agent.yml", f"target: m\nmodels: {{m: {model}}}\nnamespace: {{shop: {{uri: shop.db, plan: fixed}}}}")
    report = cli_json("bench", "tune", "--data", "q.jsonl", "--db", "shop", "--set", "reflect.max_rounds=0,2")
    assert (report["winner"], len(report["tried"])) == ("reflection reflect.max_rounds=2", 4)
    assert (report["tried"][0]["total"], report["held_out"]["total"], report["held_out"]["runs"][1]["correct"]) == (
        7,
        5,
        5,
    )
    assert "${SOME_KEY:-none}" in Path("agent.tuned.yml").read_text()
    assert cli_json("ask", "Number 3", "--config", "agent.tuned.yml")["rows"] == [[3]]


def test_predictions_must_match_the_questions():
    done = cli("bench", "score", *FLAGS, "--predictions", write("p.sql", "SELECT 0\nSELECT 1\n"))
    assert (done.returncode, "2 predictions, for 12 questions" in done.stderr) == (2, True)


def test_score_with_repair_counts_what_is_fixed_and_broken():
    gold = ["SELECT total FROM orders", "SELECT id FROM orders WHERE city = 'lyon'", "SELECT 1"]
    write("q.jsonl", "\n".join(json.dumps({"question": "?", "sql": sql}) for sql in gold))
    predictions = write("p.sql", "\n".join(["SELECT totl FROM orders", *gold[1:]]))
    report = cli_json("bench", "score", *FLAGS, "--predictions", predictions, "--repair")
    assert (report["correct"], report["fixed"], report["broken"]) == (2, 1, 1)
    assert report["repairs"]["misspelt_column"] == {"used": 1, "fixed": 1, "broken": 0}


@pytest.mark.parametrize("script", ["agreement spider", "date_cases", "metric_engines", "linking bird"])
def test_a_script_names_a_missing_folder_or_argument(script):
    for more, said in (([], "Missing argument"), (["nowhere"], "nowhere")):
        done = benchmark_script(*script.split(), *more)
        assert (done.returncode, said in done.stderr) == (2, True), done.stderr


def test_agreement_leaves_out_questions_that_have_no_official_verdict():
    make_db("data/dev_databases/shop/shop.sqlite", SHOP)
    items = [{"question_id": id, "db_id": "shop", "question": "?", "SQL": "SELECT 1"} for id in (7, 8)]
    write("data/dev.json", json.dumps(items))
    write("data/predictions/one.json", json.dumps({"8": "SELECT 1\t----- bird -----\tshop"}))
    write("data/predictions/verdicts.json", json.dumps({"one": {"8": 1}}))
    assert benchmark_script("agreement", "bird", "data").stdout.startswith("one: 1 of 1 agree")


def test_the_engine_benchmark_says_what_its_peer_lacks():
    done = benchmark_script("speed", "engine", "--peer", sys.executable)
    assert (done.returncode, "No module named 'dbgpt'" in done.stderr) == (2, True)


def test_the_workers_benchmark_says_what_is_wrong_with_its_broker():
    done = benchmark_script("speed", "workers", "nonsense", "--questions", "2")
    assert (done.returncode, "redis://" in done.stderr) == (1, True), done.stderr
