"""Messages as the text that a model was trained on, by the chat template in its file."""

import re
from collections.abc import Sequence
from typing import Any

from jinja2 import TemplateError
from llama_cpp.llama_chat_format import CHATML_CHAT_TEMPLATE, Jinja2ChatFormatter

from text2sql.errors import ModelError
from text2sql.llm.model import Message

CONTROL = re.compile(r"<(?=[|｜]|/?s>|(start|end)_of_turn>|[be]os>)|\[(?=/?INST\])")


class ChatTemplate:
    def __init__(self, template: str | None, bos: str, eos: str) -> None:
        self._template = template or CHATML_CHAT_TEMPLATE
        self._format = Jinja2ChatFormatter(self._template, eos_token=eos, bos_token=bos)

    def render(self, messages: Sequence[Message], examples: int = 0) -> tuple[str, str]:
        """The prompt in two parts: the system message with the `examples` messages after it, and the rest."""
        # A zero-width space keeps a cell or a question from closing its turn with a control token.
        turns = [{"role": m.role, "content": CONTROL.sub("\\g<0>\u200b", m.content)} for m in messages]
        system = turns[0]["content"].strip() if turns[0]["role"] == "system" else ""
        if system and "/system_override" in self._template:
            # Otherwise SmolLM3 opens with the clock's date, which spoils the cache and contradicts --today.
            turns[0]["content"] += "/system_override"
        try:
            text = self._render(turns)
        except ModelError:
            if not system or len(turns) < 2:
                raise
            turns[1]["content"] = f"{system}\n\n{turns[1]['content']}"  # Some templates have no system role.
            text = self._render(turns[1:])
        end = 0
        for content in [system, *(message.content.strip() for message in messages[1 : examples + 1])] if system else []:
            if (start := text.find(content, end)) >= 0:
                end = start + len(content)
        return text[:end], text[end:]

    def _render(self, turns: list[Any]) -> str:
        try:
            return str(self._format(messages=turns, enable_thinking=False).prompt)
        except (TemplateError, ValueError) as error:
            raise ModelError(f"The model's chat template failed: {error}") from error
