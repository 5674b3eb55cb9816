"""From a path or a URL to a database. Nothing here can create one."""

import re
from pathlib import Path

from text2sql.base.files import user_path
from text2sql.base.imports import installed, load
from text2sql.db.database import Database, Descriptions
from text2sql.db.options import DatabaseOptions
from text2sql.db.sqlite import SQLiteDatabase
from text2sql.db.tabular import SUFFIXES, kind_of
from text2sql.errors import ConfigError, nearest

FILE_ENGINES = ("sqlite", "duckdb")
ENGINES = "text2sql.engines"
SEVERAL = "\n"
"""Between the databases of a `--db` that is given several times."""
URL = re.compile(r"(?i:jdbc:)?(?P<engine>[a-zA-Z]\w+)(\+\w+)?:(//|thin:)(?P<rest>.*)", re.DOTALL)

Location = Path | str
"""A file or a folder, or a server's URL."""


def locate(location: str | Path, relative_to: Path = Path()) -> Location:
    """URLs are SQLAlchemy's: three slashes before a relative path, four before an absolute one."""
    text = str(location)
    if url := URL.fullmatch(text):
        if url["engine"].lower() not in FILE_ENGINES:
            return text
        text = url["rest"].removeprefix("/").partition("?")[0]
    if re.search(r"(?i)(^|[ ;])(password|pwd|dbname|host|server)=", text) and not Path(text).exists():
        raise ConfigError("That is a connection string. Write it as a URL: ENGINE://USER:PASSWORD@HOST:PORT/NAME.")
    if text in ("", ":memory:"):
        raise ConfigError("An in-memory database would be empty. Name a database file.")
    return (relative_to / user_path(text)).resolve()


def short_name(location: Location) -> str:
    if isinstance(location, Path):
        return location.stem
    from text2sql.db.servers.urls import read_url

    url = read_url(location)
    return (url.database or "").rstrip("/").rpartition("/")[
        2
    ] or f"{url.host or ''}{f':{url.port}' if url.port else ''}"


def without_secrets(location: Location) -> str:
    if isinstance(location, str) and SEVERAL in location:
        return SEVERAL.join(map(without_secrets, location.split(SEVERAL)))
    if isinstance(location, Path) or not URL.match(location):
        return str(location)
    from text2sql.db.servers.urls import read_url, shown

    return shown(read_url(location))


def open_database(
    location: str | Path, descriptions: Descriptions | None = None, options: DatabaseOptions | None = None
) -> Database:
    """A file's first bytes decide the engine, since `.db` is used for both."""
    path = locate(location)
    if isinstance(path, str):
        return _open_server(path, descriptions, options)
    if options and options.max_estimate:
        raise ConfigError("`max_estimate` is for servers. A query on a file is bounded by its timeout.")
    header = b"" if path.is_dir() else _header(path)
    if header == b"SQLite format 3\0":
        return SQLiteDatabase(path, descriptions, options)
    if header[8:12] == b"DUCK":
        from text2sql.db.duckdb import DuckDBDatabase

        return DuckDBDatabase(path, descriptions, options)
    if path.is_dir() or (header and kind_of(path) in SUFFIXES):
        from text2sql.db.tabular.database import TabularDatabase

        return TabularDatabase(path, descriptions, options)
    kinds = f"not a SQLite or DuckDB database, nor a data file ({', '.join(SUFFIXES)})"
    raise ConfigError(f"{path} is {kinds if header else 'an empty file'}.")


def _header(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(16)
    except FileNotFoundError as error:
        close = nearest(path.name, (file.name for file in path.parent.glob("*")))
        hint = f" Did you mean {close[0]}?" if close else ""
        raise ConfigError(f"The database {path} does not exist.{hint}") from error
    except OSError as error:
        raise ConfigError(f"Cannot open the database {path}: {error.strerror}.") from error


def _open_server(text: str, descriptions: Descriptions | None, options: DatabaseOptions | None) -> Database:
    """A scheme that no engine has, such as `clickhouse+native`, is left to SQLAlchemy."""
    from text2sql.db.servers.alchemy import AlchemyDatabase
    from text2sql.db.servers.server import ServerDatabase
    from text2sql.db.servers.urls import read_url

    url, kind = read_url(text), AlchemyDatabase
    if (scheme := url.get_backend_name()) in installed(ENGINES):
        kind = load(scheme, "engine", ENGINES)
        if not (isinstance(kind, type) and issubclass(kind, ServerDatabase)):
            raise ConfigError(f"The engine '{scheme}' must be a subclass of text2sql.engine.ServerDatabase.")
        if "+" in url.drivername and not issubclass(kind, AlchemyDatabase):
            kind = AlchemyDatabase
    return kind(url, descriptions, options)
