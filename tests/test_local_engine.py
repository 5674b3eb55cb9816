"""The engine, on a stand-in for llama.cpp and, where that is installed, on tiny GGUF files with random weights."""

import json
import threading
import time
import zlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gguf
import numpy as np
import pytest
from conftest import cli_json, until, write

from text2sql import Text2SQL
from text2sql.base.events import ignore
from text2sql.errors import ModelError, PromptTooLong
from text2sql.llm.local.cores import Threads, usable_cores
from text2sql.llm.local.engine import Engine
from text2sql.llm.local.keeper import KeptEngine, Load, keep
from text2sql.llm.model import Message, Request
from text2sql.reading_ahead import reading_ahead
from text2sql.testing import ScriptedModel

SCHEMA = "CREATE TABLE t (a); " * 10


class StandIn:
    """Its next token is a hash of the whole sequence, so any slip in the bookkeeping changes the reply."""

    identity, context_tokens = "stand-in", 600

    def __init__(self, can_rewind=True):
        self.can_rewind, self.template, self.sequences, self.batches = can_rewind, self, defaultdict(list), []

    def render(self, messages, examples):
        texts = [message.content for message in messages]
        return "".join(texts[: examples + 1]), "".join(texts[examples + 1 :])

    def tokenize(self, text):
        return list(text.encode())

    def piece(self, token):
        return bytes([token])

    def is_end(self, token):
        return False

    def sampler(self, temperature, seed):
        return None

    def read(self, entries, threads):
        time.sleep(0.002)
        for entry in entries:
            assert entry.position == len(self.sequences[entry.sequence])
            self.sequences[entry.sequence].append(entry.token)
        self.batches.append(entries)
        prefix = len(self.sequences[0])
        if prefix + sum(len(one[prefix:]) for one in self.sequences.values()) > self.context_tokens:
            raise ModelError("No free cell.")

    def next_token(self, index, sampler):
        entry = self.batches[-1][index]
        assert entry.wants_next
        return 97 + zlib.crc32(bytes(self.sequences[entry.sequence])) % 26, -0.5

    def forget(self, sequence, start=-1):
        assert self.can_rewind or start in (-1, len(self.sequences[sequence]))
        del self.sequences[sequence][max(start, 0) :]

    def forget_all(self):
        self.sequences.clear()

    def copy(self, source, target):
        self.sequences[target] = list(self.sequences[source])

    def save(self, sequence, tokens, path):
        return path.write_text(json.dumps(self.sequences[sequence]))

    def load(self, sequence, tokens, path):
        self.sequences[sequence] = json.loads(path.read_text())
        return True


def call(engine, *turns, schema=SCHEMA, listener=ignore, cancelled=None, **options):
    roles = ["user", "assistant"] * len(turns)
    messages = [
        Message(role="system", content=schema),
        *(Message(role=r, content=t) for r, t in zip(roles, turns, strict=False)),
    ]
    request = Request(messages=messages, **{"max_tokens": 12, **options})
    return engine.complete(request, listener, cancelled or threading.Event())


def expected(*texts):
    data = "".join(texts).encode()
    for _ in range(12):
        data += bytes([97 + zlib.crc32(data) % 26])
    return data[-12:].decode()


def tokens_read(llama):
    count = sum(map(len, llama.batches))
    llama.batches.clear()
    return count


@pytest.mark.parametrize("can_rewind", [True, False])
def test_each_reply_follows_from_its_own_prompt_alone(can_rewind):
    engine = Engine(StandIn(can_rewind), Threads(1))
    first = call(engine, "One?").text
    for turns in (["Two?"], ["One?", first, "Again"], ["One?", "other", "Again"], ["One?"]):
        assert call(engine, *turns).text == expected(SCHEMA, *turns)
    assert call(engine, "One?", schema="").text == expected("One?")


def test_the_schema_and_the_examples_are_read_once_also_by_the_next_process():
    first, second = StandIn(), StandIn()
    engine = Engine(first, Threads(1))
    call(engine, "Example?", "SELECT 1", "One?", example_messages=2)
    tokens_read(first)
    for one in (engine, Engine(second, Threads(1))):
        call(one, "Example?", "SELECT 1", "Two?", example_messages=2)
    assert tokens_read(first) == tokens_read(second) == len("Two?") + 11


def test_a_conversation_goes_on_from_its_last_turn():
    llama = StandIn(can_rewind=False)
    engine = Engine(llama, Threads(1))
    reply = call(engine, "One?")
    tokens_read(llama)
    call(engine, "One?", reply.text, "Again")
    assert (tokens_read(llama), reply.tokens) == (1 + len("Again") + 11, tuple((c, -0.5) for c in reply.text))


def test_requests_at_once_share_their_passes_within_the_context():
    llama = StandIn()
    engine, asked = Engine(llama, Threads(1)), [(SCHEMA + "ab"[n // 10], f"Question {n}? " * 6) for n in range(20)]
    with ThreadPoolExecutor(20) as pool:
        replies = list(pool.map(lambda one: call(engine, one[1], schema=one[0]).text, asked))
    assert replies == [expected(*one) for one in asked]
    assert max(len({entry.sequence for entry in batch}) for batch in llama.batches) > 1


@pytest.mark.parametrize("stage", ["Reading the schema", "Writing"])
def test_a_cancelled_call_stops_and_leaves_the_engine_sound(stage):
    engine, cancelled = Engine(StandIn(), Threads(1)), threading.Event()
    with pytest.raises(ModelError, match="cancelled"):
        call(engine, "One?", listener=lambda event: stage in event.text and cancelled.set(), cancelled=cancelled)
    assert call(engine, "Two?").text == expected(SCHEMA, "Two?")


def test_a_prompt_that_leaves_no_room_is_refused():
    with pytest.raises(PromptTooLong, match="context_tokens"):
        call(Engine(StandIn(), Threads(1)), "x" * 395)


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "250000 100000"}, 2),
        ({"cpu.max": "50000 100000"}, 1),
        ({"cpu.max": "max 100000"}, 16),
        ({"cpu/cpu.cfs_quota_us": "400000", "cpu/cpu.cfs_period_us": "100000"}, 4),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16),
    ],
)
def test_the_cores_are_those_of_the_containers_quota(files, cores, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(16))
    for name, text in files.items():
        write(f"cgroup/{name}", text)
    assert usable_cores(Path("cgroup")) == cores


