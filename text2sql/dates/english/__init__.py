"""English phrases for one stretch of time. Importing the phrases adds them to the grammar."""

from text2sql.dates.english import by_distance, by_name  # noqa: F401
from text2sql.dates.english.words import english, is_a_count, named_day, unit_of

__all__ = ["english", "is_a_count", "named_day", "unit_of"]
