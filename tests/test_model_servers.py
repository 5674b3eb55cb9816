"""The ways of Ollama, vLLM, llama.cpp and gateways, each played by a server on loopback."""

import json
from pathlib import Path

import pytest
from conftest import cli, cli_json, fenced, make_db, write

from text2sql import Text2SQL
from text2sql.base.tokens import fewest_tokens

GOOD, ONE = fenced("SELECT count(*) FROM orders"), fenced("SELECT 1")
KEY = "key-of-the-test-0123456789"


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr("text2sql.llm.service.FIRST_WAIT", 0.01)


@pytest.fixture
def wide():
    columns = ", ".join(f"measure_{n} INT" for n in range(30))
    return make_db("wide.db", "".join(f"CREATE TABLE t{n} ({columns});" for n in range(40)))


def error(status, message):
    return status, {"error": {"message": message}}, {}


def size(body):
    return fewest_tokens(" ".join(message["content"] for message in body["messages"]))


def counting(tokens):
    return 200, {"choices": [{"message": {"content": ONE}}], "usage": {"prompt_tokens": tokens}}, {}


def from_ollama(text, reason="stop", **more):
    return 200, {"message": {"role": "assistant", "content": text, **more}, "done": True, "done_reason": reason}, {}


def ask(db, server, model="openai/stub", **options):
    return Text2SQL(db, model, base_url=server.url, **options).ask("t1?")


def test_a_prompt_that_the_server_cut_is_never_answered_from(wide, server):
    server.replies = [lambda body: counting(min(size(body), 2048))]
    answer = ask(wide, server)
    assert (answer.rows, size(server.requests[0]) > 4096, size(server.requests[-1]) < 2048) == ([(1,)], True, True)
    assert "read only 2,048 tokens" in answer.warnings[0]


@pytest.mark.parametrize(
    "refusal",
    [
        error(429, "Request too large for gpt on tokens per min (TPM): Limit 3000, Requested 9000."),
        error(400, "The decoder prompt (length 9000) is longer than the maximum model length of 3000."),
        error(400, "Range of input length should be [1, 3000]"),
        error(400, "Eingabe zu lang"),
        error(429, "Slow down"),
    ],
)
def test_too_long_is_known_by_its_words_or_by_a_shorter_try(wide, server, refusal):
    server.replies = [lambda body: refusal if size(body) > 3000 else ONE]
    answer = ask(wide, server)
    assert (answer.rows, "less of the schema" in answer.warnings[0]) == ([(1,)], True)


def test_an_error_that_a_short_prompt_also_gets_is_reported(wide, server):
    server.replies = [error(400, "No such option")]
    assert ("No such option" in ask(wide, server).error, len(server.requests)) == (True, 2)


@pytest.mark.parametrize(
    "pages",
    [
        {"/v1/models": {"data": [{"id": "other", "max_model_len": 99_000}, {"id": "stub", "max_model_len": 3000}]}},
        {
            "/v1/models": {"data": [{"id": "file.gguf", "owned_by": "llamacpp"}]},
            "/props": {"default_generation_settings": {"n_ctx": 3000}},
        },
    ],
)
def test_a_context_that_the_server_tells_is_kept(wide, server, pages):
    server.replies, server.pages = [ONE], pages
    assert (ask(wide, server).rows, [size(body) < 3000 for body in server.requests]) == ([(1,)], [True])
    assert "`context_tokens: 3000`" in json.dumps(cli_json("doctor", *server.flags))


def test_doctor_finds_a_server_that_cuts_prompts(server):
    server.replies = [lambda body: counting(min(size(body), 4096))]
    assert "ollama/NAME" in cli_json("doctor", *server.flags)["checks"][-1]["detail"]


def test_ollama_is_asked_for_the_context_that_the_prompt_needs(wide, shop, server):
    server.pages = {"/api/show": {"model_info": {"general.architecture": "x", "x.context_length": 20_000}}}
    server.replies = [from_ollama(ONE)]
    assert [ask(db, server, "ollama/big:70b").rows for db in (shop, wide)] == [[(1,)], [(1,)]]
    small, large = (body["options"]["num_ctx"] for body in server.requests)
    assert (small, size(server.requests[1]) < large <= 20_000) == (8192, True)
    assert (server.requests[0]["model"], server.requests[0]["truncate"]) == ("big:70b", False)
    write("agent.yml", f"models: {{m: {{model: ollama/big, base_url: '{server.url}', context_tokens: 4000}}}}")
    Text2SQL(shop, "m").ask("?")
    assert server.requests[-1]["options"]["num_ctx"] == 4000


def test_a_query_that_ollama_cut_is_not_run(shop, server):
    server.replies = [from_ollama(GOOD, "length")]
    answer = ask(shop, server, "ollama/big")
    assert (answer.sql, "cut off" in answer.error) == (None, True)


def test_a_small_model_behind_ollama_has_its_reply_begun(shop, server):
    server.replies = [from_ollama("SELECT count(*) FROM orders\n")]
    assert ask(shop, server, "ollama/tiny:3b").rows == [(3,)]
    assert server.requests[0]["messages"][-1] == {"role": "assistant", "content": "```sql\n"}


def test_ollama_does_not_penalize_repeated_names_unless_the_user_asks(shop, server):
    server.replies = [from_ollama(GOOD)]
    ask(shop, server, "ollama/big")
    settings = f"model: ollama/big, base_url: '{server.url}', parameters: {{repeat_penalty: 1.2}}"
    write("agent.yml", f"models: {{m: {{{settings}}}}}")
    Text2SQL(shop, "m").ask("?")
    assert [body["options"]["repeat_penalty"] for body in server.requests] == [1.0, 1.2]


