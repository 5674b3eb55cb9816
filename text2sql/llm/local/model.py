from __future__ import annotations

import importlib.util
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

from text2sql.awel.threads import in_thread, in_thread_until_cancelled
from text2sql.base.events import Event, Listener
from text2sql.errors import ConfigError
from text2sql.llm.local.weights import Weights
from text2sql.llm.model import Model, Reply, Request
from text2sql.llm.settings import ModelSettings

if TYPE_CHECKING:
    from text2sql.llm.local.engine import Engine

CONTEXT_TOKENS = 8192
MAX_TOKENS = 400
NOT_INSTALLED = (
    "The local model needs llama.cpp, which is not installed. Install this package with its `local` extra "
    '(in a checkout: pip install ".[local]"), or name another model with --model.'
)

# Weights take gigabytes, so every plan and node of a process shares one copy.
_engines: dict[tuple[Path, int, int | None], Engine] = {}
_loading = threading.Lock()


def is_installed() -> bool:
    return importlib.util.find_spec("llama_cpp") is not None


class LocalModel(Model):
    is_local = True

    def __init__(self, name: str, settings: ModelSettings, relative_to: Path) -> None:
        self.name = name
        self.settings = settings
        self.weights = Weights.named(name, relative_to)
        context = settings.context_tokens or CONTEXT_TOKENS
        self.schema_tokens = context * 3 // 8
        self._key = (self.weights.path, context, settings.threads)

    @property
    def identity(self) -> dict[str, Any]:
        decisive = self.settings.model_dump(include={"temperature", "max_tokens"})
        if not self.weights.sources:  # A user's own file may be replaced under the same name.
            found = self.weights.path.stat()
            decisive["file"] = [found.st_size, found.st_mtime_ns]
        return {"model": self.name, **decisive}

    async def prepare(self, listener: Listener) -> bool:
        if self._key in _engines:
            return False
        if not is_installed():
            raise ConfigError(NOT_INSTALLED)
        await in_thread(self._load, listener)
        return True

    async def complete(self, request: Request, listener: Listener) -> Reply:
        await self.prepare(listener)
        request = request.replace(
            max_tokens=request.max_tokens or self.settings.max_tokens or MAX_TOKENS,
            temperature=self.settings.temperature if request.temperature is None else request.temperature,
        )
        engine = _engines[self._key]
        return await in_thread_until_cancelled(lambda cancelled: engine.complete(request, listener, cancelled))

    def _load(self, listener: Listener) -> None:
        from text2sql.llm.local.engine import Engine

        with _loading:
            if self._key not in _engines:
                self.weights.ensure(listener)
                listener(Event("progress", "Loading the model"))
                _engines[self._key] = Engine(*self._key)
