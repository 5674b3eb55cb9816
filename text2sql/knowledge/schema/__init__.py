"""Finds the tables and columns that a question needs, in a schema too large to show whole."""
