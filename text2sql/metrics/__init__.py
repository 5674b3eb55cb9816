"""A team's metric definitions: read, found in a question, and compiled by MetricFlow."""
