"""Data files as a database. All but Parquet are copied into a locked DuckDB file in the cache."""

from pathlib import Path

TEXT = (".csv", ".tsv", ".txt")
SHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON = (".jsonl", ".ndjson", ".json")
PARQUET = ".parquet"
SUFFIXES = (*TEXT, *SHEETS, *JSON, PARQUET)
PACKED = (".gz", ".bz2", ".zst")


def unpacked(path: Path) -> Path:
    """`sales.csv` for `sales.csv.gz`."""
    is_packed = path.suffix.lower() in PACKED and Path(path.stem).suffix.lower() in (*TEXT, *JSON)
    return path.with_name(path.stem) if is_packed else path


def kind_of(path: Path) -> str:
    return unpacked(path).suffix.lower()
