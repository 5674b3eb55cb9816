"""From a path or a URL to a database. Nothing here can create one."""

import re
from pathlib import Path

from text2sql.db.database import Database, Descriptions
from text2sql.db.sqlite import SQLiteDatabase
from text2sql.errors import ConfigError, nearest

ENGINES = ("sqlite", "duckdb")
URL = re.compile(r"(?P<engine>[a-zA-Z]\w+)(\+\w+)?://(?P<rest>.*)", re.DOTALL)


def require_engine(engine: str) -> None:
    if engine.lower() not in ENGINES:
        raise ConfigError(f"{engine} databases are not supported. Use a SQLite or DuckDB file.")


def database_path(location: str | Path, relative_to: Path = Path()) -> Path:
    """URLs are SQLAlchemy's: three slashes before a relative path, four before an absolute one."""
    text = str(location)
    if url := URL.fullmatch(text):
        require_engine(url["engine"])
        text = url["rest"].removeprefix("/").partition("?")[0]
    if text in ("", ":memory:"):
        raise ConfigError("An in-memory database would be empty. Name a database file.")
    return (relative_to / Path(text).expanduser()).resolve()


def open_database(location: str | Path, descriptions: Descriptions | None = None) -> Database:
    """The file's first bytes decide the engine, since `.db` is used for both."""
    path = database_path(location)
    try:
        with path.open("rb") as file:
            header = file.read(16)
    except FileNotFoundError as error:
        close = nearest(path.name, (file.name for file in path.parent.glob("*")))
        hint = f" Did you mean {close[0]}?" if close else ""
        raise ConfigError(f"The database {path} does not exist.{hint}") from error
    except OSError as error:
        raise ConfigError(f"Cannot open the database {path}: {error.strerror}.") from error
    if header == b"SQLite format 3\0":
        return SQLiteDatabase(path, descriptions)
    if header[8:12] == b"DUCK":
        from text2sql.db.duckdb import DuckDBDatabase

        return DuckDBDatabase(path, descriptions)
    raise ConfigError(f"{path} is {'not a SQLite or DuckDB database' if header else 'an empty file'}.")
