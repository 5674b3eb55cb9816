import hashlib
import json
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import duckdb
from filelock import FileLock

from text2sql.base.files import cache_dir, make_dir, replacing, stamp, write_text
from text2sql.db.database import Descriptions
from text2sql.db.duckdb import DuckDBDatabase
from text2sql.db.options import DatabaseOptions
from text2sql.db.tabular import SUFFIXES
from text2sql.db.tabular.loading import Loader
from text2sql.errors import ConfigError, QueryError
from text2sql.sql.access import Access
from text2sql.sql.catalog import Table

FORMAT_VERSION = 2


class TabularDatabase(DuckDBDatabase):
    def __init__(
        self, source: Path, descriptions: Descriptions | None = None, options: DatabaseOptions | None = None
    ) -> None:
        super().__init__(source, descriptions, options)
        self._source = source
        self._folder = cache_dir() / "tables" / _digest([source, self.options.files])
        self._version()

    def guard(self, sql: str, access: Access | None = None) -> str:
        self._version()  # A query on a file that has changed reads it as it is now.
        return super().guard(sql, access)

    def _version(self) -> object:
        files = self._files()
        path = self._folder / f"{_digest([FORMAT_VERSION, duckdb.__version__, *((f, stamp(f)) for f in files)])}.duckdb"
        if path != self.path or not path.exists():
            make_dir(self._folder).chmod(0o700)
            with FileLock(self._folder.with_suffix(".lock")):
                if not _is_sound(path):
                    self._copy(files, path)
            self.path = path
        return path

    def _files(self) -> list[Path]:
        if not self._source.is_dir():
            return [self._source]
        found = [
            file
            for file in sorted(self._source.iterdir())
            if file.is_file() and file.suffix.lower() in SUFFIXES and not file.name.startswith((".", "~$"))
        ]
        # In a folder, these two are more often notes and settings than data.
        if not (found := [file for file in found if file.suffix.lower() not in (".txt", ".json")] or found):
            raise ConfigError(f"The folder {self._source} has no data files ({', '.join(SUFFIXES)}).")
        return found

    def _copy(self, files: list[Path], path: Path) -> None:
        with replacing(path) as draft, tempfile.TemporaryDirectory(dir=self._folder) as scratch:
            settings = {"autoinstall_known_extensions": False, "temp_directory": scratch}
            with closing(duckdb.connect(str(draft), config=settings)) as connection:  # type: ignore[arg-type]
                loader = Loader(connection, self.options.files, Path(scratch))
                for file in files:
                    loader.load(file)
                loader.check_settings()
            write_text(path.with_suffix(".json"), json.dumps(loader.warnings))
        for old in self._folder.iterdir():
            if old.stem != path.stem:
                with suppress(OSError):
                    old.unlink()

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        try:
            warnings += json.loads(self.path.with_suffix(".json").read_bytes())
        except (OSError, ValueError) as error:
            raise QueryError(f"its copy in {self._folder} is damaged. Delete that folder.") from error
        return super()._read_tables(warnings)


def _is_sound(path: Path) -> bool:
    try:
        json.loads(path.with_suffix(".json").read_bytes())
        return bool(DuckDBDatabase(path).query("SELECT 1"))
    except (OSError, ValueError, QueryError):
        return False


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:16]
