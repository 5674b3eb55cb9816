"""What is slow to learn about a large schema, kept in LanceDB: vectors, and the words of stored values.

Each row stands alone and carries a digest of what it was made from. Lance commits are atomic, so a build that is
interrupted leaves the last good index, with whatever batches it had finished.
"""

import hashlib
import os
import shutil
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from filelock import FileLock

from text2sql.base.files import cache_dir, make_dir

FORMAT_VERSION = 1
DIMENSIONS = 384


class Item(NamedTuple):
    key: str
    digest: str = ""
    vector: Any = None
    words: str = ""


class Store:
    def __init__(self, identity: object) -> None:
        name = hashlib.sha256(repr((FORMAT_VERSION, identity)).encode(errors="replace")).hexdigest()[:16]
        self.folder = make_dir(cache_dir() / "schemas") / name
        self.lock = FileLock(self.folder.with_suffix(".lock"))

    def read(self) -> dict[str, Item]:
        try:
            data = self._table().to_arrow()
        except (ValueError, OSError, RuntimeError):  # It is damaged, and can be made again.
            shutil.rmtree(self.folder, ignore_errors=True)
            return {}
        vectors = data["vector"].combine_chunks().values.to_numpy(zero_copy_only=False).reshape(-1, DIMENSIONS)
        keys, digests, words = (data[name].to_pylist() for name in ("key", "digest", "words"))
        return {row[0]: Item(*row) for row in zip(keys, digests, vectors, words, strict=True)}

    def write(self, items: Sequence[Item]) -> None:
        table = self._table()
        rows = [
            item._asdict() | {"vector": [0.0] * DIMENSIONS if item.vector is None else item.vector} for item in items
        ]
        table.merge_insert("key").when_matched_update_all().when_not_matched_insert_all().execute(rows)

    def drop(self, keys: Collection[str]) -> None:
        if keys:
            self._table().delete(f"""key IN ({", ".join("'" + key.replace("'", "''") + "'" for key in keys)})""")

    def _table(self) -> Any:
        os.environ.setdefault("LANCE_LOG", "error")
        import lancedb
        import pyarrow as pa

        text, vector = pa.string(), pa.list_(pa.float32(), DIMENSIONS)
        schema = pa.schema([("key", text), ("digest", text), ("vector", vector), ("words", text)])
        make_dir(self.folder).chmod(0o700)
        return lancedb.connect(self.folder).create_table("items", schema=schema, exist_ok=True)
