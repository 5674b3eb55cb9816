"""A data source, and one caller's view of it."""
