import pytest
from conftest import write

from text2sql import ConfigError, Text2SQL
from text2sql.base.events import ignore
from text2sql.llm.backends import load_model
from text2sql.llm.local import model as local
from text2sql.plugins import CAPABLE, SMALL, Message, ModelSettings, Reply, Request

EXAMPLES, RULES = "Write one SQLite query", "Rules:"


@pytest.mark.parametrize(
    ("name", "profile"),
    [
        ("local", SMALL),
        ("local/HuggingFaceTB/SmolLM2-360M-Instruct", SMALL),
        ("local/unsloth/Llama-3.3-70B-Instruct-GGUF/Llama-3.3-70B-Instruct-Q4_K_M.gguf", CAPABLE),
        ("openai/HuggingFaceTB/SmolLM3-3B", SMALL),
        ("ollama/llama3.2:3b", SMALL),
        ("ollama/qwen2.5-coder:1.5b", SMALL),
        ("ollama/smollm2", SMALL),
        ("ollama/gemma3n:e2b", SMALL),
        ("local/Qwen/Qwen1_5-0_5B", SMALL),
        ("local/microsoft/Phi-3-mini-4k-instruct-gguf", SMALL),
        ("ollama/llama3.1:8b", CAPABLE),
        ("openai/Qwen3-30B-A3B", CAPABLE),
        ("openai/Qwen2.5-14B-Instruct-1M", CAPABLE),
        ("mistral/open-mixtral-8x7b", CAPABLE),
        ("openai/gpt-4o-mini", CAPABLE),
        ("anthropic/claude-3-5-haiku-20241022", CAPABLE),
    ],
)
def test_the_name_decides(name, profile, monkeypatch):
    monkeypatch.delenv("OLLAMA_API_BASE")
    assert load_model(ModelSettings(model=name)).profile == profile


@pytest.mark.parametrize(("gigabytes", "profile"), [(2, SMALL), (20, CAPABLE)])
def test_the_size_of_a_file_decides_where_its_name_gives_none(tmp_path, gigabytes, profile):
    with (tmp_path / "own.gguf").open("wb") as file:
        file.truncate(gigabytes * 10**9)
    assert load_model(ModelSettings(model="local/own.gguf")).profile == profile


@pytest.mark.parametrize(
    ("profile", "shown", "has_date"),
    [
        ("null", RULES, True),
        ("small", EXAMPLES, False),
        ("{follows_rules: false}", EXAMPLES, True),
        ("{base: small, follows_rules: true}", RULES, False),
    ],
)
def test_a_model_behind_a_url_is_prompted_by_its_profile(shop, server, profile, shown, has_date):
    write("agent.yml", f"models: {{main: {{model: openai/stub, base_url: '{server.url}', profile: {profile}}}}}")
    server.replies = ["SELECT count(*) FROM orders"]
    assert Text2SQL(shop, "main").ask("How many orders?").rows == [(3,)]
    system, *_, user = (message["content"] for message in server.requests[0]["messages"])
    assert (shown in system, "Today is" in user) == (True, has_date)


@pytest.mark.parametrize(("profile", "expected"), [("small", (True, 400)), ("capable", (False, 2048))])
async def test_only_a_small_local_model_has_its_reply_begun_and_kept_short(monkeypatch, profile, expected):
    class Engine:
        def complete(self, request, listener, cancelled):
            self.request = request
            return Reply()

    model, engine = load_model(ModelSettings(model="local", profile=profile)), Engine()
    monkeypatch.setitem(local._engines, model._key, engine)
    await model.complete(Request(messages=(Message(role="user", content="?"),), wants_sql=True), ignore)
    assert (engine.request.wants_sql, engine.request.max_tokens) == expected


@pytest.mark.parametrize(
    ("profile", "message"),
    [
        ("smal", "there is no profile 'smal'. Did you mean 'small'?"),
        ("{explore: false}", "there is no ability 'explore'. Did you mean 'explores'?"),
        ("{explores: often}", "explores: Input should be a valid boolean"),
        ("[small]", "it must be small, capable, or a mapping of abilities"),
    ],
)
def test_a_mistake_is_named(shop, profile, message):
    write("agent.yml", f"models:\n  main: {{model: local, profile: {profile}}}")
    with pytest.raises(ConfigError) as caught:
        Text2SQL(shop, "main").ask("How many?")
    assert f"agent.yml:2: 'profile' in models.main: {message}" in str(caught.value)
