"""A DAG as JSON."""
