import importlib.util
import os
import threading
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from text2sql.awel.threads import in_thread, in_thread_until_cancelled
from text2sql.base.events import Event, Listener
from text2sql.errors import ConfigError
from text2sql.llm.local.engine import Engine
from text2sql.llm.local.keeper import KeptEngine, Load
from text2sql.llm.local.weights import Weights
from text2sql.llm.model import Model, Reply, Request
from text2sql.llm.profiles import CAPABLE, SMALL, ModelProfile, billions_in, is_small_by_name
from text2sql.llm.settings import ModelSettings

CONTEXT_TOKENS = 8192
SHARE_FOR_SCHEMA = 3 / 8
SHORT_REPLY, LONG_REPLY = 400, 2048
"""Tokens, for a model that does not think aloud and for one that does."""
SMALL_FILE_BYTES = 3_500_000_000
NOT_INSTALLED = (
    "The local model needs llama.cpp, which is not installed. Install this package with its `local` extra "
    '(in a checkout: pip install ".[local]"), or name another model with --model.'
)

# Weights take gigabytes, so every plan and node of a process shares one copy.
_engines: dict[Load, Engine | KeptEngine] = {}
_loading = threading.Lock()


def is_installed() -> bool:
    return importlib.util.find_spec("llama_cpp") is not None


class LocalModel(Model):
    is_serial = True
    outlives_process: ClassVar[bool] = False
    """A command that asks one question sets this, so that the next command finds the model loaded."""

    def __init__(self, settings: ModelSettings, folder: Path) -> None:
        if settings.base_url:
            raise ConfigError("A base URL needs a model name too, as in --model openai/NAME --base-url URL.")
        self.name = settings.model if settings.model.partition("/")[0] == "local" else f"local/{settings.model}"
        self.settings = settings
        self.weights = Weights.named(self.name, folder)
        self._key = Load(self.weights.path, settings.context_tokens or CONTEXT_TOKENS, settings.threads)

    @cached_property
    def schema_tokens(self) -> int:
        if context := self.settings.context_tokens:
            return int(context * SHARE_FOR_SCHEMA)
        return min(self.profile.schema_tokens, int(CONTEXT_TOKENS * SHARE_FOR_SCHEMA))

    def default_profile(self) -> ModelProfile:
        """Where the name gives no size, that of the file decides. Until it is downloaded, it counts as small."""
        path = self.weights.path
        if billions_in(path.name) is not None:
            return SMALL if is_small_by_name(path.name) else CAPABLE
        return CAPABLE if path.exists() and path.stat().st_size >= SMALL_FILE_BYTES else SMALL

    @property
    def reads_ahead(self) -> bool:
        return is_installed() and self.weights.path.exists()

    @property
    def identity(self) -> dict[str, Any]:
        decisive = self.settings.model_dump(include={"temperature", "max_tokens"})
        if not self.weights.sources:  # A user's own file may be replaced under the same name.
            found = self.weights.path.stat()
            decisive["file"] = [found.st_size, found.st_mtime_ns]
        if self.profile != SMALL:
            decisive["profile"] = self.profile.model_dump()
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
        room = LONG_REPLY if self.profile.thinks_aloud else SHORT_REPLY
        request = request.replace(
            wants_sql=request.wants_sql and not self.profile.formats_replies,
            max_tokens=request.max_tokens or self.settings.max_tokens or room,
            temperature=self.settings.temperature if request.temperature is None else request.temperature,
        )
        engine = _engines[self._key]
        return await in_thread_until_cancelled(lambda cancelled: engine.complete(request, listener, cancelled))

    def _load(self, listener: Listener) -> None:
        with _loading:
            if self._key not in _engines:
                self.weights.ensure(listener)
                listener(Event("progress", "Loading the model"))
                _engines[self._key] = self._kept_engine() or self._key.engine()

    def _kept_engine(self) -> KeptEngine | None:
        """If the keeper cannot load the model, loading it here shows why."""
        if self.outlives_process and self.settings.keep_loaded and os.name == "posix":
            with suppress(OSError):
                return KeptEngine(self._key, self.settings.keep_loaded)
        return None
