"""A run whose model is reached through files in OpenAI's batch format, round after round.

Each round asks every open question again. A request that has a result gets it at once, and a question goes as far as
it can. The requests on which questions then wait are written to the next `requests-N.jsonl`.
"""

import asyncio
import datetime as dt
import hashlib
import json
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from text2sql.answer.answer import Answer
from text2sql.base.events import Event, Listener
from text2sql.base.files import make_dir, read_text, write_text
from text2sql.config.file import Config
from text2sql.config.models import Models
from text2sql.errors import ConfigError
from text2sql.llm.failures import ServiceFailure
from text2sql.llm.model import Model, Reply, Request
from text2sql.llm.service import ServiceModel

from .benchmark import Benchmark
from .outcome import Outcome
from .question import Question
from .runner import Contender, Runner

Json = dict[str, Any]
SECONDS_BETWEEN_LOOKS = 0.02


@dataclass
class _Progress:
    """Of one question."""

    steps_under_way: int = 0
    steps_waiting: int = 0


_progress: ContextVar[_Progress] = ContextVar("batch_progress")


class BatchFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = make_dir(folder)
        self.round = next(number for number in count(1) if not self.path("results", number).exists())
        self.results: dict[str, Json] = {}
        """The completions so far, by the request's id."""
        self.pending: dict[str, Json] = {}
        for number in range(1, self.round):
            self._read_results(self.path("results", number))

    def path(self, kind: str, number: int) -> Path:
        return self._folder / f"{kind}-{number}.jsonl"

    def write_pending(self) -> Path:
        lines = [
            json.dumps({"custom_id": id, "method": "POST", "url": "/v1/chat/completions", "body": body}) + "\n"
            for id, body in self.pending.items()
        ]
        write_text(path := self.path("requests", self.round), "".join(lines))
        return path

    def _read_results(self, path: Path) -> None:
        """A request that failed, or that is missing, goes into the next round."""
        for number, line in enumerate(read_text(path).split("\n"), 1):
            if not line.strip():
                continue
            try:
                result = json.loads(line)
                id, response = str(result["custom_id"]), result.get("response") or {}
                if not result.get("error") and response.get("status_code", 200) == 200 and response.get("body"):
                    self.results[id] = response["body"]
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise ConfigError(
                    f"{path}:{number}: this is not a JSON object with `custom_id` and `response`."
                ) from None


class BatchModel(ServiceModel):
    """It has the profile and the settings of the model that it stands for."""

    def __init__(self, model: Model, files: BatchFiles) -> None:
        if not isinstance(model, ServiceModel):
            raise ConfigError(
                f"--batch is for a model behind a service, and {model.name} is none. Name one with --model."
            )
        super().__init__(model.name.removeprefix("openai/"), model.settings)
        self.profile, self._files = model.profile, files

    async def complete(self, request: Request, listener: Listener) -> Reply:
        body = self._body(request)
        # Branches that sample from one prompt each need their own reply.
        variant = "" if body.get("temperature") == 0 else request.variant
        id = hashlib.sha256(json.dumps([body, variant], sort_keys=True).encode()).hexdigest()[:24]
        if id in self._files.results:
            try:
                return self._reply(request, self._files.results[id])
            except ServiceFailure:
                pass  # It is no completion, so it is asked for again.
        self._files.pending[id] = body
        return self._reply(request, await self._send(body))

    async def _send(self, body: Json) -> Any:
        """Waits for the next round. The runner cancels the question."""
        _progress.get().steps_waiting += 1
        return await asyncio.Future[Any]()


class BatchRunner(Runner):
    def __init__(self, benchmark: Benchmark, config: Config, contender: Contender, files: BatchFiles) -> None:
        super().__init__(benchmark, config, contender, cache=False, models=Models(adapt=lambda m: BatchModel(m, files)))
        self.concurrency = 1  # So that the requests are in the order of the questions.

    async def ask(
        self, question: Question, today: dt.date, listener: Listener, earlier: list[Answer]
    ) -> tuple[Outcome | None, bool]:
        """No outcome, once each step that is under way waits for a result."""
        progress = _Progress()

        def follow(event: Event) -> None:
            progress.steps_under_way += {"step": 1, "done": -1}.get(event.kind, 0)
            listener(event)

        _progress.set(progress)
        asking = asyncio.ensure_future(super().ask(question, today, follow, earlier))
        try:
            while not (await asyncio.wait([asking], timeout=SECONDS_BETWEEN_LOOKS))[0]:
                if progress.steps_waiting >= progress.steps_under_way > 0:
                    return None, False
            return asking.result()
        finally:
            if asking.cancel():
                await asyncio.wait([asking])
