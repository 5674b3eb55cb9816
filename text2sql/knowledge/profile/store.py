"""The profile on disk: a SQLite file for each view of a source, in the cache. It holds cell values."""

import hashlib
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress

from text2sql.base.files import cache_dir, make_dir
from text2sql.errors import ConfigError

FORMAT_VERSION = 1


class ProfileStore:
    """Each item is JSON text with the version of what it was read from. A store that fails only costs reading again."""

    def __init__(self, identity: object) -> None:
        name = hashlib.sha256(repr(identity).encode(errors="replace")).hexdigest()[:16]
        self.path = cache_dir() / "profiles" / f"{name}-v{FORMAT_VERSION}.db"

    def versions(self) -> dict[str, str]:
        if self.path.exists():
            with self._opened() as connection:
                return dict(connection.execute("SELECT key, version FROM items"))
        return {}

    def read(self, key: str) -> str | None:
        with self._opened() as connection:
            for (data,) in connection.execute("SELECT data FROM items WHERE key = ?", [key]):
                return str(data)
        return None

    def write(self, items: Mapping[str, str], version: str) -> None:
        with self._opened() as connection, connection:
            rows = [(key, version, data) for key, data in items.items()]
            connection.executemany("INSERT OR REPLACE INTO items VALUES (?, ?, ?)", rows)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        with closing(self._connect()) as connection, suppress(sqlite3.Error, UnicodeError):
            yield connection

    def _connect(self) -> sqlite3.Connection:
        """To an empty database in memory, if the file cannot be had."""
        with suppress(OSError, ConfigError, sqlite3.OperationalError):
            make_dir(self.path.parent).chmod(0o700)
            connection = sqlite3.connect(self.path, timeout=5)
            try:
                connection.execute("PRAGMA synchronous = OFF")
                connection.execute("CREATE TABLE IF NOT EXISTS items (key TEXT PRIMARY KEY, version TEXT, data TEXT)")
                return connection
            except sqlite3.DatabaseError as error:
                connection.close()
                if not isinstance(error, sqlite3.OperationalError):  # It is damaged, and can be made again.
                    self.path.unlink()
        return sqlite3.connect(":memory:")
