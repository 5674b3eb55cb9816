"""Operators that start their DAG: on a request, on a schedule, or on an event."""
