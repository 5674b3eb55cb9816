"""The model's state after a schema, on disk: reading the schema takes most of a question's time."""

import contextlib
import ctypes
import hashlib
import os
from pathlib import Path
from typing import Any

import llama_cpp

from text2sql.base.files import cache_dir, replacing

MAX_BYTES = 2 * 2**30
MIN_TOKENS = 32


class PrefixCache:
    def __init__(self, llama: Any, weights: Path) -> None:
        self._llama = llama
        found = weights.stat()
        self._model = f"{weights} {found.st_size} {found.st_mtime_ns} {llama_cpp.__version__}"

    def restore(self, tokens: list[int]) -> bool:
        path = self._path(tokens)
        if not path.exists():
            return False
        llama = self._llama
        llama.reset()
        loaded, count = (llama_cpp.llama_token * len(tokens))(), ctypes.c_size_t()
        read = llama_cpp.llama_state_seq_load_file(
            llama.ctx, os.fsencode(path), 0, loaded, len(tokens), ctypes.byref(count)
        )
        if not read or list(loaded) != tokens:
            return False
        llama.input_ids[: len(tokens)] = tokens
        llama.n_tokens = len(tokens)
        with contextlib.suppress(OSError):
            path.touch()
        return True

    def save(self, tokens: list[int]) -> None:
        """A cache that cannot be written costs time, not the answer."""
        if len(tokens) < MIN_TOKENS:
            return
        path = self._path(tokens)
        with contextlib.suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(path) as draft:
                array = (llama_cpp.llama_token * len(tokens))(*tokens)
                if not llama_cpp.llama_state_seq_save_file(self._llama.ctx, os.fsencode(draft), 0, array, len(tokens)):
                    raise OSError("llama.cpp wrote nothing")
            kept = 0
            for file in sorted(path.parent.glob("*.state"), key=lambda file: -file.stat().st_mtime):
                kept += file.stat().st_size
                if kept > MAX_BYTES and file != path:
                    file.unlink()

    def _path(self, tokens: list[int]) -> Path:
        key = hashlib.sha256(f"{self._model} {tokens}".encode()).hexdigest()[:32]
        return cache_dir() / "prefixes" / f"{key}.state"
