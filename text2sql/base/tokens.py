import re

PIECE = re.compile(r"[^\W\d_]+|\d{1,3}|[^\w\s]+(?=\s)")


def fewest_tokens(text: str) -> int:
    """Tokenizers split a text at least into its words, its numbers, and the signs before a space."""
    return len(PIECE.findall(text))


def estimate_tokens(text: str) -> int:
    """A little over what common tokenizers count for SQL and prose, without loading one."""
    return len(text.encode()) * 2 // 7 + 1
