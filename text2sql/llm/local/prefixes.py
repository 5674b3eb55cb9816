"""The model's state after a schema, on disk: reading the schema takes most of a question's time."""

import contextlib
import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from text2sql.base.files import cache_dir, replacing

if TYPE_CHECKING:
    from text2sql.llm.local.llama import Llama

MAX_BYTES = 2 * 2**30
MIN_TOKENS = 32


class PrefixCache:
    def __init__(self, llama: "Llama") -> None:
        self._llama = llama

    def restore(self, sequence: int, tokens: list[int]) -> bool:
        path = self._path(tokens)
        if not (path.exists() and self._llama.load(sequence, tokens, path)):
            return False
        with contextlib.suppress(OSError):
            path.touch()
        return True

    def save(self, sequence: int, tokens: list[int]) -> None:
        """A cache that cannot be written costs time, not the answer."""
        if len(tokens) < MIN_TOKENS:
            return
        path = self._path(tokens)
        with contextlib.suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(path) as draft:
                if not self._llama.save(sequence, tokens, draft):
                    raise OSError("llama.cpp wrote nothing")
            kept = 0
            for file in sorted(path.parent.glob("*.state"), key=lambda file: -file.stat().st_mtime):
                kept += file.stat().st_size
                if kept > MAX_BYTES and file != path:
                    file.unlink()

    def _path(self, tokens: list[int]) -> Path:
        key = hashlib.sha256(f"{self._llama.identity} {tokens}".encode()).hexdigest()[:32]
        return cache_dir() / "prefixes" / f"{key}.state"
