"""Keeps every query to the tables, columns and rows that its caller may see."""

from text2sql.sql.access.access import Access
from text2sql.sql.access.grants import Grant, Rights

__all__ = ["Access", "Grant", "Rights"]
