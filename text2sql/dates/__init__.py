"""Phrases about time, read into half-open ranges of days."""
