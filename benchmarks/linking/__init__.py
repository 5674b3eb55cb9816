"""Measures schema linking, with no language model. See `python -m text2sql.benchmarks.linking --help`."""
