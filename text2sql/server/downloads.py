"""A file that is written for one reply."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from fastapi.responses import StreamingResponse

MEDIA = {
    ".csv": "text/csv; charset=utf-8",
    ".jsonl": "application/jsonl",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


@contextmanager
def draft_file(name: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(folder) / name


def attachment(path: Path, start: bytes = b"") -> StreamingResponse:
    """The open file outlives its name."""
    headers = {"Content-Disposition": f'attachment; filename="{path.name}"'}
    return StreamingResponse(_chunks(start, path.open("rb")), media_type=MEDIA[path.suffix], headers=headers)


def _chunks(start: bytes, file: BinaryIO) -> Iterator[bytes]:
    with file:
        yield start
        yield from iter(lambda: file.read(2**18), b"")
