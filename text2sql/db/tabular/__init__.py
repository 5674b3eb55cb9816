"""Data files as a database. They are copied into a DuckDB file in the cache, which is locked like any other."""

TEXT = (".csv", ".tsv", ".txt")
SHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON = (".jsonl", ".ndjson", ".json")
SUFFIXES = (*TEXT, *SHEETS, *JSON, ".parquet")
