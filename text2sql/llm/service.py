"""A model behind the chat completions protocol: the request, the reply, and the only retry loop."""

import asyncio
import json
import random
import re
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from text2sql.base.events import Event, Listener
from text2sql.base.tokens import estimate_tokens, fewest_tokens
from text2sql.errors import ConfigError, ModelError, ModelUnavailable, PromptTooLong
from text2sql.llm.failures import ServiceFailure, ToolsRejected, failure_in, redact
from text2sql.llm.keys import advice_on_key
from text2sql.llm.model import Message, Model, Reply, Request, ToolCall
from text2sql.llm.profiles import CAPABLE
from text2sql.llm.settings import ModelSettings

FIRST_WAIT = 0.5
LONGEST_WAIT = 60.0
ECHOED_FIELDS = ("reasoning_content", "reasoning_details", "thinking_blocks")
CUT_OFF = ("length", "max_tokens", "model_length")
BROKEN_OFF = ("error", "insufficient_system_resource")
"""With HTTP 200, and a part of the reply that may well parse."""
ABOUT_TOOLS = re.compile(r"(?i)tool|function.call")
ABOUT_SYSTEM_ROLE = re.compile(r"(?i)system|developer instruction|roles must alternate|only user and assistant")
LONG_PROMPT = 2000
"""Tokens. No context is smaller, so a shorter prompt needs no care."""
LEAST_KEPT = 500
"""A server that counts fewer tokens of a long prompt has not cut it, but does not count."""
ROOM_FOR_REPLY = 256


