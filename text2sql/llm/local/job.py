"""One request to the local model, from its tokens to its reply."""

import re
import threading
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from text2sql.base.events import Event, Listener
from text2sql.errors import ModelError, PromptTooLong
from text2sql.llm.model import Reply, Request

if TYPE_CHECKING:
    from text2sql.llm.local.llama import Llama

FENCE = "```sql\n"
END_OF_QUERY = re.compile(rb"``|(?<=;\n)\n*--")
"""What follows is an explanation that nobody reads."""
LEAST_ROOM = 200


class Job:
    def __init__(self, request: Request, llama: "Llama", listener: Listener, cancelled: threading.Event) -> None:
        """Raises PromptTooLong."""
        head, tail = llama.template.render(request.messages, request.example_messages)
        self._opening = FENCE if request.wants_sql else ""
        self.tokens = llama.tokenize(head + tail + self._opening)
        self.prefix = self.tokens[: shared_length(self.tokens[:-1], llama.tokenize(head))]
        """What the prompts of other questions begin with too."""
        self.is_continued = len(request.messages) - request.example_messages > 2
        room = llama.context_tokens - len(self.tokens)
        if room < min(request.max_tokens or 1, LEAST_ROOM):
            raise PromptTooLong(
                f"The prompt has {len(self.tokens):,} tokens, and the model's context holds {llama.context_tokens:,}. "
                "Raise the model's context_tokens."
            )
        self.most_tokens = len(self.tokens) + min(request.max_tokens or room, room)
        self.listener = listener
        self.outcome: Reply | ModelError | None = None
        self._llama, self._cancelled = llama, cancelled
        self._sampler = llama.sampler(request.temperature or 0.0, zlib.crc32((request.variant + request.text).encode()))
        self._prompt_tokens, self._written = len(self.tokens), b""
        self._scored: list[tuple[str, float]] = []

    def end_if_cancelled(self) -> None:
        if self._cancelled.is_set() and not self.outcome:
            self.outcome = ModelError("The call was cancelled.")

    def take_next_token(self, index: int) -> None:
        """`index` is the place of its last token in the batch that was just read."""
        token, logprob = self._llama.next_token(index, self._sampler)
        piece = self._llama.piece(token)
        self._scored.append((piece.decode(errors="replace"), round(logprob, 4)))
        if self._llama.is_end(token):
            self._finish()
            return
        self.tokens.append(token)
        self._written += piece
        self.listener(Event("progress", f"Writing ({len(self._scored)} tokens)"))
        if self._opening and (end := END_OF_QUERY.search(self._written)):
            self._written = self._written[: end.start()] + b"```"
            self._finish()
        elif len(self.tokens) >= self.most_tokens:
            self._finish(cut_off=True)

    def _finish(self, cut_off: bool = False) -> None:
        self.outcome = Reply(
            text=self._opening + self._written.decode(errors="replace"),
            cut_off=cut_off,
            input_tokens=self._prompt_tokens,
            output_tokens=len(self.tokens) - self._prompt_tokens,
            cost=0.0,
            tokens=tuple(self._scored),
        )


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    differences = (n for n, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differences, min(len(first), len(second)))
