"""Pinned answers that refresh with no model call, and their delivery on a schedule."""
