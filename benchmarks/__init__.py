"""Benchmarks: data sets, scorers, a runner and reports, none of which knows the others."""
