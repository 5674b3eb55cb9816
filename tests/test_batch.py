"""`bench run --batch`, and the demo warehouse as a data set."""

import json
from pathlib import Path

from conftest import asked_in, cli, cli_json, fenced, write

from text2sql.base.records import read_records
from text2sql.demo import warehouse

QUESTIONS = """
question,gold_sql
How many orders?,SELECT count(*) FROM orders
How many customers?,SELECT count(*) FROM customers
"""


def batch_run(shop, *flags):
    data = write("questions.csv", QUESTIONS)
    return "bench", "run", "--data", data, "--db", shop, "--model", "openai/gpt-4o", "--batch", "batch", *flags


def requests(number):
    return [json.loads(line) for line in Path(f"batch/requests-{number}.jsonl").read_text().splitlines()]


def reply(number, replies):
    """None stands for a request that the provider failed."""
    lines = []
    for request, text in zip(requests(number), replies, strict=True):
        choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": fenced(text)}}
        body = {"choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 100}}
        response = {"status_code": 200, "body": body} if text else {"status_code": 500, "body": {"error": "down"}}
        lines.append(json.dumps({"custom_id": request["custom_id"], "response": response, "error": None}))
    write(f"batch/results-{number}.jsonl", "\n".join(reversed(lines)))


def test_a_run_goes_on_from_its_results_round_after_round(shop):
    assert cli_json(*batch_run(shop))["pending"] == 2
    first = requests(1)
    assert [(one["method"], one["url"], one["body"]["model"]) for one in first] == 2 * [
        ("POST", "/v1/chat/completions", "gpt-4o")
    ]
    assert [asked_in(one["body"]) for one in first] == ["How many orders?", "How many customers?"]
    reply(1, ["SELECT count(*) FROM purchases", None])
    assert cli_json(*batch_run(shop))["round"] == 2
    assert "purchases" in json.dumps(requests(2)[0])
    assert requests(2)[1] == first[1]
    reply(2, ["SELECT count(*) FROM orders", "SELECT count(*) FROM customers"])
    report = cli_json(*batch_run(shop))
    assert (report["correct"], report["total"]) == (2, 2)
    assert not Path("batch/requests-3.jsonl").exists()


def test_each_sample_of_an_ensemble_is_a_request(shop):
    assert cli_json(*batch_run(shop, "--plan", "ensemble", "--limit", "1"))["pending"] > 1


def test_damaged_results_and_a_local_model_are_explained(shop):
    write("batch/results-1.jsonl", "<html>")
    assert "results-1.jsonl:1: this is not a JSON object" in cli(*batch_run(shop)).stderr
    Path("batch/results-1.jsonl").unlink()
    assert "--batch is for a model behind a service" in cli(*batch_run(shop, "--model", "local")).stderr


def test_a_run_can_leave_out_the_evidence(shop):
    data = write("hinted.csv", "question,evidence,gold_sql\nHow many?,It means orders.,SELECT count(*) FROM orders\n")
    cli_json(*batch_run(shop, "--data", data, "--no-evidence"))
    assert "It means orders" not in json.dumps(requests(1))


def test_the_warehouses_prompts_hold_its_dbt_project_and_log_but_no_gold_query():
    flags = "--benchmark", "demo_warehouse", "--model", "openai/gpt-4o", "--batch", "batch"
    assert cli_json("bench", "run", *flags)["pending"] == 40
    prompts = "\n".join(message["content"] for one in requests(1) for message in one["body"]["messages"])
    assert "of past queries on it filter by" in prompts
    assert "fct_invoices_v2 is the latest version" in prompts
    golds = [one.text("gold_sql") for one in read_records(warehouse.FOLDER / "questions.jsonl")]
    assert not any(gold in prompts for gold in golds)
