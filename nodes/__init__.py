"""The built-in nodes: one file each, with its prompt beside it."""
