"""Ollama, through its own API. Only that lets a request ask for a context, whose default is too small for a schema."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from text2sql.base.events import Listener
from text2sql.base.tokens import estimate_tokens, fewest_tokens
from text2sql.errors import ModelUnavailable
from text2sql.llm.failures import ServiceFailure
from text2sql.llm.model import Reply, Request
from text2sql.llm.openai_compatible import SECONDS_TO_ASK, OpenAICompatibleModel
from text2sql.llm.settings import ModelSettings

PORT = 11434
LEAST_CONTEXT = 8192
SHORT_REPLY, LONG_REPLY = 400, 4096
FENCE = "```sql\n"
NO_TEMPLATE = "{{ .Prompt }}"
"""What Ollama gives a GGUF file whose format it does not know. It leaves out the system message."""
OF_THE_REQUEST = ("keep_alive", "think", "format", "logprobs")
"""The other `parameters` of a model are its options."""


def ollama_url() -> str:
    """`OLLAMA_HOST` may lack the scheme and the port."""
    given = os.environ.get("OLLAMA_API_BASE") or os.environ.get("OLLAMA_HOST") or "localhost"
    if "://" in given:
        return given
    return f"http://{given}" if urlsplit(f"//{given}").port else f"http://{given}:{PORT}"


class OllamaModel(OpenAICompatibleModel):
    provider = "ollama"

    def __init__(self, settings: ModelSettings, folder: Path) -> None:
        name = settings.model.removeprefix("ollama_chat/").removeprefix("ollama/")
        base_url = (settings.base_url or ollama_url()).rstrip("/").removesuffix("/v1").removesuffix("/api")
        super().__init__(settings.replace(base_url=base_url, type="ollama"), folder)
        self.name, self._tag = settings.model if "ollama" in settings.model else f"ollama/{name}", name
        if settings.api_key is None and not settings.base_url:
            self.api_key = os.environ.get("OLLAMA_API_KEY", "").strip()
        self._asked_for = settings.context_tokens or settings.parameters.get("num_ctx") or 0
        self._may_grow = not self._asked_for
        self._lacks_template = False

    async def complete(self, request: Request, listener: Listener) -> Reply:
        await self.context_tokens()  # Also learns of the template.
        return await super().complete(request, listener)

    async def _ask_for_context(self) -> int | None:
        most = None
        with suppress(ServiceFailure, LookupError, TypeError, AttributeError):
            shown = await self._request(f"{self._base.path}/api/show", {"model": self._tag}, SECONDS_TO_ASK)
            self._lacks_template = shown.get("template") == NO_TEMPLATE and "RENDERER" not in shown["modelfile"]
            most = shown["model_info"][f"{shown['model_info']['general.architecture']}.context_length"]
        return min(filter(None, [most, not self._may_grow and self._asked_for]), default=None)

    def _if_whole(self, request: Request, reply: Reply) -> Reply:
        if self._lacks_template and reply.input_tokens < fewest_tokens(request.text):
            raise ModelUnavailable(
                f"{self.name} has no chat template, so Ollama left the schema out of the prompt. "
                "Give its Modelfile a TEMPLATE, or run the file with --model local/FILE.gguf."
            )
        return super()._if_whole(request, reply)

    def _body(self, request: Request) -> dict[str, Any]:
        """A small model's reply is begun for it, as in this process."""
        # Ollama's own penalty, 1.1, steers a model away from the names that a query must repeat.
        body: dict[str, Any] = {"repeat_penalty": 1.0} | super()._body(request)
        if not self.profile.thinks_aloud:
            body = {"max_tokens": SHORT_REPLY, "think": False} | body
        if request.wants_sql and not self.profile.formats_replies and not request.tools:
            body |= {
                "messages": [*body["messages"], {"role": "assistant", "content": FENCE}],
                "stop": ["``"],
                "logprobs": True,
            }
        return body

    async def _send(self, body: dict[str, Any]) -> Any:
        options = dict(body)
        messages, tools, schema = (options.pop(name, None) for name in ("messages", "tools", "response_format"))
        sent = {
            "model": self._tag,
            "messages": list(map(_message, messages)),
            "tools": tools,
            "format": schema and schema.get("json_schema", {}).get("schema", "json"),
            **{name: options.pop(name) for name in OF_THE_REQUEST if name in options},
        }
        del options["model"]
        if limit := options.pop("max_tokens", None):
            options["num_predict"] = limit
        options["num_ctx"] = self._context_for(estimate_tokens(json.dumps(sent)) + (limit or LONG_REPLY))
        ours = {"options": options, "stream": False, "truncate": False, "shift": False}
        sent = {name: value for name, value in sent.items() if value is not None} | ours
        opening = FENCE if messages[-1] == {"role": "assistant", "content": FENCE} else ""
        return _completion(await self._request(f"{self._base.path}/api/chat", sent), opening)

    def _reply(self, request: Request, completion: Any) -> Reply:
        reply = super()._reply(request, completion)
        return reply.replace(tokens=tuple((one["token"], one["logprob"]) for one in completion.get("logprobs") or ()))

    def _context_for(self, tokens: int) -> int:
        """It doubles and never shrinks, since each change has Ollama load the model again."""
        while self._may_grow and self._asked_for < tokens:
            self._asked_for = max(2 * self._asked_for, LEAST_CONTEXT)
        return int(min(self._asked_for, self._context or self._asked_for))

    def _advice(self, failure: ServiceFailure) -> str:
        if failure.status is None:
            return "Start it with `ollama serve`, or name its address with --base-url."
        return f"Get the model with `ollama pull {self._tag}`." if failure.status == 404 else ""


def _message(message: dict[str, Any]) -> dict[str, Any]:
    calls = []
    for call in message.get("tool_calls", ()):
        with suppress(ValueError):
            calls.append({"function": call["function"] | {"arguments": json.loads(call["function"]["arguments"])}})
    return {"role": message["role"], "content": message["content"] or ""} | ({"tool_calls": calls} if calls else {})


def _completion(reply: Any, opening: str) -> Any:
    """In OpenAI's format."""
    if not (isinstance(reply, dict) and isinstance(message := reply.get("message"), dict)):
        return reply
    text, reason = message.get("content") or "", reply.get("done_reason") or ("stop" if reply.get("done") else "error")
    if opening and not text.lstrip().startswith("```"):
        text = f"{opening}{text}```"
    return {
        "choices": [
            {"message": message | {"content": text, "reasoning": message.get("thinking")}, "finish_reason": reason}
        ],
        "usage": {"prompt_tokens": reply.get("prompt_eval_count"), "completion_tokens": reply.get("eval_count")},
        "cost": 0.0,
        "logprobs": reply.get("logprobs"),
    }
