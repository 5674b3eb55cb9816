"""Worked examples for a small model, made from the tables that it is shown. It copies their shapes and joins."""
