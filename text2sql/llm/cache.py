"""Replies on disk, by model, prompt and settings. One file a reply, so processes can share the folder."""

import contextlib
import hashlib
import json
from pathlib import Path

from text2sql.base.files import cache_dir, write_text
from text2sql.llm.model import Model, Reply, Request

FORMAT_VERSION = 1


class ReplyCache:
    def __init__(self) -> None:
        self._folder = cache_dir() / "replies" / f"v{FORMAT_VERSION}"

    def get(self, model: Model, request: Request) -> Reply | None:
        try:
            return Reply.model_validate_json(self._path(model, request).read_bytes()).replace(cached=True)
        except (OSError, ValueError):
            return None

    def put(self, model: Model, request: Request, reply: Reply) -> None:
        """A cache that cannot be written costs a later call, not this answer."""
        with contextlib.suppress(OSError):
            path = self._path(model, request)
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_text(path, reply.model_dump_json())

    def _path(self, model: Model, request: Request) -> Path:
        identity = model.identity
        if (identity.get("temperature") if request.temperature is None else request.temperature) == 0:
            request = request.replace(variant="")
        text = json.dumps([identity, request.model_dump(exclude_defaults=True)], sort_keys=True, default=str)
        key = hashlib.sha256(text.encode()).hexdigest()
        return self._folder / key[:2] / f"{key[2:]}.json"
