"""Several sources as one database, in DuckDB's dialect. Each is a schema."""
