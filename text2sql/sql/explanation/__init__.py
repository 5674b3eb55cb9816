"""A query in plain English, built from its tree with no model, so that it cannot disagree with the query."""

from text2sql.sql.explanation.queries import Explanation, explain, explain_filters

__all__ = ["Explanation", "explain", "explain_filters"]
