"""Answers a question from a verified example with no model, if the two differ only in values, numbers and dates."""
