import hashlib
import json
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import gguf
import numpy as np
import pytest

from text2sql import ConfigError, Text2SQL
from text2sql.errors import ModelError
from text2sql.llm.local import download
from text2sql.llm.local.convert import write_gguf
from text2sql.llm.local.weights import Weights

DATA = bytes(range(256)) * 400


@pytest.fixture
def hub(monkeypatch):
    """A repository on loopback whose connection always drops after 40,000 bytes."""
    starts = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            starts.append(start := int(self.headers.get("Range", "bytes=0-")[6:-1]))
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(DATA) - start))
            self.end_headers()
            self.wfile.write(DATA[start : start + 40_000])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url, etag = f"http://127.0.0.1:{server.server_port}/m", hashlib.sha256(DATA).hexdigest()
        monkeypatch.setattr(download, "list_files", lambda repo: ["m-Q2_K.gguf", "m-Q4_K_M.gguf"])
        monkeypatch.setattr(download, "describe", lambda repo, name: download.HubFile(name, url, len(DATA), etag))
        yield starts
        server.shutdown()


def test_a_download_is_announced_and_goes_on_where_it_stopped(hub):
    weights, events = Weights.named("local/owner/repo"), []

    def interrupt(event):
        events.append(event)
        if event.done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        weights.ensure(interrupt)
    assert "Downloading owner/repo" in events[0].text
    assert not weights.path.exists()
    assert weights.ensure(events.append).read_bytes() == DATA
    assert hub.count(0) == 1


def test_a_damaged_download_is_not_kept(hub):
    file = download.describe("owner/repo", "m.gguf")
    with pytest.raises(ModelError, match="damaged"):
        download.download(download.HubFile("m.gguf", file.url, file.size, "0" * 64), Path("m.gguf"), lambda size: None)
    assert not list(Path().glob("m.gguf*"))


def test_a_checkpoint_becomes_gguf_with_its_rotary_halves_in_pairs():
    sizes = {"hidden_size": 4, "intermediate_size": 4, "num_hidden_layers": 1, "max_position_embeddings": 8}
    heads = {"num_attention_heads": 1, "num_key_value_heads": 1, "rope_theta": 1e4, "rms_norm_eps": 1e-6}
    Path("config.json").write_text(json.dumps({"model_type": "smollm3", **sizes, **heads}))
    Path("tokenizer.json").write_text(json.dumps({"model": {"vocab": {"a": 0}, "merges": []}, "added_tokens": []}))
    entry = {"dtype": "BF16", "shape": [4, 4], "data_offsets": [0, 32]}
    header = json.dumps({"model.layers.0.self_attn.q_proj.weight": entry}).encode()
    rows = np.repeat(np.arange(4, dtype="<u2"), 4)
    Path("model.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + rows.tobytes())
    write_gguf(Path(), Path("out.gguf"), "tiny")
    (tensor,) = gguf.GGUFReader("out.gguf").tensors
    assert (tensor.name, tensor.data.view("<u2")[:, 0].tolist()) == ("blk.0.attn_q.weight", [0, 2, 1, 3])


def test_the_default_model_names_its_missing_extra(shop, monkeypatch):
    monkeypatch.setattr("text2sql.llm.local.model.is_installed", lambda: False)
    with pytest.raises(ConfigError, match="`local` extra"):
        Text2SQL(shop).ask("?")


def test_a_missing_file_is_not_taken_for_a_repository(shop):
    with pytest.raises(ConfigError, match="does not exist"):
        Text2SQL(shop, "local/models/gone.gguf").ask("?")
