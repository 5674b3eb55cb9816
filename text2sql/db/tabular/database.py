import glob
import hashlib
import json
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

import duckdb
from filelock import FileLock

from text2sql.base.events import Event, opening_listener
from text2sql.base.files import cache_dir, make_dir, stamp, write_text
from text2sql.db.database import Descriptions, TableStats
from text2sql.db.duckdb import DuckDBDatabase
from text2sql.db.options import DatabaseOptions
from text2sql.db.tabular import PARQUET, SUFFIXES, kind_of
from text2sql.db.tabular.loading import Loaded, Loader
from text2sql.errors import ConfigError, QueryError
from text2sql.sql.access import Access
from text2sql.sql.catalog import Table

FORMAT_VERSION = 4
QUIET_SECONDS = 1.0
LARGE_BYTES = 10**6
PARTITION = re.compile(r"=|^[\d-]+$")
REMOVE_AT_THE_END = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"

Sources = dict[Path, list[Path]]
"""Each file with itself, and each folder of Parquet with its files."""


class TabularDatabase(DuckDBDatabase):
    def __init__(
        self, source: Path, descriptions: Descriptions | None = None, options: DatabaseOptions | None = None
    ) -> None:
        super().__init__(source, descriptions, options)
        self._source = source
        self._folder = cache_dir() / "tables" / _digest([source, self.options.files.model_dump()])
        self._version()

    @property
    def readings(self) -> dict[str, str]:
        return self._loaded().readings

    def guard(self, sql: str, access: Access | None = None) -> str:
        self._version()  # A query on a file that has changed reads it as it is now.
        return super().guard(sql, access)

    def table_stats(self) -> dict[str, TableStats]:
        rows = self._loaded().rows
        return {name: one._replace(rows=rows.get(name, one.rows)) for name, one in super().table_stats().items()}

    def _version(self) -> object:
        sources = _sources_in(self._source)
        stamps = ((file, stamp(file)) for files in sources.values() for file in files)
        path = self._folder / f"{_digest([FORMAT_VERSION, duckdb.__version__, *stamps])}.duckdb"
        if path != self.path or not path.exists():
            make_dir(self._folder).chmod(0o700)
            with FileLock(self._folder.with_suffix(".lock")):
                if not _is_sound(path):
                    self._copy(sources, path)
            self.path = path
        return path

    def _copy(self, sources: Sources, path: Path) -> None:
        is_large = sum(file.stat().st_size for file in sources if kind_of(file) != PARQUET) > LARGE_BYTES
        with _scratch(self._folder / "loading", is_large) as scratch:
            settings = {"autoinstall_known_extensions": False, "temp_directory": str(scratch / "spilled")}
            with closing(duckdb.connect(str(scratch / "draft.duckdb"), config=settings)) as connection:  # type: ignore[arg-type]
                connection.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
                loader = Loader(connection, self.options.files, scratch)
                for source, files in sources.items():
                    with _showing_progress(connection, source):
                        loader.load(source, files)
                loaded = loader.finish(self._source.stem)
            write_text(path.with_suffix(".json"), json.dumps(asdict(loaded)))
            (scratch / "draft.duckdb").replace(path)
        for old in self._folder.iterdir():
            if old.stem != path.stem:
                with suppress(OSError):
                    old.unlink()

    def _loaded(self) -> Loaded:
        try:
            return Loaded(**json.loads(self.path.with_suffix(".json").read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise QueryError(f"its copy in {self._folder} is damaged. Delete that folder.") from error

    def _files_of_views(self, connection: duckdb.DuckDBPyConnection) -> list[str]:
        return [form for file in self._loaded().files for form in (file, glob.escape(file))]

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        warnings += self._loaded().warnings
        tables = super()._read_tables(warnings)
        return [table.replace(is_view=False, ddl="") if table.is_view else table for table in tables]


def _sources_in(source: Path) -> Sources:
    if not source.is_dir():
        return {source: [source]}
    entries = [one for one in sorted(source.iterdir()) if not one.name.startswith((".", "~$"))]
    files = [one for one in entries if one.is_file() and kind_of(one) in SUFFIXES]
    folders = {one: parts for one in entries if one.is_dir() and (parts := _parquet_in(one))}
    if any("=" in one.name for one in folders):  # The folder is a table itself.
        files = [file for file in files if kind_of(file) != PARQUET]
        others = {one: parts for one, parts in folders.items() if not PARTITION.search(one.name)}
        folders = {source: _parquet_in(source)} | others
    # In a folder, these two are more often notes and settings than data.
    data = [file for file in files if kind_of(file) not in (".txt", ".json")]
    if not (found := {file: [file] for file in (data if data or folders else files)} | folders):
        raise ConfigError(f"The folder {source} has no data files ({', '.join(SUFFIXES)}).")
    return found


def _parquet_in(folder: Path) -> list[Path]:
    """Those of one table: in the folder, or in its partitions, such as `year=2024/` or `2024/`."""
    found = []
    for one in sorted(folder.glob("[!._]*")):
        if one.suffix == PARQUET and one.is_file():
            found.append(one)
        elif PARTITION.search(one.name) and one.is_dir():
            found += _parquet_in(one)
    return found


@contextmanager
def _scratch(folder: Path, is_large: bool) -> Iterator[Path]:
    """A large one is removed even if this process is killed, by another that waits for its pipe to close."""
    shutil.rmtree(folder, ignore_errors=True)
    make_dir(folder)
    command = [sys.executable, "-I", "-S", "-c", REMOVE_AT_THE_END, str(folder)]
    remover = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) if is_large else None
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        if remover:
            remover.communicate()


@contextmanager
def _showing_progress(connection: duckdb.DuckDBPyConnection, source: Path) -> Iterator[None]:
    listener, done = opening_listener.get(), threading.Event()

    def show() -> None:
        while not done.wait(QUIET_SECONDS):
            listener(Event("progress", f"Reading {source.name}", max(int(connection.query_progress()), 0), 100))

    (watcher := threading.Thread(target=show, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _is_sound(path: Path) -> bool:
    try:
        json.loads(path.with_suffix(".json").read_bytes())
        return bool(DuckDBDatabase(path).query("SELECT 1"))
    except (OSError, ValueError, QueryError):
        return False


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:16]
