from collections.abc import Sequence

from text2sql.base.tokens import estimate_tokens
from text2sql.llm.model import Message

GIST = 120
FORGOTTEN = "… (the rest is forgotten)"


def remembered(history: Sequence[Message], max_tokens: int) -> list[Message]:
    """Within the budget: the oldest messages are cut to their gist, and then the oldest turns go whole.

    A turn goes whole because a service rejects a tool's output without its call.
    """
    kept = list(history)
    for position, message in enumerate(kept[:-1]):
        if _tokens(kept) > max_tokens and len(message.content) > 2 * GIST:
            kept[position] = message.replace(content=message.content[:GIST] + FORGOTTEN)
    while _tokens(kept) > max_tokens:
        turns = [position for position, message in enumerate(kept) if message.role == "assistant"]
        if len(turns) > 1:
            del kept[: turns[1]]
        elif len(text := kept[-1].content) > 2 * GIST:
            kept[-1] = kept[-1].replace(content=text[: len(text) * 3 // 4 - len(FORGOTTEN)] + FORGOTTEN)
        else:
            break
    return kept


def _tokens(messages: Sequence[Message]) -> int:
    return sum(estimate_tokens(one.content + "".join(call.arguments for call in one.tool_calls)) for one in messages)
