"""The constructs whose translation from one engine to another is known to keep their meaning."""