def test_threads_give_way_to_a_busy_process_and_come_back(monkeypatch):
    monkeypatch.setattr("text2sql.llm.local.cores.usable_cores", lambda: 2)
    threads, counts = Threads(None), []
    for seconds, used in ((1, 1.7), (1, 1.3), (1, 1), (1, 1.3), (1, 1), (3, 3), (1, 2), (1, 1.3), (1, 1)):
        threads.note(seconds, used)
        counts.append(threads.count)
    assert counts == [2, 1, 2, 1, 1, 2, 2, 1, 2]


def write_tiny_model(path, architecture):
    """Two layers. In LFM2 the first is a convolution, which makes it a hybrid."""
    writer, random, is_hybrid = gguf.GGUFWriter(path, architecture), np.random.default_rng(0), architecture == "lfm2"
    writer.add_block_count(2)
    writer.add_context_length(1024)
    writer.add_embedding_length(64)
    writer.add_feed_forward_length(64)
    writer.add_head_count(1)
    writer.add_head_count_kv([0, 1] if is_hybrid else 1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_uint32(f"{architecture}.shortconv.l_cache", 3)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))])
    writer.add_token_types([2, 3, 3, *[6] * 256])
    shapes = {"token_embd": (259, 64), "output": (259, 64), "token_embd_norm" if is_hybrid else "output_norm": (64,)}
    attention = dict.fromkeys(["attn_q", "attn_k", "attn_v", "attn_output"], (64, 64))
    layers = [attention, attention]
    if is_hybrid:
        convolution = {"shortconv.conv": (64, 3), "shortconv.in_proj": (192, 64), "shortconv.out_proj": (64, 64)}
        layers = [convolution, attention | dict.fromkeys(["attn_q_norm", "attn_k_norm"], (64,))]
    common = dict.fromkeys(["attn_norm", "ffn_norm"], (64,)) | dict.fromkeys(
        ["ffn_gate", "ffn_up", "ffn_down"], (64, 64)
    )
    shapes |= {f"blk.{n}.{name}": shape for n, layer in enumerate(layers) for name, shape in (layer | common).items()}
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", random.normal(0, 0.3, shape).astype("f4"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@pytest.mark.parametrize("architecture", ["llama", "lfm2"])
def test_a_real_file_gives_the_same_reply_after_other_calls_and_from_disk(architecture):
    pytest.importorskip("llama_cpp")
    from text2sql.llm.local.llama import Llama

    path = write_tiny_model(Path("tiny.gguf"), architecture)
    llama = Llama(path, 1024, 1)
    engine = Engine(llama, Threads(1))
    first = call(engine, "One?")
    call(engine, "One?", "something else", "Again", temperature=0.8)
    assert llama.can_rewind == (architecture == "llama") and first.output_tokens
    assert (
        first == call(engine, "One?") == call(Engine(Llama(path, 1024, 1), Threads(1)), "One?") != call(engine, "Two?")
    )


def test_ask_leaves_the_model_loaded_for_the_next_command_and_for_no_longer(shop):
    pytest.importorskip("llama_cpp")
    path = write_tiny_model(Path("tiny.gguf"), "llama").resolve()
    write("agent.yml", "{target: tiny, models: {tiny: {model: local/tiny.gguf, keep_loaded: 8, max_tokens: 2}}}")
    address, sockets = Load(path, 8192, None).address(), []
    for _ in range(2):
        assert cli_json("ask", "How many?", "--db", shop, code=1)["usage"]["calls"]
        sockets.append(address.stat().st_ctime_ns)
    assert sockets[0] == sockets[1]
    until(lambda: not address.exists())


def test_a_keeper_passes_on_replies_events_and_errors(monkeypatch):
    monkeypatch.setattr(Load, "engine", lambda _: Engine(StandIn(), Threads(1)))
    load, events = Load(Path("none.gguf"), 600, 1), []
    keeper = threading.Thread(target=keep, args=(load, 1))
    keeper.start()
    until(load.address().exists)
    engine = KeptEngine(load, 1)
    assert call(engine, "One?", listener=events.append).text == expected(SCHEMA, "One?")
    with pytest.raises(PromptTooLong):
        call(engine, "x" * 395)
    keeper.join()
    assert ("Reading the schema" in events[0].text, load.address().exists()) == (True, False)


@pytest.mark.parametrize("reads_ahead", [True, False])
def test_only_a_model_that_gains_by_it_reads_the_schema_before_the_first_question(shop, reads_ahead):
    model = type("Reader", (ScriptedModel,), {"reads_ahead": reads_ahead})(lambda _: "SELECT 1", profile="small")
    agent = Text2SQL(shop, model)
    with reading_ahead(agent):
        until(lambda: model.requests or not reads_ahead)
        agent.ask("How many orders?")
    assert len(model.requests) == 1 + reads_ahead
    assert model.requests[0].messages[:-1] == model.requests[-1].messages[:-1]
