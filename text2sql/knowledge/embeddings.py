"""Texts as vectors, by all-MiniLM-L6-v2 in this process."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from text2sql.base.events import Listener
from text2sql.base.files import cache_dir, make_dir
from text2sql.errors import ModelError

REPO = "Xenova/all-MiniLM-L6-v2"
FILES = ("tokenizer.json", "onnx/model.onnx")
MAX_TOKENS = 256
BATCH = 32
MAX_REMEMBERED = 10_000

_loading = threading.Lock()
_loaded: dict[Path, "Embedder | str"] = {}


class Embedder:
    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tokenizer.enable_padding()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # A local model needs the cores next.
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])
        self._remembered: dict[str, Any] = {}

    def embed(self, texts: Sequence[str]) -> Any:
        """An array with a row of length 1 for each text."""
        import numpy as np

        batches = []
        for start in range(0, len(texts), BATCH):
            encoded = self._tokenizer.encode_batch(list(texts[start : start + BATCH]))
            ids, mask = (
                np.array([getattr(one, part) for one in encoded], np.int64) for part in ("ids", "attention_mask")
            )
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            batches.append((self._session.run(None, inputs)[0] * mask[..., None]).sum(axis=1))
        vectors = np.concatenate(batches)
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)

    def similarities(self, text: str, others: Sequence[str]) -> list[float]:
        """The vectors of `others` are kept for later calls."""
        known = self._remembered = self._remembered if len(self._remembered) < MAX_REMEMBERED else {}
        if new := sorted(set(others) - known.keys(), key=len):
            known.update(zip(new, self.embed(new), strict=True))
        vector = self.embed([text])[0]
        return [float(known[other] @ vector) for other in others]


def load_embedder(listener: Listener) -> Embedder:
    """Downloads the model on first use. Raises ModelError, and does not try again in this process."""
    folder = cache_dir() / "models" / REPO.partition("/")[2]
    with _loading:
        if folder not in _loaded:
            try:
                _fetch(folder, listener)
                _loaded[folder] = Embedder(folder)
            except Exception as error:  # The runtime and the tokenizer raise their own kinds.
                _loaded[folder] = f"The embedding model is not available, so only words were compared. {error}"
    if isinstance(embedder := _loaded[folder], str):
        raise ModelError(embedder)
    return embedder


def _fetch(folder: Path, listener: Listener) -> None:
    if not all((folder / Path(name).name).exists() for name in FILES):
        from text2sql.llm.local.weights import download_all

        with FileLock(make_dir(folder) / ".lock"):
            download_all(REPO, list(FILES), folder, listener)
