def estimate_tokens(text: str) -> int:
    """A little over what common tokenizers count for SQL and prose, without loading one."""
    return len(text.encode()) * 2 // 7 + 1
