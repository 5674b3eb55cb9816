"""Files that users drop on the page. Each is its user's alone, and can be asked beside a database."""

import base64
import re
import shutil
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from text2sql.api import Text2SQL
from text2sql.base.files import cache_dir, make_dir, replacing
from text2sql.db.tabular import SUFFIXES
from text2sql.db.tabular.database import TabularDatabase
from text2sql.errors import ConfigError, Text2SQLError
from text2sql.source.combined import CombinedView
from text2sql.source.source import open_source
from text2sql.source.view import View
from text2sql.sql.catalog import Table
from text2sql.store.boards import File, Upload
from text2sql.store.runs import RunStore
from text2sql.store.storage import QuerySpec

MOST_A_USER = 20
MOST_OPEN = 64
LONGEST_NAME = 48
"""A letter may take four of the 255 bytes that a file's name has."""
SETTING = re.compile(r"[.;] (?:(?![.;] ).)*`(?:files: |\w+_columns`|fill_down`|hide`).*")
"""The end of a message, where it names a setting. An upload has none."""


class UnknownUpload(ConfigError):
    """The caller has none with this id."""


def _for_its_user(text: str, path: Path) -> str:
    return SETTING.sub(". To have it read otherwise, change the file.", text.replace(f"{path.parent}/", ""))


class _UploadedFile(TabularDatabase):
    @property
    def readings(self) -> dict[str, str]:
        return {table: _for_its_user(reading, self._source) for table, reading in super().readings.items()}

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        tables = super()._read_tables(warnings)
        warnings[:] = [_for_its_user(one, self._source) for one in warnings]
        return tables

    def forget(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


class Uploads:
    """Each method blocks."""

    def __init__(self, store: Callable[[], RunStore]) -> None:
        self._store, self._lock = store, threading.Lock()
        self._view = lru_cache(MOST_OPEN)(self._opened)
        self._combined = lru_cache(MOST_OPEN)(self._combine)

    def listed(self, *owners: str) -> list[Upload]:
        specs = (QuerySpec({"owner": owner}, newest_first="created") for owner in owners)
        return [upload for spec in specs for upload in self._store().uploads.query(spec)]

    def get(self, id: str, *owners: str) -> Upload:
        found = self._store().uploads.look_up(id)
        if found is None or found.owner not in owners:
            raise UnknownUpload("This needs a file that you have not uploaded, or that has been deleted.")
        return found

    def add(self, name: str, content: bytes, owner: str) -> Upload:
        """Only a file that can be read is kept."""
        stem, _, suffix = name.rpartition(".")
        if f".{suffix.lower()}" not in SUFFIXES:
            raise ConfigError(f"A file must end in one of {', '.join(SUFFIXES)}.")
        if not content:
            raise ConfigError("That file is empty.")
        if len(self.listed(owner)) >= MOST_A_USER:
            raise ConfigError(f"You have {MOST_A_USER} files, which is the limit. Delete one first.")
        safe = re.sub(r"[^\w -]+", "_", stem).strip("_ -")[:LONGEST_NAME] or "file"
        upload, store = Upload(owner=owner, name=f"{safe}.{suffix.lower()}", size=len(content)), self._store()
        path = self._write(upload, content)
        try:
            if not len(self._view(upload).catalog):
                raise ConfigError(f"No table was found in {upload.name}.")
            with store.transaction():
                store.uploads.save(upload)
                store.files.save(File(id=upload.id, base64=base64.b64encode(content).decode()))
        except Text2SQLError as error:
            shutil.rmtree(path.parent, ignore_errors=True)
            raise type(error)(_for_its_user(str(error), path)) from None
        return upload

    def delete(self, upload: Upload) -> None:
        if self._path(upload).exists() and isinstance(database := self.view(upload).database, _UploadedFile):
            database.forget()
        self._store().uploads.delete(upload.id)
        shutil.rmtree(self._path(upload).parent, ignore_errors=True)

    def view(self, upload: Upload) -> View:
        return self._view(upload)

    def beside(self, agent: Text2SQL, db: str, ids: Sequence[str], *owners: str) -> Text2SQL:
        """It runs here even where there are workers, since they do not have the files."""
        uploads = tuple(self.get(id, *owners) for id in dict.fromkeys(ids))
        resources = agent.resources
        return Text2SQL.of(replace(resources, view=self._combined(resources.view, db, uploads), is_settled=True))

    def _combine(self, view: View, db: str, uploads: tuple[Upload, ...]) -> View:
        return CombinedView(view, db, [(Path(one.name).stem, self.view(one)) for one in uploads])

    def _opened(self, upload: Upload) -> View:
        with self._lock:
            if not self._path(upload).exists():
                stored = self._store().files.load(upload.id)
                self._write(upload, base64.b64decode(stored.base64 if stored else ""))
        return View(open_source(_UploadedFile(self._path(upload))))

    def _write(self, upload: Upload, content: bytes) -> Path:
        path = self._path(upload)
        make_dir(path.parent).chmod(0o700)
        with replacing(path) as draft:
            draft.write_bytes(content)
        return path

    def _path(self, upload: Upload) -> Path:
        return cache_dir().resolve() / "uploads" / upload.id / upload.name