class ServiceModel(Model):
    provider = ""
    """Whose variable holds its key."""

    def __init__(self, name: str, settings: ModelSettings) -> None:
        if settings.base_url and not settings.base_url.startswith(("http://", "https://")):
            raise ConfigError("The model's base URL must start with http:// or https://.")
        self.name = name
        self.settings = settings
        self.api_key = settings.api_key.get_secret_value().strip() if settings.api_key else ""
        self._rejected: set[str] = set()
        self._context: int | None = None
        self._was_asked_for_context = False

    @cached_property
    def schema_tokens(self) -> int:
        if context := self.settings.context_tokens:
            return min(CAPABLE.schema_tokens, context // 2)
        return self.profile.schema_tokens

    @property
    def identity(self) -> dict[str, Any]:
        decisive = self.settings.model_dump(include={"temperature", "max_tokens", "parameters", "tools"})
        if self.profile != CAPABLE:
            decisive["profile"] = self.profile.model_dump()
        return {"model": self.name, "base_url": self._redact(self.settings.base_url or ""), **decisive}

    def supports_tools(self) -> bool:
        return self.settings.tools is not False and "tools" not in self._rejected

    async def context_tokens(self) -> int | None:
        """As the server tells it, or has shown it by cutting a prompt."""
        if not self._was_asked_for_context:
            self._context = self._context or await self._ask_for_context()
            self._was_asked_for_context = True
        return self._context

    async def complete(self, request: Request, listener: Listener) -> Reply:
        is_long = estimate_tokens(request.text) > LONG_PROMPT
        if is_long and (room := await self.context_tokens()) and fewest_tokens(request.text) + ROOM_FOR_REPLY > room:
            raise self._too_long(f"its context holds {room:,} tokens")
        failures = 0
        while True:
            body = self._body(request)
            try:
                return self._if_whole(request, self._reply(request, await self._send(body)))
            except ServiceFailure as caught:
                failure = caught
            failure.message = self._redact(failure.message)
            if failure.is_too_long:
                raise self._too_long(failure.message)
            if self._learn_from(failure, body):
                continue
            failures += 1
            wait = failure.wait or FIRST_WAIT * 2 ** (failures - 1) * random.uniform(0.75, 1.25)
            if failure.may_pass and failures <= self.settings.retries and wait <= LONGEST_WAIT:
                listener(
                    Event("progress", f"Waiting {wait:.0f} s for {self.name} ({failure.status or 'no connection'})")
                )
                await asyncio.sleep(wait)
            elif is_long and await self._takes_a_shorter(failure, body):
                raise self._too_long(failure.message)
            else:
                raise self._error(failure, failures)

    async def _ask_for_context(self) -> int | None:
        return None

    def _too_long(self, reason: str) -> PromptTooLong:
        return PromptTooLong(f"The prompt is too long for {self.name}: {reason}")

    def _if_whole(self, request: Request, reply: Reply) -> Reply:
        """Some servers drop a part of a prompt that does not fit, and reply as if nothing had happened."""
        counted = reply.input_tokens
        if counted < LEAST_KEPT or (sent := fewest_tokens(request.text)) <= LONG_PROMPT // 2:
            return reply
        fills_a_context = any(size - 8 <= counted <= size for size in (2048, 4096, 8192)) and 1.1 * sent > counted
        if counted < 0.9 * sent or fills_a_context:
            raise self._too_long(
                f"its server read only {counted:,} tokens of it. Give the server a larger context. "
                "With Ollama, the model name ollama/NAME asks for one"
            )
        return reply

    async def _takes_a_shorter(self, failure: ServiceFailure, body: dict[str, Any]) -> bool:
        """Servers say "too long" in many ways. If the start of each message passes, that is what this one meant."""
        if failure.status not in (400, 422, 429, 500) or failure.is_out_of_quota or failure.wait:
            return False
        messages = [one | {"content": one["content"] and one["content"][:200]} for one in body["messages"]]
        limit = "max_completion_tokens" if "max_tokens" in self._rejected else "max_tokens"
        try:
            await self._send(body | {"messages": messages, limit: 16})
        except ServiceFailure:
            return False
        return True

    def _error(self, failure: ServiceFailure, tries: int) -> ModelError:
        message = failure.explain(self._service, tries)
        if advice := self._advice(failure):
            message = f"{message}\n{advice}"
        return ModelUnavailable(message) if failure.is_outage else ModelError(message)

    def _advice(self, failure: ServiceFailure) -> str:
        lacks_a_key = failure.status in (401, 403) and not self.api_key
        return advice_on_key(self.provider, self.settings.base_url) if lacks_a_key else ""

    @abstractmethod
    async def _send(self, body: dict[str, Any]) -> Any:
        """The completion as JSON data, with the price under `cost` if it is known. Raises ServiceFailure."""

    @property
    def _service(self) -> str:
        return self._redact(f"{self.name} at {self.settings.base_url}" if self.settings.base_url else self.name)

    def _redact(self, text: str) -> str:
        return redact(text, [self.api_key])

    def _body(self, request: Request) -> dict[str, Any]:
        messages = _without_system_role(request.messages) if "system" in self._rejected else request.messages
        body: dict[str, Any] = {"model": self.name, "messages": list(map(_message, messages))}
        temperature = self.settings.temperature if request.temperature is None else request.temperature
        if temperature is not None and "temperature" not in self._rejected:
            body["temperature"] = temperature
        if limit := request.max_tokens or self.settings.max_tokens:
            body["max_completion_tokens" if "max_tokens" in self._rejected else "max_tokens"] = limit
        if request.tools:
            body["tools"] = list(request.tools)
        if request.reply_schema and "response_format" not in self._rejected:
            schema = {"name": "reply", "strict": True, "schema": request.reply_schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body | self.settings.parameters

    def _learn_from(self, failure: ServiceFailure, body: dict[str, Any]) -> bool:
        """Notes a parameter that the service does not take. True if the request is now different."""
        message = failure.message.lower()
        is_ours = "response_format" in body and "response_format" not in self.settings.parameters
        # Servers that lack structured output say so in many ways, and the prompt does without it.
        if is_ours and (failure.status in (400, 404, 422, 501) or re.search("response_format|json.schema", message)):
            self._rejected.add("response_format")
            return True
        is_refusal = failure.status in (400, 404, 422, 500, 501)
        # One call that the server could not parse says nothing about the next.
        if is_refusal and "tools" in body and ABOUT_TOOLS.search(message):
            if "pars" not in message or re.search("support|enable|requires", message):
                self._rejected.add("tools")
            raise ToolsRejected(failure.explain(self._service, 1))
        is_about_roles = re.search("role|instruction|message|prompt", message) and ABOUT_SYSTEM_ROLE.search(message)
        if is_refusal and is_about_roles and any(one["role"] == "system" for one in body["messages"]):
            self._rejected.add("system")
            return True
        if failure.status in (400, 422):
            for parameter, sign in (("temperature", "temperature"), ("max_tokens", "max_completion_tokens")):
                if parameter in body and parameter not in self.settings.parameters and sign in message:
                    self._rejected.add(parameter)
                    return True
        return False

    def _reply(self, request: Request, completion: Any) -> Reply:
        if isinstance(completion, dict) and completion.get("error") and not completion.get("choices"):
            raise failure_in(completion, 200)
        try:
            choice = completion["choices"][0]
            message, usage = choice["message"], completion.get("usage") or {}
            text = message.get("content") or message.get("refusal") or ""
            if isinstance(text, list):
                text = "".join(part.get("text") or "" for part in text if part.get("type") == "text")
            cut_off = choice.get("finish_reason") in CUT_OFF
            if not (text.strip() or cut_off or message.get("tool_calls")):
                # A server that misses the end of the thoughts files the answer with them.
                thoughts = (message.get(name) for name in ("reasoning_content", "reasoning"))
                text = next((one for one in thoughts if isinstance(one, str) and one.strip()), text)
            reply = Reply(
                text=text.encode(errors="replace").decode(),
                tool_calls=tuple(map(_tool_call, message.get("tool_calls") or ())),
                cut_off=cut_off,
                input_tokens=usage.get("prompt_tokens") or estimate_tokens(request.text),
                output_tokens=usage.get("completion_tokens") or estimate_tokens(text),
                cost=completion.get("cost", usage.get("cost")),
                provider_fields={name: message[name] for name in ECHOED_FIELDS if message.get(name)},
            )
        except (LookupError, TypeError, AttributeError, ValueError):
            raise ServiceFailure(200, f"the reply is not a chat completion: {str(completion)[:300]}") from None
        if choice.get("finish_reason") in BROKEN_OFF:
            raise ServiceFailure(502, f"the reply broke off: {choice.get('error') or choice['finish_reason']}")
        if choice.get("finish_reason") == "content_filter":
            raise ModelError(f"The content filter of {self._service} withheld the reply.")
        input_price, output_price = self.settings.input_price, self.settings.output_price
        if input_price is None and output_price is None:
            return reply
        cost = reply.input_tokens * (input_price or 0) + reply.output_tokens * (output_price or 0)
        return reply.replace(cost=cost / 1e6)


def _without_system_role(messages: Sequence[Message]) -> list[Message]:
    """For a chat template that has none."""
    rules = [one.content for one in messages if one.role == "system"]
    first, *others = [one for one in messages if one.role != "system"] or [Message(role="user", content="")]
    return [first.replace(content="\n\n".join([*rules, first.content])), *others]


def _message(message: Message) -> dict[str, Any]:
    body: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.tool_call_id:
        body["tool_call_id"] = message.tool_call_id
    if message.tool_calls:
        body |= message.provider_fields
        body["content"] = message.content or None
        body["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            | ({"extra_content": json.loads(call.signature)} if call.signature else {})
            for call in message.tool_calls
        ]
    return body


def _tool_call(call: dict[str, Any]) -> ToolCall:
    name, arguments = call["function"]["name"], call["function"].get("arguments") or "{}"
    return ToolCall(
        id=call.get("id") or name,
        name=name,
        arguments=arguments if isinstance(arguments, str) else json.dumps(arguments),
        signature=json.dumps(call["extra_content"]) if call.get("extra_content") else "",
    )