@pytest.mark.parametrize(
    ("modelfile", "counted", "is_answered"), [("FROM x", 9, False), ("FROM x", 900, True), ("RENDERER x", 9, True)]
)
def test_a_model_without_a_template_in_ollama(shop, server, modelfile, counted, is_answered):
    server.pages = {"/api/show": {"template": "{{ .Prompt }}", "modelfile": modelfile}}
    server.replies = [(200, {"message": {"content": GOOD}, "done": True, "prompt_eval_count": counted}, {})]
    answer = ask(shop, server, "ollama/big")
    assert (bool(answer.rows), "no chat template" in (answer.error or "")) == (is_answered, not is_answered)


def test_an_odd_description_of_a_model_is_ignored(shop, server):
    server.pages, server.replies = {"/api/show": ["odd"]}, [from_ollama(GOOD)]
    assert ask(shop, server, "ollama/big").rows == [(3,)]


def test_tool_calls_through_ollama(shop, server):
    write("agent.yml", "explore: [reasoning]")
    call = {"function": {"name": "run_query", "arguments": {"sql": "SELECT 41 + 1"}}}
    server.replies = [from_ollama("", tool_calls=[call]), from_ollama(GOOD)]
    assert ask(shop, server, "ollama/big", plan="explore").rows == [(3,)]
    asked, told = server.requests[1]["messages"][-2:]
    assert (asked["tool_calls"], "42" in told["content"]) == ([call], True)


def test_a_model_that_ollama_lacks(shop, server):
    server.replies = [(404, {"error": "model 'big' not found"}, {})]
    assert "ollama pull big" in ask(shop, server, "ollama/big").error


def test_an_error_with_status_200_is_retried(shop, server):
    server.replies = [(200, {"error": {"code": 429, "message": "Busy"}}, {}), GOOD]
    assert ask(shop, server).rows == [(3,)]


def test_a_template_without_the_system_role(shop, server):
    server.replies = [
        lambda b: error(400, "System role not supported") if b["messages"][0]["role"] == "system" else GOOD
    ]
    assert ask(shop, server).rows == [(3,)]
    (message,) = server.requests[-1]["messages"]
    assert "CREATE TABLE" in message["content"] and message["content"].endswith("t1?")


def test_one_garbled_tool_call_does_not_end_native_tools(shop, server):
    write("agent.yml", "explore: [reasoning]")
    agent = Text2SQL(shop, "openai/stub", base_url=server.url, plan="explore")
    server.replies = [error(500, "error parsing tool call: invalid character"), GOOD]
    assert [agent.ask("?").rows for _ in range(2)] == [[(3,)], [(3,)]]
    assert "tools" in server.requests[-1]


@pytest.mark.parametrize("provider", ["openai", "groq"])
@pytest.mark.parametrize("consent", [None, "URL", "TEXT2SQL_API_KEY"])
def test_a_key_goes_to_another_server_only_if_the_user_says_so(shop, server, monkeypatch, provider, consent):
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", KEY)
    if consent:
        monkeypatch.setenv(*((f"{provider.upper()}_API_BASE", server.url) if consent == "URL" else (consent, KEY)))
    server.replies = [error(401, "Who are you?")]
    answer = ask(shop, server, f"{provider}/stub")
    assert (KEY in str(server.requests[0]["authorization"]), "was not sent" in answer.error) == (
        bool(consent),
        not consent,
    )


def test_a_base_url_without_v1(shop, server):
    server.replies = [GOOD]
    assert Text2SQL(shop, "openai/stub", base_url=server.url.removesuffix("/v1")).ask("?").rows == [(3,)]


def test_a_proxys_page_is_not_shown(shop, server):
    page = b"<html><head><title>502 Bad Gateway</title></head><body><hr>nginx</body></html>"
    server.replies = [(502, page, {"Content-Type": "text/html"})]
    assert ask(shop, server).error.endswith("a web page came in place of a reply: 502 Bad Gateway")


def test_a_socks_proxy_needs_no_other_package(shop, server, monkeypatch):
    server.replies = [GOOD]
    monkeypatch.setenv("ALL_PROXY", server.url.replace("http", "socks5").removesuffix("/v1"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert ask(shop, server).rows == [(3,)]


def test_one_rejected_key_in_a_benchmark_is_no_wrong_answer(server):
    run = (
        "bench",
        "run",
        "--limit",
        3,
        "--concurrency",
        1,
        "--no-cache",
        "--plan",
        "baseline",
        "--out",
        "run",
        *server.flags,
    )
    server.replies = [ONE, error(401, "The key was rotated."), ONE]
    done = cli(*run)
    assert (done.returncode != 0, "left 1 question open" in done.stderr) == (True, True)
    assert len(Path("run/results.jsonl").read_text().splitlines()) == 2
    assert (cli_json(*run)["total"], len(server.requests)) == (3, 4)


def test_init_offers_a_running_ollama(server, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_BASE", server.url.removesuffix("/v1"))
    sizes = {"small:3b": 2, "nomic-embed-text": 90, "large:70b": 40}
    server.pages = {"/api/tags": {"models": [{"name": name, "size": size} for name, size in sizes.items()]}}
    assert "--model ollama/large:70b" in cli("init").stdout


def test_openais_key_is_not_lent_to_another_provider(shop, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.replies = [GOOD]
    assert ask(shop, server, "deepinfra/stub").rows == [(3,)]
    assert KEY not in server.requests[0]["authorization"]


def test_a_wait_that_only_the_message_names_is_kept(wide, server):
    server.replies = [error(429, "Rate limit reached. Please try again in 90s.")]
    assert ("wait 90 s" in ask(wide, server).error, len(server.requests)) == (True, 1)
