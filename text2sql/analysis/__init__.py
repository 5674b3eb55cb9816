"""Why a number changed. A model at most says which number is meant. The queries and the arithmetic are ours."""

from text2sql.analysis.analysis import Analysis
from text2sql.analysis.change import CannotAnalyse, Change

__all__ = ["Analysis", "CannotAnalyse", "Change"]
