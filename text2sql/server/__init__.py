"""The front ends that serve: HTTP with its page, and MCP."""
